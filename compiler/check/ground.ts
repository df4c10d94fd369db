import type { Ordering } from "../../grammar/ast.js";
import type { RowUse } from "../../runtime/grounded-call.js";
import { satisfies } from "../../runtime/values/match.js";
import type { CheckSpec, CountOp } from "../read/spec.js";
import { toFlow } from "../read/tree.js";
import { behind, earlyReads, guardsIn, type Guard } from "./early-reads.js";
import { checkCondition } from "./expression.js";
import type { CheckIr, Expr, ExprOf, LetLookup } from "./ir.js";
import { checkLookup, rowsType } from "./lookup.js";
import { testing } from "./macros.js";
import { checkColumn } from "./match.js";
import { call, logic, not, numberLiteral, variable } from "./nodes.js";
import { Scope } from "./scope.js";
import type { ToolScope } from "./tool-scope.js";
import { elementOf, plain } from "./types.js";

const orderings: Record<Exclude<CountOp, "eq" | "ne">, Ordering> = {
  lt: "<",
  lte: "<=",
  gt: ">",
  gte: ">=",
};

/** A match item as a condition on each row, on the number of rows, or on the rows as a whole. */
interface Test {
  readonly about: "row" | "count" | "whole";
  readonly expr: Expr;
}

export function checkGround(tool: ToolScope, names: Scope["names"], spec: CheckSpec): CheckIr {
  const when = spec.when && checkCondition(new Scope(tool, spec.when, names));
  const { name } = spec;
  const owner = name === undefined ? undefined : ({ kind: "check", name } as const);
  const { request, lists } = checkLookup(tool, names, spec.lookup, owner);
  const rows = variable("rows", rowsType(), { stored: true });
  const row = variable("row", elementOf(rows.type), { stored: true });
  const operands: Expr[] = [];
  const guards: Guard[] = [];
  const loads = new Set<LetLookup>();
  let readsRows = false;

  const tests = spec.match.map((item): Test => {
    if (item.kind === "rows") return { about: "count", expr: countTest(rows, item.op, item.count) };
    if (item.kind === "column") {
      const { test, input } = checkColumn(tool, names, row, item);
      if (input) operands.push(behind(guards, input));
      return { about: "row", expr: test };
    }
    const scope = new Scope(tool, item.expr, names).with([
      ["row", row],
      ["rows", rows],
    ]);
    const condition = checkCondition(scope);
    for (const load of condition.loads) loads.add(load);
    for (const read of earlyReads(condition.expr, [row, rows])) operands.push(behind(guards, read));
    guards.push(...guardsIn(condition.expr, [row, rows]));
    readsRows ||= scope.reads.names.has(rows);
    return { about: scope.reads.names.has(row) ? "row" : "whole", expr: condition.expr };
  });

  const counts = spec.match.filter((item) => item.kind === "rows");
  const perRow = tests.some(({ about }) => about === "row");
  const countsAllowNone =
    counts.length > 0 && counts.every(({ op, count }) => satisfies(0, op, count));
  const passesOnNone =
    spec.expect === "absent" || (countsAllowNone && !perRow && spec.expect !== "row");
  if (spec.expect !== "absent" && spec.match.every(({ kind }) => kind === "column")) {
    for (const at of lists) tool.diagnostics.report("unchecked_list", at);
  }

  if (
    request.values.length + operands.length === 0 &&
    spec.match.every(({ kind }) => kind !== "expr")
  ) {
    tool.diagnostics.report(
      "unbound_check",
      spec.lookup.query ?? spec.lookup.path ?? spec.lookup.source,
    );
  }

  const conditions = combine(tests, rows, row);
  const [first] = spec.match;
  const firstNeedsRow =
    first?.kind === "rows" ? !satisfies(0, first.op, first.count) : tests[0]?.about === "row";
  // The count goes first, so that an `expr` may read `rows[0]`.
  if (spec.expect === "absent") conditions.unshift(countTest(rows, "eq", 0));
  else if (!passesOnNone && !firstNeedsRow) conditions.unshift(countTest(rows, "gt", 0));
  const use: RowUse = passesOnNone
    ? "absence"
    : perRow && counts.length === 0 && !readsRows
      ? "fields"
      : "count";
  const quote =
    spec.match.length > 0
      ? spec.match.map(({ written }) => `match: ${toFlow(written)}`)
      : [`expect: ${spec.expect ?? "row"}`];
  const texts = spec.match.flatMap((item) =>
    item.kind === "rows" ? [] : item.kind === "expr" ? item.expr : item.column,
  );
  const condition = { expr: logic("&&", conditions), quote, loads: [...loads] };
  return {
    kind: "check",
    name,
    when,
    request,
    use,
    operands,
    rows: rows.variable,
    row: row.type,
    texts,
    spec,
    condition,
  };
}

/** Neighbouring tests on a row share one pass over the rows. */
function combine(tests: readonly Test[], rows: Expr, row: ExprOf<"variable">): Expr[] {
  const runs: Test[][] = [];
  for (const test of tests) {
    const run = runs.at(-1);
    if (test.about === "row" && run?.[0]?.about === "row") run.push(test);
    else runs.push([test]);
  }
  return runs.map((run) => {
    const all = logic(
      "&&",
      run.map(({ expr }) => expr),
    );
    return run[0]?.about === "row" ? testing("everyRow", rows, row, all) : all;
  });
}

function countTest(rows: Expr, op: CountOp, count: number): Expr {
  const sides = {
    left: call("size", "number", rows),
    right: numberLiteral(count),
    type: plain("boolean"),
  };
  if (op !== "eq" && op !== "ne") return { op: "order", operator: orderings[op], ...sides };
  const equal: Expr = { op: "equal", leniency: {}, ...sides };
  return op === "eq" ? equal : not(equal);
}
