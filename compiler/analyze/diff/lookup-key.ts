import { placeholderName, tokenize } from "../../../grammar/sql/tokens.js";
import { PATH_PLACEHOLDER } from "../../../runtime/fill-path.js";
import type { Lookup } from "../../../runtime/source.js";
import type { RuleSetIr } from "../../check/ir.js";

/** Settings that change when a Source answers, but not what. */
const PATIENCE = /timeout|^max_connections$/;

/** Dialects disagree on where such a quote or comment ends, and so on which spaces matter. */
const DIALECTAL = /[\\#$[]|--|\/\*/;

/** A lookup belongs to one rule set, and is asked about for every call that is tried or replayed. */
const keys = new WeakMap<Lookup, string>();

/** The same text for lookups that get the same answer for the same values, and for no others. */
export function lookupKey(lookup: Lookup, ir: RuleSetIr): string {
  return keys.getOrInsertComputed(lookup, () => keyOf(lookup, ir));
}

function keyOf(
  { source, query, path, params, select, notFound, exact }: Lookup,
  { sources }: RuleSetIr,
): string {
  const settings = Object.entries(sources.get(source)?.settings ?? {})
    .filter(([name]) => !PATIENCE.test(name))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const asked =
    query === undefined
      ? (path?.replace(PATH_PLACEHOLDER, (_, name: string) => `{${params.indexOf(name)}}`) ??
        params)
      : shapeOf(query, params);
  return JSON.stringify([source, settings, !query, asked, select, notFound, exact ?? true]);
}

/** The query without its layout, and without the names of its placeholders. */
function shapeOf(query: string, params: readonly string[]): unknown {
  const tokens = tokenize(query, "any");
  const isPlain = !tokens.some(({ kind, text }) => kind !== "placeholder" && DIALECTAL.test(text));
  return tokens.map((token, i) => {
    if (token.kind === "placeholder") {
      const name = placeholderName(token);
      return params.includes(name) ? params.indexOf(name) : token.text;
    }
    // A line break between two literals joins them.
    const partsLiterals = tokens[i - 1]?.kind === "string" && tokens[i + 1]?.kind === "string";
    return token.kind === "space" && isPlain && !partsLiterals ? " " : token.text;
  });
}
