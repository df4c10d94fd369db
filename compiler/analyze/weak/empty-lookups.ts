// `all` over a `let` lookup, where nothing asks for a row.
import type { Expr, LetLookup } from "../../check/ir.js";
import { childrenOf } from "../../check/lookup-sites.js";
import { unwrapped } from "../../check/nodes.js";
import type { Review } from "./review.js";
import { aggregateOf } from "./single-row.js";

export function warnOfEmptyLookups({ file, checks, nodes, negated, warn }: Review): void {
  // Lookups that send the same request are one object.
  const noticed = new Set([
    ...checks.filter(({ use }) => use !== "absence").map(({ request }) => request.lookup),
    ...nodes
      .filter((node) => noticesEmptiness(node) && !(node.op === "macro" && negated.has(node)))
      .flatMap(childrenOf)
      .flatMap((rows) => lookupBehind(rows)?.request.lookup ?? []),
  ]);
  for (const node of nodes) {
    if (node.op !== "macro" || node.macro !== "all" || negated.has(node)) continue;
    const binding = lookupBehind(node.range);
    if (binding && !noticed.has(binding.request.lookup) && !aggregateOf(file, binding.request.spec))
      warn("all_of_no_rows", node.span, binding.name);
  }
}

function noticesEmptiness(expr: Expr): boolean {
  if (expr.op === "macro") return ["exists", "existsOne", "count", "find"].includes(expr.macro);
  if (expr.op === "call") return ["size", "min", "max"].includes(expr.operation);
  return expr.op === "item" || expr.op === "equal" || expr.op === "among";
}

function lookupBehind(expr: Expr): LetLookup | undefined {
  const rows = unwrapped(expr);
  if (rows.op === "letRows") return rows.binding;
  const derived = rows.op === "macro" && (rows.macro === "map" || rows.macro === "filter");
  return derived ? lookupBehind(rows.range) : undefined;
}
