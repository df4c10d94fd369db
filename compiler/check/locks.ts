// Which values a call locks: those that its lookups bind, or those that `lock` names.
import { parsePath, type Step } from "../../grammar/path.js";
import type { Text } from "../read/tree.js";
import { contextValue } from "./access.js";
import type { Expr, InputPath, LockIr, Request, RuleIr, Variable } from "./ir.js";
import { requestsOf } from "./lookup.js";
import { textOf } from "./nodes.js";
import { PATH_FORMS } from "./paths.js";
import { withoutArgs } from "./preview.js";
import { Scope, whole } from "./scope.js";
import { keyPath, reachPath } from "./subject.js";
import type { ToolScope } from "./tool-scope.js";
import { elementOf } from "./types.js";

type Loops = ReadonlyMap<Variable, InputPath | undefined>;

export function checkLocks(tool: ToolScope, rules: readonly RuleIr[]): LockIr[] {
  const locks = tool.spec.lock
    ? tool.spec.lock.flatMap((text) => namedLock(tool, text))
    : rules.flatMap(locksOfRule);
  return [...new Map(locks.map((lock) => [JSON.stringify(lock), lock])).values()];
}

function namedLock(tool: ToolScope, text: Text): LockIr[] {
  const [scope, at] = [new Scope(tool, text, new Map()), whole(text)];
  if (!text.value.startsWith("ctx.")) {
    const name = withoutArgs(text.value);
    const { type } = reachPath(scope, name, at).names.get("value") as Expr;
    const kind = type.kind === "list" ? elementOf(type).kind : type.kind;
    if (kind === "object" || kind === "boolean")
      scope.fail("invalid_path", at, name, "Name text or a number that identifies a record.");
    const steps = keyPath(tool.args.fields, name);
    return steps ? [{ choices: [[{ root: "args", steps }]], required: false, named: true }] : [];
  }
  const steps = parsePath(text.value.slice("ctx.".length));
  if (steps && steps.every(({ kind }) => kind !== "at")) {
    contextValue(scope, steps[0].name, at);
    return [{ choices: [[{ root: "ctx", steps }]], required: true, named: true }];
  }
  scope.fail("invalid_path", at, text.value, PATH_FORMS);
  return [];
}

function locksOfRule(rule: RuleIr): LockIr[] {
  const loops = new Map<Variable, InputPath | undefined>();
  for (const step of rule.reach)
    if (step.kind === "each")
      loops.set(step.element, further(pathOf(step.list, loops), { kind: "each" }));
  return requestsOf(rule).flatMap((request) => locksOf(request, loops));
}

function locksOf({ lookup, values, roles }: Request, loops: Loops): LockIr[] {
  const [keys = [], unsure = []] = ["key", "unsure"].map((role) => {
    const paths = values.flatMap((value, i) => {
      const { options, kind } = value.type.kind === "list" ? elementOf(value.type) : value.type;
      return roles[i] !== role || options || kind === "boolean" ? [] : (pathOf(value, loops) ?? []);
    });
    return (["args", "ctx"] as const)
      .map((root) => paths.filter((path) => path.root === root))
      .filter(({ length }) => length > 0);
  });
  // A lookup that names no record reads the same one for every call, however it is laid out.
  const shared = `${lookup.source} ${lookup.query ?? lookup.path ?? ""}`.replace(/\s+/g, " ");
  return [
    { choices: keys, required: false, ...(keys.length === 0 && { shared }) },
    // What may be a key is locked too, but never in place of another.
    ...unsure.map((paths) => ({ choices: [paths], required: false })),
  ];
}

/** Where in the call a bound value comes from. For one element of a list, it is all of them. */
function pathOf(expr: Expr, loops: Loops): InputPath | undefined {
  switch (expr.op) {
    case "input":
      return { root: expr.root, steps: [{ kind: "field", name: expr.name }] };
    case "read":
      return pathOf(expr.value, loops);
    case "variable":
      return loops.get(expr.variable);
    case "field":
      return further(pathOf(expr.target, loops), { kind: "field", name: textOf(expr.name) ?? "" });
    case "item":
      return further(pathOf(expr.target, loops), { kind: "each" });
    case "macro":
      return pathOf(
        expr.body,
        new Map([...loops, [expr.element, further(pathOf(expr.range, loops), { kind: "each" })]]),
      );
    default:
      return undefined;
  }
}

function further(path: InputPath | undefined, step: Step): InputPath | undefined {
  return path && { root: path.root, steps: [...path.steps, step] };
}
