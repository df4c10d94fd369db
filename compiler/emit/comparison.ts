// JavaScript's own operators where they are exact, and the runtime's functions elsewhere.
import type { Leniency } from "../../runtime/values/compare.js";
import type { Expr, ExprOf } from "../check/ir.js";
import type { Block } from "./block.js";
import { isIdentifier, joined, object, ts, type Code } from "./code.js";
import { emit, emitAll } from "./expression.js";

/** Up to this many, comparing one by one is faster than a Set. */
const MAX_CHAINED = 5;

const orderings = {
  "<": [ts`<`, ts`rt.lt`],
  "<=": [ts`<=`, ts`rt.lte`],
  ">": [ts`>`, ts`rt.gt`],
  ">=": [ts`>=`, ts`rt.gte`],
} as const;

/** A number that is never a Decimal. */
function isSmallNumber(expr: Expr): boolean {
  if (expr.op === "number") return typeof expr.value === "number";
  if (expr.op === "macro") return expr.macro === "count";
  if (expr.op === "variable") return expr.type.kind === "number" && !expr.raw;
  return (
    expr.op === "call" &&
    ["size", "indexOf", "lastIndexOf", "timePart", "lengthIn"].includes(expr.operation)
  );
}

function isConstant({ op }: Expr): boolean {
  return op === "literal" || op === "number";
}

function haveIdenticalForms(left: Expr, right: Expr): boolean {
  const { kind } = left.type;
  if (kind !== right.type.kind) return false;
  return kind === "string" || (kind === "number" && (isSmallNumber(left) || isSmallNumber(right)));
}

/** Whether tsc accepts `===` on it: not where it knows the literal types, as after an earlier `===`. */
function claimWideType(block: Block, expr: Expr, code: Code): boolean {
  if (!["read", "variable", "call", "macro"].includes(expr.op)) return false;
  const { narrowed } = block.rule;
  return narrowed.size < narrowed.add(code.source).size;
}

function leniencyArgument({ stored, nulls }: Leniency): Code[] {
  const set = (flag: boolean | undefined): Code | undefined => (flag ? ts`true` : undefined);
  return stored || nulls
    ? [
        object([
          ["stored", set(stored)],
          ["nulls", set(nulls)],
        ]),
      ]
    : [];
}

export function emitEqual(
  block: Block,
  { left, right, leniency }: ExprOf<"equal">,
  negated: boolean,
): Code {
  const [a, b] = [emit(block, left), emit(block, right)];
  const native =
    haveIdenticalForms(left, right) &&
    !(isConstant(left) && isConstant(right)) &&
    (isConstant(left) || claimWideType(block, left, a)) &&
    (isConstant(right) || claimWideType(block, right, b));
  if (native) return negated ? ts`(${a} !== ${b})` : ts`(${a} === ${b})`;
  const code = ts`rt.equal(${[a, b, ...leniencyArgument(leniency)]})`;
  return negated ? ts`(!${code})` : code;
}

export function emitAmong(block: Block, { needle, container, leniency }: ExprOf<"among">): Code {
  const value = emit(block, needle);
  const items = container.op === "list" ? container.items : [];
  if (
    items.length === 0 ||
    !items.every((item) => isConstant(item) && haveIdenticalForms(needle, item))
  ) {
    return ts`rt.among(${[value, emit(block, container), ...leniencyArgument(leniency)]})`;
  }
  const choices = emitAll(block, items);
  if (items.length <= MAX_CHAINED && isIdentifier(value) && claimWideType(block, needle, value)) {
    return ts`(${joined(
      choices.map((choice) => ts`${value} === ${choice}`),
      ts` || `,
    )})`;
  }
  const { tool, hints } = block.rule;
  return ts`${tool.constant([...hints, "choices"], ts`new Set<unknown>([${choices}])`)}.has(${value})`;
}

export function emitOrder(block: Block, { operator, left, right }: ExprOf<"order">): Code {
  const [a, b] = [emit(block, left), emit(block, right)];
  const [symbol, exact] = orderings[operator];
  if (isSmallNumber(left) && isSmallNumber(right)) return ts`(${a} ${symbol} ${b})`;
  const kinds = [left.type.kind, right.type.kind];
  if (kinds.includes("unknown")) return ts`(rt.compareUntyped(${a}, ${b}) ${symbol} 0)`;
  return kinds.includes("number")
    ? ts`${exact}(${a}, ${b})`
    : ts`(rt.compare(${a}, ${b}) ${symbol} 0)`;
}
