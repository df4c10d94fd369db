// Where a value meets the type that its place needs: inferred, checked at run time, or reported.
import type { Range } from "../../grammar/ast.js";
import { parseNumber } from "../../runtime/values/number.js";
import type { Kind } from "../../runtime/values/read.js";
import type { Expr, ExprOf } from "./ir.js";
import { call, checked, read, textOf, withCheckedElements } from "./nodes.js";
import type { Scope } from "./scope.js";
import { describe, elementOf, plain, unknownType } from "./types.js";

export function isUniqueCall(expr: Expr): expr is ExprOf<"call"> & { operation: "unique" } {
  return expr.op === "call" && expr.operation === "unique";
}

export function expect(scope: Scope, expr: Expr, kind: Kind, at: Range): Expr {
  if (expr.op === "invalid") return expr;
  // As a condition, `unique(list)` asks whether the list is its own unique list.
  if (kind === "boolean" && isUniqueCall(expr)) {
    return call("isUnique", "boolean", ...expr.args);
  }
  scope.infer(expr.type, kind);
  if (expr.type.kind === kind) return checked(expr);
  if (expr.type.kind !== "unknown") return mismatch(scope, expr, [kind], at);
  if (expr.stored && kind === "boolean") return read(expr, "flag", plain(kind));
  return read(kind === "list" || kind === "object" ? decoded(expr) : expr, "type", plain(kind));
}

export function expectOneOf(scope: Scope, expr: Expr, kinds: readonly Kind[], at: Range): Expr {
  if (expr.op === "invalid") return expr;
  if (expr.type.kind === "unknown") return read(expr, kinds);
  return kinds.some((kind) => kind === expr.type.kind)
    ? checked(expr)
    : mismatch(scope, expr, kinds, at);
}

/** A list or an object. An untyped input is taken for a list: an object's keys must not pass for one. */
export function expectContainer(scope: Scope, expr: Expr, at: Range): Expr {
  scope.infer(expr.type, "list", true);
  return expectOneOf(scope, decoded(expr), ["list", "object"], at);
}

export function expectListOf(scope: Scope, expr: Expr, kind: Kind, at: Range): Expr {
  const list = expect(scope, expr, "list", at);
  const element = elementOf(list.type);
  scope.infer(element, kind);
  if (element.kind === "unknown") return withCheckedElements(list, plain(kind));
  if (element.kind === kind) return withCheckedElements(list);
  return scope.fail(
    "type_mismatch",
    at,
    `each element to be ${describe([kind])}`,
    `a list where each is ${describe(element)}`,
  );
}

/** Source data that is used as a list or an object may be JSON text. */
export function decoded(expr: Expr): Expr {
  if (!expr.stored || expr.type.kind !== "unknown") return expr;
  return { ...call("decodeJson", unknownType(), expr), stored: true, raw: true };
}

export function mismatch(scope: Scope, expr: Expr, kinds: readonly Kind[], at: Range): Expr {
  const written = scope.text.value.slice(at.start, at.end);
  return scope.fail(
    "type_mismatch",
    at,
    describe(kinds),
    describe(expr.type),
    fixFor(expr, kinds, written),
  );
}

function fixFor(expr: Expr, [wanted]: readonly Kind[], written: string): string | undefined {
  const short = written.length > 40 ? "…" : written;
  const { kind, inferred } = expr.type;
  if (kind === "string" && wanted === "number") {
    const text = textOf(expr);
    if (text === undefined)
      return `Compare it with text, or read it as a number with \`double(${short})\`.`;
    return parseNumber(text) === undefined ? "Write a number." : "Write the number without quotes.";
  }
  if (kind === "string" && (wanted === "timestamp" || wanted === "duration"))
    return `Write \`${wanted}(${short})\`.`;
  if (kind === "number" && wanted === "string") {
    return expr.op === "number" ? "Put it in quotes." : `Write \`string(${short})\`.`;
  }
  if (kind === "null") return "Only `==` and `!=` take null.";
  return inferred ? "Its type comes from its `type`, or from how another rule uses it." : undefined;
}
