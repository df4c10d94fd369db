import type { Range } from "../../grammar/ast.js";
import { findKeys } from "../../grammar/sql/keys.js";
import { findPlaceholders } from "../../grammar/sql/placeholders.js";
import { findProblems } from "../../grammar/sql/problems.js";
import { tokenize, type Dialect } from "../../grammar/sql/tokens.js";
import { SourceError, type Bound, type Lookup } from "../source.js";
import type { Scalar } from "../values/bind.js";

/** A placeholder. `param` is its position in the lookup's `params`. */
interface Slot {
  readonly param: number;
  /** Set for `IN %(list)s`, where the list brings its own parentheses. */
  readonly bare: boolean;
}

/** A comparison to which the exact-key rule applies. */
interface Key {
  readonly column: string;
  readonly params: readonly number[];
  readonly parts: readonly (string | Slot)[];
}

export interface KeyWriter {
  readonly column: string;
  /** The values that the column is compared with. */
  readonly values: readonly Scalar[];
  /** Writes the comparison as the author did, binding its values once more. */
  readonly asWritten: () => string;
}

/** How a dialect spells values and keys. Both are called in the order of the text. */
export interface SqlWriter {
  bind(value: Scalar): string;
  key?(key: KeyWriter): string;
}

/** A query, lexed as its Source's dialect. The compiler may not have known which that is. */
export class SqlTemplate {
  readonly hasKeys: boolean;
  readonly #parts: readonly (string | Slot | Key)[];

  constructor({ query, params, exact }: Lookup, dialect: Dialect) {
    if (query === undefined) throw refusal("a check on a SQL Source needs a `query`");
    const tokens = tokenize(query, dialect);
    const [problem] = findProblems(tokens, dialect);
    if (problem)
      throw refusal(`the query is not one reading statement in this database (${problem.kind})`);
    const placeholders = findPlaceholders(tokens);
    const names = new Set(placeholders.map(({ name }) => name));
    if (names.size !== params.length || !params.every((name) => names.has(name))) {
      throw refusal("a placeholder is inside quotes or a comment in this database");
    }

    const last = tokens.findLast(
      ({ kind, text }) => kind !== "space" && kind !== "comment" && text !== ";",
    );
    const slots = placeholders.map(({ name, position, start, end }) => ({
      start,
      end,
      part: { param: params.indexOf(name), bare: position === "in" },
    }));
    const keys = (exact === false ? [] : findKeys(query, tokens)).map((key) => ({
      ...key,
      part: {
        column: key.column,
        params: key.names.map((name) => params.indexOf(name)),
        parts: split(query, key, slots),
      },
    }));
    this.hasKeys = keys.length > 0;
    const all = [...keys, ...slots].sort((a, b) => a.start - b.start || b.end - a.end);
    this.#parts = split<Slot | Key>(query, { start: 0, end: last?.end ?? 0 }, all);
  }

  /** The statement, without a closing `;` or comment. */
  write(values: readonly Bound[], writer: SqlWriter): string {
    const writePart = (part: string | Slot | Key): string => {
      if (typeof part === "string") return part;
      if ("param" in part) {
        const marks = [values[part.param] as Bound].flat().map((value) => writer.bind(value));
        return part.bare ? `(${marks.join(", ")})` : marks.join(", ");
      }
      const asWritten = (): string => part.parts.map(writePart).join("");
      const compared = part.params.flatMap((param) => values[param] as Bound);
      return writer.key?.({ column: part.column, values: compared, asWritten }) ?? asWritten();
    };
    return this.#parts.map(writePart).join("");
  }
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

function refusal(message: string): SourceError {
  return new SourceError(message, { permanent: true });
}

/** Lexes each lookup once. */
export function templatesFor(dialect: Dialect): (lookup: Lookup) => SqlTemplate {
  const templates = new WeakMap<Lookup, SqlTemplate>();
  return (lookup) => {
    const template = templates.get(lookup) ?? new SqlTemplate(lookup, dialect);
    templates.set(lookup, template);
    return template;
  };
}
