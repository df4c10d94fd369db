import type { Diagnostics } from "../diagnostics/diagnostics.js";
import { asText, type Mapping, type Text, type Tree } from "./tree.js";

/** What the functions that turn YAML into a spec share. */
export interface Reader {
  readonly diagnostics: Diagnostics;
  /** Maps that the schema check has reported. What they lack may only be misspelt. */
  readonly flawed: ReadonlySet<Tree>;
  readonly namedChecks: Tree | undefined;
}

/** YAML reads the expressions `false` and `200` as a boolean and a number. */
export function readExpression(tree: Tree | undefined): Text | undefined {
  if (tree?.kind === "boolean" || tree?.kind === "number") return asText(tree);
  return tree?.kind === "text" ? tree : undefined;
}

/** Reports each of `keys` that the map has. */
export function forbid(
  reader: Reader,
  map: Mapping,
  keys: readonly string[],
  other: string,
  help?: string,
): void {
  for (const key of keys) {
    const pair = map.pairs.get(key);
    if (pair) reader.diagnostics.report("conflicting_keys", pair.key, key, other, help);
  }
}
