// A count of the rows of a query that always returns one.
import { satisfies } from "../../../runtime/values/match.js";
import type { CheckIr, Expr } from "../../check/ir.js";
import { unwrapped } from "../../check/nodes.js";
import { argumentsOf, type Review } from "./review.js";
import { aggregateOf } from "./single-row.js";

export function warnOfCountedAggregates(review: Review): void {
  const { file, checks, nodes, warn } = review;
  for (const check of checks) warnOfItems(review, check);

  const requests = new Map(checks.map(({ rows, request }) => [rows, request]));
  const aggregateBehind = (rows: Expr): string | undefined => {
    const own = rows.op === "variable" ? requests.get(rows.variable) : undefined;
    const request = rows.op === "letRows" ? rows.binding.request : own;
    return request && aggregateOf(file, request.spec);
  };
  for (const node of nodes) {
    const [rows] = argumentsOf(node, "size");
    const aggregate = rows && aggregateBehind(unwrapped(rows));
    if (aggregate) warn("rows_of_aggregate", node.span, aggregate);
  }
}

function warnOfItems({ file, diagnostics }: Review, { request, spec }: CheckIr): void {
  const aggregate = aggregateOf(file, request.spec);
  const [query, match] = [request.spec.query, spec?.match];
  if (!aggregate || !query || !match) return;
  if (match.length === 0) diagnostics.report("rows_of_aggregate", query, aggregate);
  const counts = match.filter((item) => item.kind === "rows");
  for (const { op, count, written } of counts) {
    // Beside a test of the result, one that accepts the row does no harm.
    if (counts.length === match.length || !satisfies(1, op, count))
      diagnostics.report("rows_of_aggregate", written, aggregate);
  }
}
