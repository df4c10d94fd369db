// What the rules expect of a lookup, against what its Source says of it.
import type { Range } from "../../grammar/ast.js";
import type { ColumnKind, Inspection } from "../../runtime/inspection.js";
import type { Bound } from "../../runtime/source.js";
import type { Scalar } from "../../runtime/values/bind.js";
import { likeness } from "../../runtime/values/compare.js";
import { toInstant } from "../../runtime/values/instant.js";
import type { Kind } from "../../runtime/values/read.js";
import { isSelected, type ColumnUse, type LookupSite } from "../check/lookup-sites.js";
import { describe, elementOf, type Type } from "../check/types.js";
import type { Diagnostics } from "../diagnostics/diagnostics.js";
import { quoted } from "../diagnostics/entry.js";
import type { Text } from "../read/tree.js";

/** The types as which a column can always be used. */
const usableAs: Record<Exclude<ColumnKind, "other">, readonly Kind[]> = {
  text: ["string", "timestamp", "list", "object"],
  number: ["number"],
  boolean: ["boolean"],
  time: ["timestamp", "string"],
  uuid: ["string"],
};

/** Those that it can also equal: 42 is "42", and 1 is true. */
const alsoEquals: Partial<Record<ColumnKind, readonly Kind[]>> = {
  text: ["number"],
  number: ["string", "boolean"],
  boolean: ["number"],
};

const kindWords = {
  text: "text",
  number: "a number",
  boolean: "a boolean",
  time: "a time",
  uuid: "a uuid",
  other: "",
};

/** Made-up values of the right types, for the database to plan with. */
export function samplesFor({ request }: LookupSite): Bound[] {
  const sample = ({ kind }: Type): Scalar =>
    kind === "number" ? 1 : kind === "boolean" ? true : "1";
  return request.values.map(({ type }) =>
    type.kind === "list" ? [sample(elementOf(type))] : sample(type),
  );
}

export function compareWithSource(
  site: LookupSite,
  { refusal, columns, params, scans = [] }: Inspection,
  diagnostics: Diagnostics,
): void {
  const { spec, lookup, values } = site.request;
  const text = spec.query ?? spec.path ?? spec.source;
  if (refusal !== undefined)
    return diagnostics.report("lookup_refused", placeOfNameIn(refusal, text), refusal);

  const names = columns?.map(({ name }) => name) ?? [];
  const repeated = names.find((name, i) => names.indexOf(name) !== i);
  if (repeated !== undefined) diagnostics.report("duplicate_column", text, repeated);
  for (const column of columns ? site.columns : []) {
    const kind = columns?.find(({ name }) => name === column.name)?.kind ?? "other";
    if (!isSelected(column, names))
      diagnostics.report("unselected_column", column.at, column.name, names);
    else if (column.use && clashes(kind, column.use)) {
      diagnostics.report(
        "type_clash",
        column.at,
        `The column ${quoted(column.name)}`,
        kindWords[kind],
        describe([column.use.kind]),
      );
    }
  }

  for (const [param, kind] of params ?? []) {
    const [name = "", type] = [lookup.params[param], values[param]?.type];
    const given = type?.kind === "list" ? elementOf(type) : type;
    if (given && clashesAsParameter(kind, given)) {
      diagnostics.report(
        "type_clash",
        placeOfWord(name, text) ?? text,
        `The place of ${quoted(name)}`,
        kindWords[kind],
        describe(given),
      );
    }
  }
  // A lookup without values is meant to read its whole table.
  for (const table of lookup.params.length > 0 ? scans : [])
    diagnostics.report("unindexed_lookup", placeOfWord(table, text) ?? text, table);
}

function clashes(
  column: ColumnKind,
  { kind, equality, literal }: NonNullable<ColumnUse["use"]>,
): boolean {
  if (column === "other") return false;
  if (literal !== undefined && column === "number")
    return likeness(0, literal, { stored: true }) === undefined || !equality;
  if (literal !== undefined && column === "time") return toInstant(literal) === undefined;
  return !usableAs[column].includes(kind) && !(equality && alsoEquals[column]?.includes(kind));
}

/** Text can spell a value of any type, and a number can be spelled as text. */
function clashesAsParameter(place: ColumnKind, { kind }: Type): boolean {
  if (kind === "boolean") return place !== "boolean" && place !== "text";
  return kind === "number" && (place === "time" || place === "uuid");
}

/** Databases quote the name that they stumble on, or end their message with it. */
function placeOfNameIn(message: string, text: Text): Range {
  const name =
    /["']([\w.]+)["']/.exec(message)?.[1] ??
    /(?:column |: )([\w.]+)(?: does not exist)?$/.exec(message)?.[1];
  return placeOfWord(name?.split(".").at(-1) ?? "", text) ?? text;
}

function placeOfWord(word: string, text: Text): Range | undefined {
  const found = text.value
    .matchAll(/\w+/g)
    .find(([one]) => one.toLowerCase() === word.toLowerCase());
  return found && text.locate({ start: found.index, end: found.index + word.length });
}
