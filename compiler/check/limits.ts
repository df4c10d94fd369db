import { duration } from "../../runtime/language/time.js";
import { NANOS_PER_MILLI } from "../../runtime/values/instant.js";
import { parseNumber } from "../../runtime/values/number.js";
import type { LimitSpec } from "../read/spec.js";
import { toFlow, type Text } from "../read/tree.js";
import { expect, expectOneOf } from "./coerce.js";
import { checkValue } from "./expression.js";
import type { Expr, LimitIr } from "./ir.js";
import { argumentOf, call, numberLiteral, read } from "./nodes.js";
import { Scope, whole } from "./scope.js";
import type { ToolScope } from "./tool-scope.js";

/** Spaces and `args.`, where a bare name means the same. */
const LAYOUT = /\s+|(?<![\w.])args\.(?!(?:args|ctx)\b)/g;

export function checkLimits(tool: ToolScope): LimitIr[] {
  return tool.spec.limits.map((spec, i) => {
    const label = i === 0 ? "limit" : `limit-${i + 1}`;
    const amount = spec.sum
      ? valueOf(tool, spec.sum, (scope, expr) => expect(scope, expr, "number", whole(scope.text)))
      : numberLiteral(1);
    return {
      id: `${tool.spec.name.value}/${label}`,
      label,
      argument: argumentOf(amount),
      onFail: spec.onFail,
      message: spec.message,
      quote: toFlow(spec.written),
      counter: counterOf(tool, spec),
      amount,
      per: spec.per.map((text) => valueOf(tool, text, asCounterKey)),
      windowMs: windowOf(tool, spec.window),
      max: parseNumber(spec.max) ?? 0,
    };
  });
}

/** Without the window and the max, so that changing them keeps what has been counted. */
function counterOf(tool: ToolScope, { sum, per }: LimitSpec): string {
  // In quotes or around a comment a space has a meaning, and two unlike limits must not share a total.
  const bare = ({ value }: Text): string =>
    /["'`]|\/\//.test(value) ? value.trim() : value.replace(LAYOUT, "");
  return [
    tool.spec.name.value,
    sum ? `sum ${bare(sum)}` : "count",
    ...per.map((text) => `per ${bare(text)}`),
  ].join(" ");
}

function valueOf(tool: ToolScope, text: Text, fit: (scope: Scope, expr: Expr) => Expr): Expr {
  const scope = new Scope(tool, text, new Map());
  const { expr, loads } = checkValue(scope);
  if (loads.length === 0) return fit(scope, expr);
  return scope.fail(
    "name_unavailable",
    whole(text),
    loads[0]?.name ?? "",
    "A limit reads the call and its context, not a lookup.",
  );
}

/** Only trusted context is taken as it is spelled: a model must not get a fresh counter for `ANA`. */
function asCounterKey(scope: Scope, expr: Expr): Expr {
  const value = expectOneOf(scope, expr, ["string", "number", "boolean"], whole(scope.text));
  expr.type.scalar = true;
  const key = read(expr.type.kind === "unknown" ? expr : value, "scalar");
  return expr.blame?.startsWith("ctx.") ? key : call("folded", "string", key);
}

function windowOf(tool: ToolScope, window: Text): number {
  let millis = 0;
  try {
    millis = Number(duration(window.value).nanos / NANOS_PER_MILLI);
  } catch {
    // Reported below, like a window of no length.
  }
  if (millis <= 0)
    tool.diagnostics.report(
      "invalid_value",
      window,
      "window",
      "a length of time, such as `24h` or `30d`",
    );
  return millis;
}
