// Some functions give only some values. A blocklist entry that is none of them would stop nothing.
import { host } from "../../runtime/language/address.js";
import type { Part } from "../../runtime/language/calendar.js";
import { lowerAscii, upperAscii } from "../../runtime/language/text.js";
import { gt, numberText } from "../../runtime/values/number.js";
import { quoted } from "../diagnostics/entry.js";
import type { Expr } from "./ir.js";
import { textOf, unwrapped } from "./nodes.js";
import type { Scope } from "./scope.js";

/** Why the value cannot be the result, or a part of it. Undefined if it can. */
type Objection = (text: string, isWhole: boolean) => string | undefined;

const aHost: Objection = (text, isWhole) => {
  if (!isWhole)
    return /[A-Z@/\s]|\P{ASCII}/u.test(text)
      ? "It is a bare name in lower case and punycode."
      : undefined;
  if (text.includes("*")) return 'For subdomains, write `.endsWith(".example.com")`.';
  const meant = hostIn(text);
  if (meant === text) return undefined;
  return `It is a bare name in lower case and punycode.${meant ? ` Write ${quoted(meant)}.` : ""}`;
};

function inCase(convert: (text: string) => string): Objection {
  return (text) => (convert(text) === text ? undefined : `Write ${quoted(convert(text))}.`);
}

const objections = new Map<string, Objection>([
  ["host", aHost],
  ["domain", aHost],
  ["lowerAscii", inCase(lowerAscii)],
  ["upperAscii", inCase(upperAscii)],
]);

/** Those that people count from 1. */
const lastOfPart: Partial<Record<Part, readonly [last: number, help: string]>> = {
  getMonth: [11, "January is 0, and December is 11."],
  getDayOfWeek: [6, "Sunday is 0, and Saturday is 6."],
  getDayOfMonth: [30, "It counts from 0, and `getDate` from 1."],
  getHours: [23, "Midnight is 0."],
};

/** Reports each literal in `other` that `subject` can never equal or, unless `isWhole`, contain. */
export function refuseImpossible(scope: Scope, subject: Expr, other: Expr, isWhole = true): void {
  const [result, compared] = [unwrapped(subject), unwrapped(other)];
  if (result.op !== "call") return;
  const name = result.operation === "timePart" ? (textOf(result.args[1]) ?? "") : result.operation;
  for (const item of compared.op === "list" ? compared.items : [compared]) {
    const [found, { span }] = [objectionTo(item, name, isWhole), item];
    if (found && span)
      scope.tool.diagnostics.report(
        "impossible_value",
        span.text.locate(span),
        `${name}()`,
        ...found,
      );
  }
}

function objectionTo(
  item: Expr,
  name: string,
  isWhole: boolean,
): [value: string, help: string] | undefined {
  if (item.op === "number") {
    const part = lastOfPart[name as Part];
    return part && gt(item.value, part[0]) ? [numberText(item.value), part[1]] : undefined;
  }
  const text = textOf(item);
  if (text === undefined) return undefined;
  const help = objections.get(name)?.(text, isWhole);
  return help ? [text, help] : undefined;
}

function hostIn(text: string): string | undefined {
  try {
    return host(text.includes("://") ? text : `http://${text.replace(/^\.|\.$/g, "")}`);
  } catch {
    return undefined;
  }
}
