// Builders of checked nodes that need no checking themselves.
import type { Num } from "../../runtime/values/number.js";
import type { Kind } from "../../runtime/values/read.js";
import type { Expr, ExprOf, Origin, Variable } from "./ir.js";
import type { Operation } from "./operations.js";
import { elementOf, isScalar, join, listOf, plain, type Type } from "./types.js";

export function literal(value: string | boolean | null): Expr {
  const kind = value === null ? "null" : typeof value === "string" ? "string" : "boolean";
  return { op: "literal", value, type: { kind } };
}

export function numberLiteral(value: Num): Expr {
  return { op: "number", value, type: plain("number") };
}

export function listLiteral(items: readonly Expr[]): Expr {
  return {
    op: "list",
    items,
    type: listOf(commonType(items)),
    ...commonOrigin(items),
  };
}

/** The type of any one of these values. `[]` and `{}` take theirs from the others. */
export function commonType(parts: readonly Expr[]): Type {
  const types = parts.map(({ type }) => type);
  const filled = parts.filter((part) => !isEmptyLiteral(part)).map(({ type }) => type);
  return join(
    filled.length > 0 && types.every(({ kind }) => kind === filled[0]?.kind) ? filled : types,
  );
}

function isEmptyLiteral(expr: Expr): boolean {
  return expr.op === "list"
    ? expr.items.length === 0
    : expr.op === "map" && expr.entries.length === 0;
}

export function writesNull(expr: Expr): boolean {
  if (expr.op === "list") return expr.items.some(writesNull);
  if (expr.op === "map") return expr.entries.some(([, value]) => writesNull(value));
  return expr.type.kind === "null";
}

export function textOf(expr: Expr | undefined): string | undefined {
  return expr?.op === "literal" && typeof expr.value === "string" ? expr.value : undefined;
}

/** The value behind type checks and `let` names. */
export function unwrapped(expr: Expr): Expr {
  if (expr.op === "read") return unwrapped(expr.value);
  return expr.op === "let" ? unwrapped(expr.binding.value.expr) : expr;
}

/** `items[].price`, for a value that is an argument or a part of one. */
export function argumentOf({ blame }: Expr): string | undefined {
  return blame?.startsWith("args.") ? blame.slice("args.".length) : undefined;
}

export function call(operation: Operation, result: Kind | Type, ...args: Expr[]): Expr {
  return { op: "call", operation, args, type: typeof result === "string" ? plain(result) : result };
}

export function not(operand: Expr): Expr {
  return { op: "not", operand, type: plain("boolean") };
}

export function logic(operator: "&&" | "||", operands: readonly Expr[]): Expr {
  const [only] = operands;
  return only && operands.length === 1
    ? only
    : { op: "logic", operator, operands, type: plain("boolean") };
}

export function originOf({ blame, stored }: Origin): Origin {
  return { blame, stored };
}

/** For a value built from checked parts: none of them is to blame, but Source data stays so. */
export function commonOrigin(parts: readonly Origin[]): Origin {
  return { stored: parts.some(({ stored }) => stored) };
}

export function elementOrigin({ blame, stored }: Origin): Origin {
  return { blame: blame && `${blame}[]`, stored };
}

export function variable(
  name: string,
  type: Type,
  more: Origin & { raw?: boolean } = {},
): ExprOf<"variable"> {
  return { op: "variable", variable: { name }, type, ...more };
}

export function elementVariable(name: string, list: Expr): ExprOf<"variable"> {
  return variable(name, elementOf(list.type), { ...elementOrigin(list), raw: true });
}

export function read(value: Expr, as: ExprOf<"read">["as"], type = value.type): Expr {
  return { op: "read", value, as, type, ...originOf(value) };
}

/** The value, checked against its type. An untyped input is checked to be there. */
export function checked(expr: Expr): Expr {
  if (!expr.raw) return expr;
  if (expr.type.kind !== "unknown" && expr.type.kind !== "null") return read(expr, "type");
  return expr.blame ? read(expr, "known") : expr;
}

export function mapped(range: Expr, element: Variable, body: Expr): Expr {
  const type = listOf(body.type);
  return {
    op: "macro",
    macro: "map",
    range,
    element,
    key: undefined,
    pairs: false,
    body,
    type,
    stored: body.stored,
  };
}

/** A list inside an input can be reached without its name, as in `(old + new)[0].tags`. */
function mayHoldUnchecked(list: Expr): boolean {
  if (list.blame || list.op === "read") return true;
  if (list.op === "let") return mayHoldUnchecked(list.binding.value.expr);
  // `carried` leaves the branches alone where an element may be null.
  if (list.op === "conditional") return [list.ifTrue, list.ifFalse].some(mayHoldUnchecked);
  return list.op === "macro" && list.macro === "filter" && mayHoldUnchecked(list.range);
}

/** A value that goes into a list, a map or a branch, where it may meet others of a wider type. */
export function carried(expr: Expr): Expr {
  const value = checked(expr);
  return elementOf(value.type).nullable ? value : withCheckedElements(value);
}

/** An input list with each element checked, for operations that take the list as a whole. */
export function withCheckedElements(list: Expr, type = elementOf(list.type)): Expr {
  if (list.type.kind !== "list" || !mayHoldUnchecked(list) || !isScalar(type)) return list;
  const element = { ...elementVariable("element", list), type };
  return mapped(list, element.variable, checked(element));
}
