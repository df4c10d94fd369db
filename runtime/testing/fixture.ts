// What a fixture is, and which of its answers a lookup gets.
import { MAX_ROWS, permanent, tooManyRows, type Bound, type Lookup, type Row } from "../source.js";
import { scalarText, type Scalar } from "../values/bind.js";
import { own } from "../values/fields.js";
import { isNum } from "../values/number.js";
import { isObject } from "../values/read.js";

/** One row, a list of rows, `[]` or null for no row, or a failure of the Source. */
export type FixtureAnswer = object | readonly object[] | null | "unavailable";

/** They are tried in this order. */
export interface FixtureAnswers {
  /** By the values of several placeholders. Those that an entry leaves out may have any value. */
  readonly by_params?: readonly {
    readonly params: Readonly<Record<string, unknown>>;
    readonly rows: FixtureAnswer;
  }[];
  /** By the placeholder `value`, or the only one. An `IN` list gets the rows of each element. */
  readonly by_value?: Readonly<Record<string, FixtureAnswer>>;
  /** For every other lookup. */
  readonly rows?: FixtureAnswer;
}

type Table = FixtureAnswers | "unavailable";

/** What one Source answers, spelled as in a case file. */
export type Fixture =
  | "unavailable"
  | (FixtureAnswers & {
      /** For the lookups whose query or path contains a text. These go first. */
      readonly by_query?: Readonly<Record<string, Table>>;
    });

export interface Question {
  readonly lookup: Lookup;
  readonly values: readonly Bound[];
  /** The checks that ask, and the value that they are about. Only the rule file tells these. */
  readonly checks?: readonly string[];
  readonly checked?: Scalar | undefined;
}

/** A part of some fixtures, with the keys that lead to it. */
export interface Part<Value> {
  readonly path: readonly string[];
  readonly value: Value;
}

/** The answers that make up the rows, from the first fixture that has each. Undefined if any lacks. */
export function findAnswers(
  fixtures: readonly Fixture[],
  question: Question,
): Part<FixtureAnswer>[] | undefined {
  const tables = fixtures.flatMap((fixture, i) => tablesFor(fixture, String(i), question));
  const found = new Map<string, Part<FixtureAnswer>>();
  for (const keys of keysOf(question)) {
    const [answer] = tables.flatMap((table) => answerIn(table, keys, question) ?? []);
    if (!answer) return undefined;
    // `IN (1, 1)` gives a row once.
    found.set(JSON.stringify(answer.path), answer);
  }
  return [...found.values()];
}

export function rowsOf(answers: readonly Part<FixtureAnswer>[]): Row[] {
  if (answers.some(isFailure)) throw permanent("its fixture says that it is unavailable");
  const rows = answers.flatMap(({ value }) => value ?? []) as Row[];
  if (rows.length > MAX_ROWS) throw tooManyRows();
  return rows;
}

export function isFailure({ value }: Part<FixtureAnswer>): boolean {
  return value === "unavailable";
}

/** Such as `order_id = "ORD-1", ctx.customer_id = 7`. */
export function describeValues({ lookup, values }: Question): string {
  const show = (value: unknown): string =>
    Array.isArray(value)
      ? `[${value.map(show).join(", ")}]`
      : typeof value === "string"
        ? JSON.stringify(value)
        : keyText(value);
  return lookup.params.map((name, i) => `${name} = ${show(values[i])}`).join(", ") || "no values";
}

function tablesFor(
  fixture: Fixture,
  root: string,
  { lookup, checks = [] }: Question,
): Part<Table>[] {
  const whole = { path: [root], value: fixture };
  if (fixture === "unavailable") return [whole];
  const under = (key: string, fits: (name: string) => boolean): Part<Table>[] =>
    Object.entries((own(fixture, key) ?? {}) as Record<string, Table>)
      .filter(([name]) => fits(name))
      .map(([name, value]) => ({ path: [root, key, name], value }));
  const request = oneLine(lookup.query ?? lookup.path ?? "");
  return [
    ...under("by_check", (name) => checks.includes(name)),
    ...under("by_query", (text) => request.includes(oneLine(text))),
    whole,
  ];
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** For each record that the lookup asks about, the keys under which `by_value` may have it. */
function keysOf({ lookup, values, checked }: Question): Scalar[][] {
  const value = values[lookup.params.indexOf("value")];
  const sent = value ?? (values.length === 1 ? values[0] : undefined);
  if (Array.isArray(sent)) return (sent as Scalar[]).map((key) => [key]);
  const preferred = value === undefined && checked !== undefined ? [checked] : [];
  return [sent === undefined ? preferred : [...preferred, sent as Scalar]];
}

function answerIn(
  { path, value: table }: Part<Table>,
  keys: readonly Scalar[],
  question: Question,
): Part<FixtureAnswer> | undefined {
  if (table === "unavailable") return { path, value: table };
  const { by_params: entries = [], by_value: records = {}, rows } = table;
  const entry = entries.find(({ params }) => fits(params, question));
  if (entry)
    return { path: [...path, "by_params", String(entries.indexOf(entry))], value: entry.rows };
  const [key] = keys.flatMap((one) => keyIn(records, one) ?? []);
  if (key !== undefined) return { path: [...path, "by_value", key], value: records[key] ?? null };
  return rows === undefined ? undefined : { path: [...path, "rows"], value: rows };
}

/** A key is text as it is spelled. `10.50` is also the number 10.5, but `042` is never 42. */
function keyIn(records: object, value: Scalar): string | undefined {
  const text = scalarText(value);
  if (Object.hasOwn(records, text)) return text;
  if (!isNum(value)) return undefined;
  const padded = text.includes(".") ? text : `${text}.`;
  return Object.keys(records).find(
    (key) => key.startsWith(padded) && /^0+$/.test(key.slice(padded.length)),
  );
}

function fits(params: object, { lookup, values }: Question): boolean {
  return Object.entries(params).every(([name, wanted]) => {
    const sent = values[lookup.params.indexOf(name)];
    return sent !== undefined && keyText(sent) === keyText(wanted);
  });
}

/** The order of an `IN` list means nothing to a database. */
function keyText(value: unknown): string {
  if (Array.isArray(value)) return JSON.stringify([...new Set(value.map(keyText))].sort());
  return isObject(value) ? JSON.stringify(value) : scalarText(value as Scalar);
}
