import type { Node, NodeOf } from "../../grammar/ast.js";
import type { Kind } from "../../runtime/values/read.js";
import { expect, expectListOf, expectOneOf } from "./coerce.js";
import { checkNode } from "./expression.js";
import type { Expr } from "./ir.js";
import { checkLiteralArgument } from "./literals.js";
import { checkMacro, macroNames } from "./macros.js";
import {
  call,
  carried,
  listLiteral,
  literal,
  originOf,
  withCheckedElements,
  writesNull,
} from "./nodes.js";
import { isMethod, nameOf, signatures, type Parameter, type Signature } from "./operations.js";
import { refuseImpossible } from "./possible-values.js";
import type { Scope } from "./scope.js";
import { listOf, plain, unknownType } from "./types.js";

const byName = Map.groupBy(signatures, nameOf);

export function checkCall(scope: Scope, node: NodeOf<"call">): Expr {
  const name = node.name.text;
  if (macroNames.includes(name)) return checkMacro(scope, node);
  const target =
    name === "quote" && node.target?.kind === "name" && node.target.name === "strings"
      ? null
      : node.target;
  const places = target ? [target, ...node.args] : node.args;
  const [first] = places;
  if (name === "dyn" && !target && first && places.length === 1) {
    const given = checkNode(scope, first);
    // An input's parts would lose their `enum` and `integer` with its type.
    if (given.blame && ["list", "object"].includes(given.type.kind)) return given;
    const value = carried(given);
    return { ...call("dyn", unknownType(), value), ...originOf(value) };
  }
  const known = byName.get(name);
  if (!known)
    return scope.fail("unknown_function", node.name, name, [...byName.keys(), ...macroNames]);

  if ((name === "min" || name === "max") && !target && places.length > 1) {
    const numbers = places.map((place) => expect(scope, checkNode(scope, place), "number", place));
    return call(name, "number", listLiteral(numbers));
  }
  const fitting = known.filter(
    (one) => isMethod(one) === (target !== null) && takes(one, places.length),
  );
  const args = places.map((place, i) =>
    checkNode(scope, place, hintFor(fitting[0]?.parameters[i])),
  );
  const signature =
    fitting.find(({ parameters }) => parameters[0] === args[0]?.type.kind) ?? fitting[0];
  if (!signature)
    return scope.fail(
      "wrong_call",
      node.name,
      name,
      known.map(({ form }) => form),
    );
  return apply(scope, signature, args, places);
}

function hintFor(parameter: Parameter | undefined): Kind | undefined {
  if (typeof parameter !== "object") return parameter;
  return "listOf" in parameter ? "list" : undefined;
}

function takes({ parameters, optional = 0 }: Signature, count: number): boolean {
  return count <= parameters.length && count >= parameters.length - optional;
}

function apply(
  scope: Scope,
  signature: Signature,
  given: readonly Expr[],
  places: readonly Node[],
): Expr {
  const { parameters, operation, result, constant } = signature;
  const args = places.map((place, i) =>
    pass(scope, given[i] as Expr, parameters[i] as Parameter, place),
  );
  checkLiteralArgument(scope, operation, args, places);
  if (["startsWith", "endsWith", "contains"].includes(operation))
    refuseImpossible(scope, args[0] as Expr, args[1] as Expr, false);
  if (constant !== undefined) args.splice(1, 0, literal(constant));
  if (operation === "size" && given[0]?.stored && given[0].type.kind === "unknown") {
    return call(operation, "number", call("jsonIfAny", unknownType(), ...args));
  }
  if (operation === "format") {
    const [template, values] = args as [Expr, Expr];
    const nulls = writesNull(values) ? [literal(true)] : [];
    return call(operation, "string", template, withCheckedElements(values), ...nulls);
  }
  if (operation === "unique") {
    const list = withCheckedElements(args[0] as Expr);
    return { ...call(operation, list.type, list), ...originOf(list) };
  }
  return call(
    operation,
    typeof result === "string" ? result : listOf(plain(result.listOf)),
    ...args,
  );
}

function pass(scope: Scope, arg: Expr, parameter: Parameter, at: Node): Expr {
  if (typeof parameter === "string") return expect(scope, arg, parameter, at);
  return "listOf" in parameter
    ? expectListOf(scope, arg, parameter.listOf, at)
    : expectOneOf(scope, arg, parameter, at);
}
