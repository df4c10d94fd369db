import type { Node, NodeOf, Range } from "../../grammar/ast.js";
import { argument, argumentNames, contextValue, isArgument } from "./access.js";
import type { Expr } from "./ir.js";
import type { Scope } from "./scope.js";
import { plain } from "./types.js";

/** Each reserved name, with what to say where it has no meaning. */
export const reserved: ReadonlyMap<string, string> = new Map([
  ["args", "Name an argument, as in `args.amount`."],
  ["ctx", "Name a context key, as in `ctx.user_id`."],
  ["now", "It exists in expressions only."],
  ["value", "It exists in the rules of an argument."],
  ["index", "It exists in the rules of an argument whose key has `[]`."],
  ["row", "It exists in an `expr` under `match`."],
  ["rows", "It exists in an `expr` under `match`."],
]);

export function checkName(scope: Scope, node: NodeOf<"name">): Expr {
  const { name } = node;
  const local = scope.names.get(name);
  if (local) {
    scope.reads.names.add(local);
    return local;
  }
  if (name === "now") return { op: "now", type: plain("timestamp") };
  if (isArgument(scope, name) && name !== "args" && name !== "ctx")
    return argument(scope, name, node);
  const help = reserved.get(name);
  if (help) return scope.fail("name_unavailable", node, name, help);
  const { lets, spec } = scope.tool;
  if (lets.has(name)) return lets.read(scope, name, node);
  const known = [
    ...argumentNames(scope),
    ...lets.names(),
    ...scope.names.keys(),
    "args",
    "ctx",
    "now",
  ];
  return scope.fail("unknown_name", node, name, spec.name.value, known);
}

/** `args.name` or `ctx.name`. Undefined for a field of anything else. */
export function checkInput(scope: Scope, target: Node, name: string, at: Range): Expr | undefined {
  if (target.kind !== "name") return undefined;
  if (target.name === "args") return argument(scope, name, at);
  return target.name === "ctx" ? contextValue(scope, name, at) : undefined;
}
