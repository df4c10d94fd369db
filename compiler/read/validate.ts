import type { ErrorObject } from "ajv";
import type { Range } from "../../grammar/ast.js";
import type { Diagnostics } from "../diagnostics/diagnostics.js";
import { chooseFrom, either, nearest, quoted } from "../diagnostics/entry.js";
import { meant, whereItBelongs } from "../diagnostics/shape-hints.js";
import type { FileFormat } from "./file-format.js";
import { itemsOf, pairsOf, toData, valueAt, type Pair, type Tree } from "./tree.js";

interface Place {
  readonly tree: Tree;
  readonly name: string;
  /** The key that leads here. Maps and lists are long, so they are reported there. */
  readonly label: Range;
}

export const COMMA_ENDS_VALUE =
  "Inside `{ }`, a comma ends the value. Put text with commas in quotes.";

const typeWords: Readonly<Record<string, string>> = {
  string: "text",
  number: "a number",
  integer: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a map",
};

/** Reports where the file departs from the schema, and returns the maps that hold such a place. */
export function validate(
  root: Tree,
  format: FileFormat,
  diagnostics: Diagnostics,
): ReadonlySet<Tree> {
  const validator = format.validator as { (data: unknown): boolean; errors: ErrorObject[] };
  const flawed = new Set<Tree>();
  if (validator(toData(root))) return flawed;
  for (const error of validator.errors) {
    if (error.keyword === "if") continue;
    const [place, parent] = placeOf(root, format.name, error.instancePath);
    flawed.add(place.tree.kind === "map" ? place.tree : parent);
    if (place.tree.kind !== "broken") report(error, place, format, diagnostics);
  }
  return flawed;
}

function placeOf(root: Tree, rootName: string, pointer: string): [Place, parent: Tree] {
  let place: Place = { tree: root, name: rootName, label: { start: 0, end: 0 } };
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

function report(
  error: ErrorObject,
  { tree, name, label }: Place,
  format: FileFormat,
  diagnostics: Diagnostics,
): void {
  const params = error.params as Record<string, string>;
  const known = Object.keys((error.parentSchema?.["properties"] ?? {}) as object);
  if (error.keyword === "additionalProperties") {
    const key = params["additionalProperty"] ?? "";
    const pair = tree.kind === "map" ? tree.pairs.get(key) : undefined;
    // A check directly under `ground` is one slip, which `missing_key` explains.
    const lacksChecks =
      error.instancePath.endsWith("/ground") &&
      known.join() === "checks" &&
      !valueAt(tree, "checks");
    if (!pair || (lacksChecks && nearest(key, known) === undefined)) return;
    diagnostics.report("unknown_key", pair.key, key, keyHelp(pair, known));
  } else if (error.keyword === "required") {
    const key = params["missingProperty"] ?? "";
    const misspelt = pairsOf(tree).some(
      (pair) => !known.includes(pair.key.value) && nearest(pair.key.value, known) === key,
    );
    if (!misspelt) diagnostics.report("missing_key", label, key);
  } else if (error.instancePath === "") {
    diagnostics.report("missing_key", label, format.mainKey);
  } else if (tree.kind === "blank") {
    reportBlank(diagnostics, label, name);
  } else {
    const at = tree.kind === "map" || tree.kind === "list" ? label : tree;
    diagnostics.report("invalid_value", at, name, ...expectation(error, tree, format));
  }
}

function keyHelp({ key, value }: Pair, known: readonly string[]): string | undefined {
  const hint = whereItBelongs(key.value, known) ?? meant(key.value, known);
  if (hint !== undefined) return hint;
  const holds = (...keys: string[]): boolean => keys.some((one) => valueAt(value, one));
  if (value.kind === "blank" && key.value.includes(" ")) return COMMA_ENDS_VALUE;
  if (known.includes("tools") && holds("kind", "args", "write"))
    return "If this is a tool, put it under `tools`. If it only holds anchors, start its name with `x-`.";
  if (known.includes("args") && holds("policy", "ground", "type"))
    return "If this is an argument, put it under `args`.";
  if (known.includes("by_value") && value.kind !== "text")
    return "If this is the value that is looked up, put it under `by_value`.";
  if (known.includes("column") && value.kind !== "blank")
    return `If this is a column, write ${quoted(`{ column: ${key.value}, value: … }`)}.`;
  return chooseFrom(known);
}

/** Reports a key without a value. In `value: #123` the author did write one. */
export function reportBlank(diagnostics: Diagnostics, key: Range, name: string): void {
  const help = isCutAfter(diagnostics, key)
    ? "YAML reads this `#` as a comment. Put the value in quotes."
    : undefined;
  diagnostics.report("empty_value", key, name, help);
}

/** Whether YAML took the key's whole value for a comment. */
export function isCutAfter({ file }: Diagnostics, key: Range): boolean {
  return /^\s*:\s+(?:&\S+\s+)?#\S/.test(file.text.slice(key.end, file.lineAt(key.end).end));
}

function expectation(
  { keyword, schema, instancePath }: ErrorObject,
  tree: Tree,
  { shapeAt }: FileFormat,
): [string, (string | undefined)?] {
  const choices = [schema].flat().map(String);
  switch (keyword) {
    case "enum":
      return [
        either(choices.map(quoted)),
        (tree.kind === "text" ? meant(tree.value, choices) : undefined) ?? shapeAt(instancePath),
      ];
    case "type":
      if (choices.includes("string") && choices.includes("boolean"))
        return [
          "an expression",
          "Write one such as `amount <= 200`. If it starts with `[` or `{`, put it in quotes.",
        ];
      return [
        either(choices.map((type) => typeWords[type] ?? type)),
        choices.includes("string") ? "If this is text, put it in quotes." : shapeAt(instancePath),
      ];
    case "minimum":
      return [`at least ${String(schema)}`];
    case "maximum":
      return [`at most ${String(schema)}`];
    default:
      return ["non-empty"];
  }
}
