// YAML as the rest of the compiler sees it: aliases and merges resolved, positions kept.
import type { Range } from "../../grammar/ast.js";

/** A string from the rule file. */
export interface Text extends Range {
  readonly kind: "text";
  readonly value: string;
  /** True where YAML may have joined several lines into one. */
  readonly folded: boolean;
  /** Maps a range of `value` to its place in the file. */
  locate(range: Range): Range;
}

/** A number, a boolean or null. A number keeps its spelling. `blank` is a key with no value. */
export interface Atom extends Range {
  readonly kind: "number" | "boolean" | "null" | "blank";
  readonly value: string;
}

export interface Sequence extends Range {
  readonly kind: "list";
  readonly items: readonly Tree[];
}

export interface Pair {
  readonly key: Text;
  readonly value: Tree;
}

export interface Mapping extends Range {
  readonly kind: "map";
  readonly pairs: ReadonlyMap<string, Pair>;
}

/** Stands for a value that has been reported, so that nothing reports it again. */
export interface Broken extends Range {
  readonly kind: "broken";
}

export type Tree = Text | Atom | Sequence | Mapping | Broken;

// The readers below pass over a value of the wrong kind: the schema check has reported it.

export function valueAt(tree: Tree | undefined, key: string): Tree | undefined {
  return tree?.kind === "map" ? tree.pairs.get(key)?.value : undefined;
}

export function textAt(tree: Tree | undefined, key: string): Text | undefined {
  const value = valueAt(tree, key);
  return value?.kind === "text" ? value : undefined;
}

export function flagAt(tree: Tree | undefined, key: string): boolean | undefined {
  const value = valueAt(tree, key);
  return value?.kind === "boolean" ? value.value === "true" : undefined;
}

export function numberAt(tree: Tree | undefined, key: string): number | undefined {
  const value = valueAt(tree, key);
  return value?.kind === "number" ? Number(value.value) : undefined;
}

export function choiceAt<const Choice extends string>(
  tree: Tree | undefined,
  key: string,
  choices: readonly Choice[],
): Choice | undefined {
  return choices.find((choice) => choice === textAt(tree, key)?.value);
}

export function itemsOf(tree: Tree | undefined): readonly Tree[] {
  return tree?.kind === "list" ? tree.items : [];
}

export function pairsOf(tree: Tree | undefined): Pair[] {
  return tree?.kind === "map" ? [...tree.pairs.values()] : [];
}

/** At any depth. */
export function pairsWithin(tree: Tree | undefined): Pair[] {
  if (tree?.kind === "list") return tree.items.flatMap(pairsWithin);
  return pairsOf(tree).flatMap((pair) => [pair, ...pairsWithin(pair.value)]);
}

/** An atom as the text that it spells, such as the policy `false`. */
export function asText({ value, start, end }: Atom): Text {
  return { kind: "text", value, folded: false, start, end, locate: () => ({ start, end }) };
}

/** Plain data. Maps have no prototype, so that any key is only a key. */
export function toData(tree: Tree, toNumber: (text: string) => unknown = Number): unknown {
  switch (tree.kind) {
    case "text":
      return tree.value;
    case "number":
      return toNumber(tree.value);
    case "boolean":
      return tree.value === "true";
    case "list":
      return tree.items.map((item) => toData(item, toNumber));
    case "map": {
      const data = Object.create(null) as Record<string, unknown>;
      for (const [key, { value }] of tree.pairs) data[key] = toData(value, toNumber);
      return data;
    }
    default:
      return null;
  }
}

/** The value on one line, for quoting a rule in generated code. */
export function toFlow(tree: Tree): string {
  switch (tree.kind) {
    case "text":
      return /^[\w.-]+$/.test(tree.value) && !/^(?:-?[\d.]+|true|false|null)$/i.test(tree.value)
        ? tree.value
        : JSON.stringify(tree.value);
    case "list":
      return `[${tree.items.map(toFlow).join(", ")}]`;
    case "map":
      return `{ ${pairsOf(tree)
        .map(({ key, value }) => `${key.value}: ${toFlow(value)}`)
        .join(", ")} }`;
    default:
      return "value" in tree ? tree.value : "";
  }
}
