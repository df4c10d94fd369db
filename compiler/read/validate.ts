import type { ErrorObject } from "ajv";
import type { Range } from "../../grammar/ast.js";
import type { Diagnostics } from "../diagnostics/diagnostics.js";
import { nearest, quoted, suggest } from "../diagnostics/entry.js";
import validateRules from "./rules-validator.generated.js";
import { itemsOf, pairsOf, toData, type Tree } from "./tree.js";

interface Place {
  readonly tree: Tree;
  readonly name: string;
  /** The key that leads here. Maps and lists are long, so they are reported there. */
  readonly label: Range;
}

const typeWords: Readonly<Record<string, string>> = {
  string: "text",
  number: "a number",
  integer: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a map",
};

/** Reports where the file departs from the schema, and returns the maps that hold such a place. */
export function validate(root: Tree, diagnostics: Diagnostics): ReadonlySet<Tree> {
  const validator = validateRules as unknown as { (data: unknown): boolean; errors: ErrorObject[] };
  const flawed = new Set<Tree>();
  if (validator(toData(root))) return flawed;
  for (const error of validator.errors) {
    if (error.keyword === "if") continue;
    const [place, parent] = placeOf(root, error.instancePath);
    flawed.add(place.tree.kind === "map" ? place.tree : parent);
    if (place.tree.kind !== "broken") report(error, place, diagnostics);
  }
  return flawed;
}

function placeOf(root: Tree, pointer: string): [Place, parent: Tree] {
  let place: Place = { tree: root, name: "The rule file", label: { start: 0, end: 0 } };
  let parent = root;
  for (const escaped of pointer.split("/").slice(1)) {
    const step = escaped.replaceAll("~1", "/").replaceAll("~0", "~");
    parent = place.tree;
    const pair = parent.kind === "map" ? parent.pairs.get(step) : undefined;
    const tree = pair?.value ?? itemsOf(parent)[Number(step)] ?? parent;
    place = { tree, name: pair ? step : `${place.name}[${step}]`, label: pair?.key ?? tree };
  }
  return [place, parent];
}

function report(error: ErrorObject, { tree, name, label }: Place, diagnostics: Diagnostics): void {
  const params = error.params as Record<string, string>;
  const known = Object.keys((error.parentSchema?.["properties"] ?? {}) as object);
  if (error.keyword === "additionalProperties") {
    const key = params["additionalProperty"] ?? "";
    const at = tree.kind === "map" ? tree.pairs.get(key)?.key : undefined;
    diagnostics.report("unknown_key", at ?? label, key, known);
  } else if (error.keyword === "required") {
    const key = params["missingProperty"] ?? "";
    const misspelt = pairsOf(tree).some(
      (pair) => !known.includes(pair.key.value) && nearest(pair.key.value, known) === key,
    );
    if (!misspelt) diagnostics.report("missing_key", label, key);
  } else if (error.instancePath === "") {
    diagnostics.report("missing_key", label, "tools");
  } else if (tree.kind === "blank") {
    diagnostics.report("empty_value", label, name);
  } else {
    const at = tree.kind === "map" || tree.kind === "list" ? label : tree;
    diagnostics.report("invalid_value", at, name, ...expectation(error, tree));
  }
}

function expectation(
  { keyword, schema }: ErrorObject,
  tree: Tree,
): [string, (string | undefined)?] {
  const choices = [schema].flat().map(String);
  switch (keyword) {
    case "enum":
      return [
        `one of ${choices.map(quoted).join(", ")}`,
        tree.kind === "text" && nearest(tree.value, choices)
          ? suggest(tree.value, choices)
          : undefined,
      ];
    case "type":
      return [
        choices.map((type) => typeWords[type]).join(", or "),
        choices.includes("string") ? "If this is text, put it in quotes." : undefined,
      ];
    case "minimum":
      return [`at least ${String(schema)}`];
    case "maximum":
      return [`at most ${String(schema)}`];
    default:
      return ["non-empty"];
  }
}
