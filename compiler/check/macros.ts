import type { Node, NodeOf } from "../../grammar/ast.js";
import { hasField } from "./access.js";
import { expectContainer } from "./coerce.js";
import { checkAs, checkNode } from "./expression.js";
import type { Expr, ExprOf, Macro } from "./ir.js";
import {
  call,
  checked,
  elementOrigin,
  elementVariable,
  mapped,
  originOf,
  variable,
} from "./nodes.js";
import type { Scope } from "./scope.js";
import { anyFieldOf, elementOf, listOf, plain, unknownType } from "./types.js";

const tests = ["x, condition", "i, x, condition"];

const macros: ReadonlyMap<string, readonly [Macro, forms: readonly string[]]> = new Map([
  ["all", ["all", tests]],
  ["exists", ["exists", tests]],
  ["exists_one", ["existsOne", tests]],
  ["existsOne", ["existsOne", tests]],
  ["count", ["count", tests]],
  ["find", ["find", ["x, condition"]]],
  ["filter", ["filter", ["x, condition"]]],
  ["map", ["map", ["x, result", "x, condition, result"]]],
]);

export const macroNames = ["has", ...macros.keys()];

export function checkMacro(scope: Scope, node: NodeOf<"call">): Expr {
  const name = node.name.text;
  const known = macros.get(name);
  if (!known) return checkHas(scope, node);
  const [macro, forms] = known;
  const bodies = node.args.slice(macro === "map" ? 1 : -1);
  const declared = node.args.slice(0, node.args.length - bodies.length);
  const names = declared.flatMap((one) => (one.kind === "name" ? one.name : []));
  const [body, result] = bodies;
  const fits = forms.some((form) => form.split(",").length === node.args.length);
  if (!node.target || !body || !fits || new Set(names).size < declared.length) {
    return scope.fail(
      "wrong_call",
      node.name,
      name,
      forms.map((form) => `list.${name}(${form})`),
    );
  }
  const taken = names.find((one) => one === "args" || one === "ctx");
  if (taken)
    return scope.fail("name_taken", declared[names.indexOf(taken)] ?? node, taken, "reserved");

  const container = expectContainer(scope, checkNode(scope, node.target, "list"), node.target);
  const [first = "", second] = names;
  if (second !== undefined) return overPairs(scope, macro, container, [first, second], body);
  const range = members(container);
  if (macro !== "map") return overList(scope, macro, range, first, body);
  const kept = result ? overList(scope, "filter", range, first, body) : range;
  const element = elementVariable(first, kept);
  return mapped(
    kept,
    element.variable,
    checked(checkNode(scope.with([[first, element]]), result ?? body)),
  );
}

function members(container: Expr): Expr {
  const { kind } = container.type;
  if (kind === "list") return container;
  if (kind === "object") return call("members", listOf(plain("string")), container);
  return { ...call("members", "list", container), ...originOf(container) };
}

function overList(scope: Scope, macro: Macro, range: Expr, name: string, test: Node): Expr {
  const element = elementVariable(name, range);
  const body = checkAs(scope.with([[name, element]]), test, "boolean");
  const node = testing(macro, range, element, body);
  if (macro === "filter") return { ...node, type: range.type, ...originOf(range) };
  return macro === "find"
    ? { ...node, type: elementOf(range.type), raw: true, ...elementOrigin(range) }
    : node;
}

function overPairs(
  scope: Scope,
  macro: Macro,
  container: Expr,
  names: [string, string],
  test: Node,
): Expr {
  const { kind } = container.type;
  const pairs = kind !== "list";
  const keyType = kind === "unknown" ? unknownType() : plain(pairs ? "string" : "number");
  const key = variable(names[0], keyType, { raw: pairs });
  const element = {
    ...elementVariable(names[1], container),
    ...(kind === "object" && { type: anyFieldOf(container.type) }),
  };
  const body = checkAs(
    scope.with([
      [names[0], key],
      [names[1], element],
    ]),
    test,
    "boolean",
  );
  const range = pairs ? call("pairs", "list", container) : container;
  return { ...testing(macro, range, element, body), key: key.variable, pairs };
}

export function testing(
  macro: ExprOf<"macro">["macro"],
  range: Expr,
  element: ExprOf<"variable">,
  body: Expr,
): ExprOf<"macro"> {
  const type = plain(macro === "count" ? "number" : "boolean");
  return {
    op: "macro",
    macro,
    range,
    element: element.variable,
    key: undefined,
    pairs: false,
    body,
    type,
  };
}

function checkHas(scope: Scope, node: NodeOf<"call">): Expr {
  const [field] = node.args;
  const named =
    field?.kind === "field" || (field?.kind === "index" && field.index.kind === "literal");
  if (node.target || node.args.length !== 1 || !named) {
    return scope.fail("wrong_call", node.name, "has", ["has(args.name)", "has(object.field)"]);
  }
  return hasField(scope, checkNode(scope, field), field);
}
