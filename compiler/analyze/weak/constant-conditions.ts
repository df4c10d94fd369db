// Conditions that are always true or always false, alone or with the rules before them.
import type { Expr } from "../../check/ir.js";
import { childrenOf } from "../../check/lookup-sites.js";
import { unwrapped } from "../../check/nodes.js";
import type { Text } from "../../read/tree.js";
import { both, NOTHING_KNOWN, type Facts } from "./facts.js";
import { argumentsOf, type Review } from "./review.js";
import { Truths } from "./truth.js";

export function warnOfConstantConditions(review: Review): void {
  const { tool, file, nodes, diagnostics, warn } = review;
  const truths = new Truths();
  const visited = new Map<Expr, boolean>();
  const blamed = new Set<Text>();
  // Tools can share a condition's text, and give its `let` names other values.
  const where = nodes.some(({ op }) => op === "let") ? tool.name : undefined;

  function warnIfConstant(expr: Expr): boolean {
    if (expr.type.kind !== "boolean" || !expr.span) return false;
    const { ifTrue, ifFalse } = truths.of(expr);
    // With neither, it always fails.
    if (!ifTrue === !ifFalse) return false;
    // One warning is enough for an expression.
    if (blamed.has(expr.span.text)) return true;
    blamed.add(expr.span.text);
    warn(
      ifTrue ? "always_true" : "always_false",
      expr.span,
      adviceOn(expr, ifTrue !== undefined),
      where,
    );
    return true;
  }

  /** Warns of the innermost causes, and tells if there were any. `true` and `false` are meant. */
  function visit(expr: Expr): boolean {
    return visited.getOrInsertComputed(
      expr,
      () =>
        childrenOf(expr).map(visit).includes(true) ||
        (unwrapped(expr).op !== "literal" && warnIfConstant(expr)),
    );
  }

  for (const { body } of tool.rules) {
    const { expr } = body.condition;
    if (body.kind === "policy") {
      // `false` stops every call. `true` lets through a tool that `unruled` would stop.
      if (!visit(expr) && file.unruled === "allow" && truths.of(expr).ifTrue) warnIfConstant(expr);
      continue;
    }
    if (body.when && !visit(body.when.expr)) warnIfConstant(body.when.expr);
    const items = body.spec?.match ?? [];
    const last = items.length > 1 ? items.at(-1) : undefined;
    if (!visit(expr) && last && !truths.of(expr).ifTrue)
      diagnostics.report("contradictory_rules", last.written, "items");
  }
  warnOfContradictions(review, truths);
}

function warnOfContradictions({ tool, warn }: Review, truths: Truths): void {
  // Policies that may be skipped, as for an optional argument, apply together only under one key.
  const required = new Map<string | undefined, Facts>();
  for (const { body, reach, argument } of tool.rules) {
    if (body.kind !== "policy") continue;
    const { ifTrue } = truths.of(body.condition.expr);
    if (!ifTrue) continue;
    const group = reach.length > 0 ? argument : undefined;
    const facts = both(required.get(group) ?? NOTHING_KNOWN, ifTrue);
    if (facts) required.set(group, facts);
    else warn("contradictory_rules", body.condition.expr.span, "policies");
  }
}

function adviceOn(expr: Expr, value: boolean): string {
  if (expr.op === "logic" && !expr.operands.some((one) => unwrapped(one).op === "literal")) {
    if (value && expr.operator === "||")
      return "One side holds whenever the others fail. Did you mean `&&`, or `not in […]`?";
    if (!value && expr.operator === "&&")
      return "No value satisfies every part. Check the bounds, or join alternatives with `||`.";
  }
  const sides = expr.op === "order" ? [expr.left, expr.right] : [];
  const sized = sides.flatMap((side) => argumentsOf(unwrapped(side), "size"));
  if (sized.length === 1 && !["list", "literal"].includes(sized[0]?.op ?? ""))
    return "A size is never negative. To require an element, write `size(…) > 0`.";
  return value
    ? "Compare a value of the call with a limit or a context value, or remove the condition."
    : "Correct the comparison. To stop every call on purpose, write `policy: false`.";
}
