// From an argument's key to its values: `flights[].date` is a loop and then a field.
import { pathText, type Path, type Step } from "../../grammar/path.js";
import type { SubjectSpec } from "../read/spec.js";
import { argument, fieldOf, isGiven } from "./access.js";
import { expect } from "./coerce.js";
import type { Expr, Reach } from "./ir.js";
import { elementVariable, literal, read, variable } from "./nodes.js";
import { argumentPath } from "./paths.js";
import { invalid, Scope, whole } from "./scope.js";
import type { ToolScope } from "./tool-scope.js";
import { declare, describe, plain } from "./types.js";

export interface Subject {
  readonly reach: readonly Reach[];
  readonly names: Scope["names"];
}

/** The path of a key under `args`, a preview's placeholder or a `report_args` entry. */
export function keyPath(
  fields: ReadonlyMap<string, unknown> | undefined,
  text: string,
): Path | undefined {
  const path = argumentPath(fields, text);
  return path?.some(({ kind }) => kind === "at") ? undefined : path;
}

export function checkSubject(
  tool: ToolScope,
  { key, type, optional }: SubjectSpec,
  optionalKeys: ReadonlySet<string>,
): Subject {
  if (key === undefined) return { reach: [], names: new Map() };
  const scope = new Scope(tool, key, new Map());
  const subject = reachPath(scope, key.value, whole(key), (path, next) => {
    if (optionalKeys.has(identity(path)) || (optional && next?.kind !== "field")) return true;
    // An optional `items[]` speaks for the elements, not for the rules on `items` itself.
    return next?.kind === "each" && optionalKeys.has(identity([...path, next]));
  });
  const value = subject.names.get("value");
  if (!type || !value || value.op === "invalid") return subject;
  // What counts as absent depends on the type, which the way to the value did not know yet.
  if (value.type.kind === "unknown" && optionalKeys.size > 0 && tool.inference.stage !== "done")
    tool.inference.changed = true;
  if (!declare(value.type, type.name)) {
    tool.diagnostics.report(
      "type_contradiction",
      type.at,
      key.value,
      type.name,
      describe(value.type),
    );
  }
  return subject;
}

/** `mayBeAbsent` is asked after each field, with the step that follows it. */
export function reachPath(
  scope: Scope,
  text: string,
  at: ReturnType<typeof whole>,
  mayBeAbsent: (path: readonly Step[], next: Step | undefined) => boolean = () => false,
): Subject {
  const path = keyPath(scope.tool.args.fields, text);
  const reach: Reach[] = [];
  const names = new Map<string, Expr>();
  let value = path
    ? invalid()
    : scope.fail(
        "invalid_path",
        at,
        text,
        "Write an argument's name, then `.field` or `[]` steps.",
      );
  for (const [i, step] of (path ?? []).entries()) {
    const behind = path?.slice(0, i + 1) ?? [];
    if (step.kind === "field") {
      value =
        i === 0
          ? argument(scope, step.name, at)
          : fieldOf(scope, value, literal(step.name), at, at);
      if (mayBeAbsent(behind, path?.[i + 1])) reach.push({ kind: "if", given: isGiven(value) });
    } else {
      const list = expect(scope, value, "list", at);
      const [element, index] = [elementVariable("value", list), variable("index", plain("number"))];
      reach.push({
        kind: "each",
        list: read(value, "elements", list.type),
        element: element.variable,
        index: index.variable,
      });
      names.set(pathText(behind), element).set("index", index);
      value = list.op === "invalid" ? list : element;
    }
  }
  return { reach, names: names.set("value", value) };
}

/** The keys whose absence skips the rules on them and on paths into them. */
export function optionalKeysOf({ spec, args }: ToolScope): Set<string> {
  return new Set(
    spec.subjects.flatMap(({ key, optional }) => {
      const path = key && optional ? keyPath(args.fields, key.value) : undefined;
      return path ? identity(path) : [];
    }),
  );
}

/** Unlike a path's text, it tells an argument named `tags[]` from the elements of `tags`. */
function identity(path: readonly Step[]): string {
  return JSON.stringify(path);
}
