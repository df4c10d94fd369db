// Literals, and the calls that take one. They are tried here with the code that will run them.
import type { NodeOf, Range } from "../../grammar/ast.js";
import { Fault } from "../../runtime/fault.js";
import { under } from "../../runtime/language/address.js";
import { offsetMillis } from "../../runtime/language/calendar.js";
import { compile } from "../../runtime/language/pattern.js";
import { duration, timestamp } from "../../runtime/language/time.js";
import { parseNumber } from "../../runtime/values/number.js";
import { quoted } from "../diagnostics/entry.js";
import { checkAs, checkNode } from "./expression.js";
import type { Expr } from "./ir.js";
import { carried, commonOrigin, commonType, numberLiteral, textOf } from "./nodes.js";
import type { Operation } from "./operations.js";
import type { Scope } from "./scope.js";

interface LiteralRule {
  /** The argument that it concerns, with a receiver as the first. */
  readonly position: number;
  readonly what: string;
  readonly required?: boolean;
  readonly attempt: (text: string) => unknown;
  readonly help?: string;
}

const MAX_HEX_LENGTH = 300;

const literalRules: Partial<Record<Operation, LiteralRule>> = {
  timestamp: {
    position: 0,
    what: "time",
    attempt: timestamp,
    help: 'Write it as "2026-01-31T09:30:00Z", within the years 1 to 9999.',
  },
  duration: {
    position: 0,
    what: "duration",
    attempt: duration,
    help: 'Write it as "90s", "1h30m" or "-30d", within 292 years.',
  },
  timePart: {
    position: 1,
    what: "time zone",
    attempt: (zone) => offsetMillis(zone, 0),
    help: 'Write it as "Europe/Paris" or "+05:30".',
  },
  under: {
    position: 1,
    what: "directory",
    attempt: (path) => under(path, path),
    help: "Start it with `/`.",
  },
  matches: { position: 1, what: "pattern", required: true, attempt: compile },
  format: { position: 0, what: "format", required: true, attempt: () => undefined },
};

export function checkLiteralArgument(
  scope: Scope,
  operation: Operation,
  args: readonly Expr[],
  places: readonly Range[],
): void {
  const rule = literalRules[operation];
  const [arg, at] = rule ? [args[rule.position], places[rule.position]] : [];
  if (!rule || !arg || !at || arg.op === "invalid") return;
  const text = textOf(arg);
  if (text === undefined) {
    if (rule.required) scope.fail("literal_needed", at, rule.what);
    return;
  }
  try {
    rule.attempt(text);
  } catch (thrown) {
    const help =
      thrown instanceof Fault ? rule.help : `RE2 says: ${(thrown as Error).message.slice(0, 200)}.`;
    scope.fail("invalid_literal", at, `${quoted(text)} is not a valid ${rule.what}.`, help);
  }
}

export function checkNumber(scope: Scope, text: string, at: Range): Expr {
  const hex = /^0x/i.test(text) && text.length <= MAX_HEX_LENGTH;
  const value = parseNumber(hex ? String(BigInt(text)) : text);
  return value === undefined
    ? scope.fail(
        "invalid_literal",
        at,
        "This number is out of range.",
        "A number has at most 1,000 digits, and a size between 5e-324 and 1.7e308.",
      )
    : numberLiteral(value);
}

export function checkMap(scope: Scope, node: NodeOf<"map">): Expr {
  const keys = new Set<string>();
  const entries = node.entries.map(({ key, value }) => {
    const name = checkAs(scope, key, "string");
    const text = textOf(name);
    if (text !== undefined && keys.size === keys.add(text).size) {
      scope.fail("invalid_literal", key, `The key ${quoted(text)} stands twice.`);
    }
    return [name, carried(checkNode(scope, value))] as const;
  });
  const values = entries.map(([, value]) => value);
  const type = { kind: "object", rest: commonType(values), written: true } as const;
  return { op: "map", entries, type, ...commonOrigin(values) };
}
