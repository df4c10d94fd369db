// The inputs that a match's `expr` reads whatever the rows hold. They are read before the lookup, or
// a bad one would be reported only for a record that exists, and pass as a hold for any other.
import type { Expr } from "./ir.js";
import { childrenOf } from "./lookup-sites.js";
import { literal, logic } from "./nodes.js";
import type { Operation } from "./operations.js";

const PRESENCE: readonly Operation[] = ["isGiven", "isSingleGiven", "isNull", "hasKey", "size"];

/** A condition that asks, whatever the rows hold, whether some inputs are there. */
export interface Guard {
  readonly expr: Expr;
  readonly inputs: ReadonlySet<string>;
}

export function guardsIn(expr: Expr, rows: readonly Expr[]): Guard[] {
  if (expr.op === "logic" && expr.operator === "&&")
    return expr.operands.flatMap((operand) => guardsIn(operand, rows));
  const parts = partsOf(expr);
  const needsRows = parts.some(
    (part) =>
      part.op === "letRows" ||
      (part.op === "variable" &&
        rows.some((one) => one.op === "variable" && one.variable === part.variable)),
  );
  const tests = parts.filter((part) => part.op === "call" && PRESENCE.includes(part.operation));
  return needsRows || tests.length === 0 ? [] : [{ expr, inputs: inputsOf(...tests) }];
}

/** The read, unless an earlier item finds its input missing: the check then simply fails. */
export function behind(guards: readonly Guard[], read: Expr): Expr {
  const inputs = guards.length > 0 ? inputsOf(read) : new Set();
  const own = guards.flatMap((guard) => (guard.inputs.isDisjointFrom(inputs) ? [] : guard.expr));
  if (own.length === 0) return read;
  const condition = logic("&&", own);
  return { op: "conditional", condition, ifTrue: read, ifFalse: literal(null), type: read.type };
}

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

function inputsOf(...exprs: Expr[]): Set<string> {
  // An element of a `[]` list is a variable, which only its blame names.
  return new Set(partsOf(...exprs).flatMap(({ blame }) => blame?.match(/^\w+\.[^.[]+/)?.[0] ?? []));
}

function partsOf(...exprs: Expr[]): Expr[] {
  const parts = new Set(exprs);
  for (const part of parts) for (const child of childrenOf(part)) parts.add(child);
  return [...parts];
}

/** The parts that nothing can skip. */
function evaluatedFirst(expr: Expr): Expr[] {
  if (expr.op === "let") return [];
  if (expr.op === "conditional") return [expr.condition];
  return childrenOf(expr).slice(0, expr.op === "logic" || expr.op === "macro" ? 1 : undefined);
}
