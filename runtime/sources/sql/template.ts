import type { Range } from "../../../grammar/ast.js";
import { findKeys } from "../../../grammar/sql/keys.js";
import { findPlaceholders, type Position } from "../../../grammar/sql/placeholders.js";
import { findProblems } from "../../../grammar/sql/problems.js";
import { tokenize, type Dialect } from "../../../grammar/sql/tokens.js";
import { permanent, type Lookup } from "../../source.js";

/** A placeholder. `param` is its position in the lookup's `params`. */
export interface Slot {
  readonly param: number;
  readonly position: Position;
}

/** A comparison to which the exact-key rule applies. */
export interface Key {
  readonly column: string;
  readonly parts: readonly (string | Slot)[];
}

/** A query in pieces, without a closing `;` or comment. */
export type Template = readonly (string | Slot | Key)[];

/** Lexes the query as its Source's dialect, which the compiler may not have known. */
export function parseTemplate({ query, params, exact }: Lookup, dialect: Dialect): Template {
  if (query === undefined) throw permanent("a check on a SQL Source needs a `query`");
  const tokens = tokenize(query, dialect);
  const [problem] = findProblems(tokens, dialect);
  if (problem)
    throw permanent(`the query is not one reading statement in this database (${problem.kind})`);
  const placeholders = findPlaceholders(tokens);
  const names = new Set(placeholders.map(({ name }) => name));
  if (names.size !== params.length || !params.every((name) => names.has(name))) {
    throw permanent("a placeholder is inside quotes or a comment in this database");
  }

  const slots = placeholders.map(({ name, position, start, end }) => ({
    start,
    end,
    part: { param: params.indexOf(name), position },
  }));
  const keys = (exact === false ? [] : findKeys(query, tokens, dialect)).map((key) => ({
    ...key,
    part: { column: key.column, parts: split(query, key, slots) },
  }));
  const last = tokens.findLast(
    ({ kind, text }) => kind !== "space" && kind !== "comment" && text !== ";",
  );
  const pieces = [...keys, ...slots].sort((a, b) => a.start - b.start || b.end - a.end);
  return split<Slot | Key>(query, { start: 0, end: last?.end ?? 0 }, pieces);
}

/** Cuts a range of the query at the pieces inside it, passing over pieces inside other pieces. */
function split<Part>(
  query: string,
  range: Range,
  pieces: readonly (Range & { part: Part })[],
): (string | Part)[] {
  const parts: (string | Part)[] = [];
  let at = range.start;
  const text = (end: number): string => query.slice(at, end).replaceAll("%%", "%");
  for (const { start, end, part } of pieces) {
    if (start < at || end > range.end) continue;
    parts.push(text(start), part);
    at = end;
  }
  return [...parts, text(range.end)];
}
