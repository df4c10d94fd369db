// Arguments, context values, and the steps into them.
import type { Range } from "../../grammar/ast.js";
import { decoded, expect } from "./coerce.js";
import type { Expr } from "./ir.js";
import { call, checked, elementOrigin, literal, read, textOf } from "./nodes.js";
import type { Scope } from "./scope.js";
import { anyFieldOf, declare, elementOf, inferredType, unknownType, type Type } from "./types.js";

export function argumentNames(scope: Scope): string[] {
  return [...(scope.tool.args.fields?.keys() ?? [])];
}

export function isArgument(scope: Scope, name: string): boolean {
  return scope.tool.args.fields?.has(name) ?? false;
}

export function argument(scope: Scope, name: string, at: Range): Expr {
  const { args, spec, defined } = scope.tool;
  const type = args.fields?.get(name);
  if (!type)
    return scope.fail("unknown_argument", at, name, spec.name.value, argumentNames(scope), defined);
  scope.tool.named.add(name);
  return { op: "input", root: "args", name, type, raw: true, blame: `args.${name}` };
}

export function contextValue(scope: Scope, name: string, at: Range): Expr {
  const { context, file } = scope.tool;
  if (file.context && !file.context.has(name)) {
    return scope.fail("unknown_context", at, name, [...file.context.keys()]);
  }
  let type = context.get(name);
  if (type === undefined) {
    context.set(name, (type = inferredType()));
    const declared = file.context?.get(name);
    if (declared) declare(type, declared);
  }
  return { op: "input", root: "ctx", name, type, raw: true, blame: `ctx.${name}` };
}

/** `target.name`, or `target[name]` with text. */
export function fieldOf(
  scope: Scope,
  target: Expr,
  name: Expr,
  targetAt: Range,
  nameAt: Range,
): Expr {
  const object = expect(scope, target, "object", targetAt);
  if (object.op === "invalid") return object;
  const key = textOf(name);
  const type = key === undefined ? anyFieldOf(object.type) : fieldType(object.type, key);
  if (!type)
    return scope.fail("unknown_field", nameAt, key ?? "", [...(object.type.fields?.keys() ?? [])]);
  const { blame, stored } = object;
  return {
    op: "field",
    // Outside the inputs, the step itself checks that it has an object.
    target: blame ? object : decoded(target),
    name,
    type,
    raw: true,
    blame: blame && (key === undefined ? blame : `${blame}.${key}`),
    stored,
  };
}

/** A field that no schema lists gets a type of its own, for `type:` or use to fill in. */
function fieldType({ fields, rest, inferred, joined }: Type, name: string): Type | undefined {
  if (fields && !joined && !fields.has(name) && (rest ?? inferred)) {
    fields.set(name, rest && rest.kind !== "unknown" ? { ...rest } : inferredType());
  }
  return fields?.get(name) ?? rest;
}

export function itemOf(
  scope: Scope,
  target: Expr,
  index: Expr,
  targetAt: Range,
  indexAt: Range,
): Expr {
  // Reading one row's fields needs a row, so an HTTP object or a 404 cannot mislead it.
  const source: Expr = target.op === "letRows" ? { ...target, use: "fields" } : target;
  const list = expect(scope, source, "list", targetAt);
  const position = expect(scope, index, "number", indexAt);
  return {
    op: "item",
    target: list,
    index: position,
    type: elementOf(list.type),
    raw: true,
    ...elementOrigin(list),
  };
}

export function subscript(
  scope: Scope,
  target: Expr,
  key: Expr,
  targetAt: Range,
  keyAt: Range,
): Expr {
  const unknown = target.type.kind === "unknown";
  if (target.type.kind === "object" || (unknown && key.type.kind === "string")) {
    return fieldOf(scope, target, expect(scope, key, "string", keyAt), targetAt, keyAt);
  }
  if (!unknown || key.type.kind !== "unknown") return itemOf(scope, target, key, targetAt, keyAt);
  const element = call("at", unknownType(), checked(decoded(target)), checked(key));
  return { ...element, raw: true, ...elementOrigin(target) };
}

/** Whether an input is there: not absent, not null and not an empty list. */
export function isGiven(input: Expr): Expr {
  return givenness(mayBeAbsent(input));
}

function givenness(input: Expr): Expr {
  if (["list", "unknown"].includes(input.type.kind)) return call("isGiven", "boolean", input);
  return call("isSingleGiven", "boolean", input, ...(input.blame ? [literal(input.blame)] : []));
}

export function isNull(expr: Expr): Expr {
  if (!expr.raw || !expr.blame) return call("isNull", "boolean", expr);
  if (expr.blame.startsWith("args.")) return call("isNull", "boolean", mayBeAbsent(expr));
  if (expr.type.inferred) expr.type.nullable = true;
  return call("isNull", "boolean", read(expr, "supplied"));
}

/** The same input, read so that an absent object on the way gives an absent value. */
function mayBeAbsent(input: Expr): Expr {
  if (input.type.inferred) Object.assign(input.type, { optional: true, nullable: true });
  const name = input.op === "field" && input.blame ? textOf(input.name) : undefined;
  if (input.op !== "field" || name === undefined) return input;
  const target = input.target.op === "read" ? mayBeAbsent(input.target.value) : input.target;
  return { op: "peek", target, name, type: input.type, raw: true, blame: input.blame };
}

export function hasField(scope: Scope, field: Expr, at: Range): Expr {
  if (field.blame) return isGiven(field);
  if (field.op !== "field") return field.op === "invalid" ? field : literal(true);
  const { target } = field;
  const object =
    target.type.kind === "unknown"
      ? read(target, "type", { kind: "object" })
      : expect(scope, target, "object", at);
  const name = textOf(field.name);
  if (name === undefined || field.stored || object.type.written) {
    return call("hasKey", "boolean", object, field.name);
  }
  // An input that came by way of `+`, `?:` or a list has lost its name, but is still an input.
  return givenness({ op: "peek", target: object, name, type: field.type });
}
