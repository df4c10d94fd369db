// An amount that the rules push down, and never up.
import { compareNumbers } from "../../../runtime/values/number.js";
import type { Expr } from "../../check/ir.js";
import { childrenOf } from "../../check/lookup-sites.js";
import { requestsOf } from "../../check/lookup.js";
import { argumentOf, textOf, unwrapped } from "../../check/nodes.js";
import { isNamedAs } from "./argument-names.js";
import { written, type Review } from "./review.js";

/** Which way a value must go for its rule to pass: up or true, down or false, or 0 if unclear. */
type Pull = number;

export function warnOfMissingLowerBounds({ tool, checks, warn }: Review): void {
  if (tool.kind === "read") return;
  const caps = new Map<string, Expr>();
  // An unclear use counts as a bound, since a false alarm costs more than a missed warning.
  const floored = new Set<string>();
  const visited = new Map<Expr, Set<Pull>>();

  /** `cap` is the comparison that the value stands in. */
  function visit(expr: Expr, pull: Pull, cap?: Expr): void {
    const pulls = visited.getOrInsertComputed(expr, () => new Set());
    if (pulls.has(pull)) return;
    pulls.add(pull);
    const argument = unwrapped(expr) === expr ? argumentOf(expr) : undefined;
    if (argument !== undefined) {
      if (pull >= 0 || expr.type.options) floored.add(argument);
      else if (cap?.span) caps.getOrInsert(argument, cap);
    }
    const compares = expr.op === "order" || (expr.op === "call" && expr.operation === "satisfies");
    for (const [part, way] of pullsWithin(expr, pull)) visit(part, way, compares ? expr : cap);
  }

  for (const { body } of tool.rules) visit(body.condition.expr, 1);
  const amounts = new Map([...caps].filter(([argument]) => isNamedAs("amount", argument)));
  // A `when` or a query may look after negative amounts, but caps nothing.
  for (const { when } of checks) if (when) visit(when.expr, -1);
  for (const { values } of new Set(tool.rules.flatMap(requestsOf)))
    for (const value of values) visit(value, 0);

  // What a limit adds up is an amount by any name.
  for (const { argument, amount } of tool.limits) {
    if (argument !== undefined && !amount.type.options)
      amounts.getOrInsert(argument, unwrapped(amount));
  }
  for (const [argument, cap] of amounts) {
    if (!floored.has(argument)) warn("no_lower_bound", cap.span, argument, chained(cap, argument));
  }
}

function pullsWithin(expr: Expr, pull: Pull): (readonly [Expr, Pull])[] {
  const parts = childrenOf(expr);
  const each = (way: Pull): [Expr, Pull][] => parts.map((part) => [part, way]);
  const inTurn = (...ways: Pull[]): [Expr, Pull][] => parts.map((part, i) => [part, ways[i] ?? 0]);
  switch (expr.op === "call" ? expr.operation : expr.op) {
    case "let":
    case "read":
    case "logic":
    case "list":
    case "add":
    case "sum":
    case "min":
    case "max":
    case "round":
    case "toInt":
    case "toDouble":
      return each(pull);
    case "not":
    case "negate":
      return each(-pull);
    case "subtract":
      return inTurn(pull, -pull);
    case "multiply":
      return each(parts.some(isNegative) ? 0 : pull);
    case "divide":
      return inTurn(parts.some(isNegative) ? 0 : pull);
    case "conditional":
      return inTurn(0, pull, pull);
    case "macro":
      return inTurn(
        0,
        "macro" in expr && /^(?:all|exists|everyRow|map)$/.test(expr.macro) ? pull : 0,
      );
    case "order":
      if (parts.some(({ type }) => type.kind !== "number" && type.kind !== "unknown"))
        return each(0);
      return "operator" in expr && expr.operator.startsWith("<")
        ? inTurn(-pull, pull)
        : inTurn(pull, -pull);
    case "satisfies":
      if (/^(?:ne|not_in)$/.test(textOf(parts[1]) ?? "")) return [];
      return each(textOf(parts[1])?.startsWith("gt") ? -pull : 0);
    case "equal":
    case "among":
      // To differ from some values bounds nothing.
      return pull < 0 ? [] : each(0);
    case "isGiven":
    case "isSingleGiven":
    case "isNull":
    case "remainder":
      return [];
    default:
      return each(0);
  }
}

function isNegative(expr: Expr): boolean {
  const value = unwrapped(expr);
  return value.op === "number" && compareNumbers(value.value, 0) < 0;
}

/** `0 < amount <= 200`, where the cap has that simple form. */
function chained(cap: Expr, argument: string): string | undefined {
  if (cap.op !== "order" || !cap.operator.startsWith("<")) return undefined;
  return argumentOf(cap.left) === argument
    ? `0 < ${written(cap.left)} ${cap.operator} ${written(cap.right)}`
    : undefined;
}
