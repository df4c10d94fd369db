// Paths outside expressions: in placeholders, and in a match's `arg` and `ctx`.
import type { Range } from "../../grammar/ast.js";
import { parsePath, pathText, type Path, type Step } from "../../grammar/path.js";
import { argument, contextValue, fieldOf, isArgument, itemOf } from "./access.js";
import { expect } from "./coerce.js";
import type { Expr } from "./ir.js";
import { reserved } from "./names.js";
import { checked, elementVariable, literal, mapped, numberLiteral } from "./nodes.js";
import type { Scope } from "./scope.js";

export const PATH_FORMS = "Write a name, then `.field` or `[]` steps.";

/** A name with a dot in it is no path where the schema has exactly that name. */
export function argumentPath(
  fields: ReadonlyMap<string, unknown> | undefined,
  text: string,
): Path | undefined {
  return fields?.has(text) ? [{ kind: "field", name: text }] : parsePath(text);
}

/**
 * `list[]` stands for the current element inside a rule on that list. Elsewhere, or when a list is
 * wanted, it stands for all of them.
 */
export function resolvePlaceholder(
  scope: Scope,
  text: string,
  wantsList: boolean,
  at: Range,
): Expr {
  const path = argumentPath(scope.tool.args.fields, text);
  if (!path) return scope.fail("invalid_path", at, text, PATH_FORMS);
  const [{ name }, second, ...others] = path;
  const steps = path.slice(1);
  const local = scope.names.get(name);
  if (local) return walk(scope, local, [], steps, wantsList, at);
  if ((name === "args" || name === "ctx") && second?.kind === "field") {
    return resolveInput(scope, name, [second, ...others], wantsList, at);
  }
  if (isArgument(scope, name)) {
    if (scope.tool.previewOnly.has(name)) return scope.fail("ambiguous_placeholder", at, name);
    scope.tool.bareArguments.push({ name, span: scope.span(at) });
    return resolveInput(scope, "args", path, wantsList, at);
  }
  const help = scope.tool.lets.has(name)
    ? "A placeholder takes an argument or a context value."
    : reserved.get(name);
  return help
    ? scope.fail("name_unavailable", at, name, help)
    : resolveInput(scope, "ctx", path, wantsList, at);
}

export function resolveInput(
  scope: Scope,
  root: "args" | "ctx",
  path: Path,
  wantsList: boolean,
  at: Range,
): Expr {
  const [first, ...steps] = path;
  if (root === "ctx")
    return walk(scope, contextValue(scope, first.name, at), [], steps, wantsList, at);
  return walk(scope, argument(scope, first.name, at), [first], steps, wantsList, at);
}

/** `behind` is the path so far, where it starts at an argument. */
function walk(
  scope: Scope,
  from: Expr,
  behind: readonly Step[],
  steps: readonly Step[],
  wantsList: boolean,
  at: Range,
): Expr {
  const [step, ...ahead] = steps;
  if (step === undefined || from.op === "invalid") return from;
  const walked = behind.length > 0 ? [...behind, step] : [];
  const next = (expr: Expr, list = wantsList): Expr => walk(scope, expr, walked, ahead, list, at);
  if (step.kind === "field") return next(fieldOf(scope, from, literal(step.name), at, at));
  if (step.kind === "at") {
    const index = step.index === "index" ? scope.names.get("index") : numberLiteral(step.index);
    return index
      ? next(itemOf(scope, from, index, at, at))
      : scope.fail("name_unavailable", at, "index", reserved.get("index") ?? "");
  }
  const current = scope.names.get(pathText(walked));
  const innermost = !ahead.some(({ kind }) => kind === "each");
  if (current && !(wantsList && innermost)) return next(current);
  if (!wantsList || !innermost) {
    const written = scope.text.value.slice(at.start, at.end);
    return scope.fail(
      "invalid_path",
      at,
      written,
      "It names many values. Use it after `IN`, or in a rule on that list.",
    );
  }
  const list = expect(scope, from, "list", at);
  if (ahead.length === 0) return list;
  const element = elementVariable("element", list);
  return { ...mapped(list, element.variable, checked(next(element, false))), blame: list.blame };
}
