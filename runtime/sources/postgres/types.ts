// Values are read from the server's text, so that no digit is lost and no application's type
// parser is involved.
import { parse as parseArray } from "postgres-array";
import { parse as parseJson } from "../../language/json.js";
import { toInstant } from "../../values/instant.js";
import { parseNumber } from "../../values/number.js";
import type { ColumnKind } from "../../inspection.js";
import { decodeNumber } from "../sql/rows.js";

type Decode = (text: string) => unknown;

const FIRST_CUSTOM_OID = 16_384;

const asText: Decode = (text) => text;
const withoutPadding: Decode = (text) => text.replace(/(?<! ) +$/, "");

const builtIn: readonly (readonly [oid: number, arrayOid: number, ColumnKind, Decode])[] = [
  [16, 1000, "boolean", (text) => text === "t"],
  [20, 1016, "number", decodeNumber],
  [21, 1005, "number", decodeNumber],
  [23, 1007, "number", decodeNumber],
  [700, 1021, "number", decodeNumber],
  [701, 1022, "number", decodeNumber],
  [1700, 1231, "number", decodeNumber],
  [19, 1003, "text", asText],
  [25, 1009, "text", asText],
  [1043, 1015, "text", asText],
  [1042, 1014, "text", withoutPadding],
  [2950, 2951, "uuid", asText],
  [1082, 1182, "time", asText],
  [1114, 1115, "time", asText],
  [1184, 1185, "time", asText],
  [650, 651, "other", asText],
  [869, 1041, "other", asText],
  [114, 199, "other", parseJson],
  [3802, 3807, "other", parseJson],
];

const scalars = new Map(
  builtIn.map(([oid, arrayOid, kind, decode]) => [oid, { arrayOid, kind, decode }]),
);
const arrays = new Map(builtIn.map(([, arrayOid, , decode]) => [arrayOid, decode]));

export function decoderFor(oid: number): Decode {
  const element = arrays.get(oid);
  if (element) return (text) => parseArray(text, element);
  return scalars.get(oid)?.decode ?? (oid >= FIRST_CUSTOM_OID ? decodeCustom : asText);
}

/** An array of an enum or of citext. Left as text, `{superadmin}` would contain `admin`. */
function decodeCustom(text: string): unknown {
  return text.startsWith("{") && text.endsWith("}") ? parseArray(text) : text;
}

export function kindOf(oid: number): ColumnKind {
  return scalars.get(oid)?.kind ?? "other";
}

/** Undefined for a type whose values cannot be sent as one array. */
export function arrayOidOf(oid: number): number | undefined {
  return scalars.get(oid)?.arrayOid;
}

/** The server also takes 'NaN' for a number, 'yesterday' for a date, 'yes' for true and '{a,b}' for a list. */
export function isPlainSpelling(text: string, oid: number): boolean {
  switch (kindOf(oid)) {
    case "number":
      return parseNumber(text.trim()) !== undefined;
    case "time":
      return toInstant(text) !== undefined;
    case "boolean":
      return /^(?:true|false|0|1)$/.test(text);
    default:
      return oid < FIRST_CUSTOM_OID ? !arrays.has(oid) : !/^\s*(?:\[[^{]*)?\{/.test(text);
  }
}
