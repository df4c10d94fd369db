// The inputs that a match's `expr` reads whatever the rows hold. They are read before the lookup, or
// a bad one would be reported only for a record that exists, and pass as a hold for any other.
import type { Expr } from "./ir.js";
import { childrenOf } from "./lookup-sites.js";

export function earlyReads(expr: Expr, rows: readonly Expr[]): Expr[] {
  const variables = new Set(rows.flatMap((one) => (one.op === "variable" ? one.variable : [])));
  const isPlain = (part: Expr): boolean => {
    if (part.op === "let") return part.binding.value.loads.length === 0;
    if (part.op === "variable") return !variables.has(part.variable);
    return part.op !== "letRows" && part.op !== "macro" && childrenOf(part).every(isPlain);
  };
  const find = (part: Expr): Expr[] => {
    const checksElements = part.op === "macro" && part.macro === "map" && part.span === undefined;
    const isRead =
      part.op === "let" ||
      (part.op === "read" && part.blame !== undefined) ||
      (part.op === "call" && part.operation === "isSingleGiven");
    if (checksElements ? isPlain(part.range) : isRead && isPlain(part)) return [part];
    return evaluatedFirst(part).flatMap(find);
  };
  return find(expr);
}

/** The parts that nothing can skip. */
function evaluatedFirst(expr: Expr): Expr[] {
  if (expr.op === "let") return [];
  if (expr.op === "conditional") return [expr.condition];
  return childrenOf(expr).slice(0, expr.op === "logic" || expr.op === "macro" ? 1 : undefined);
}
