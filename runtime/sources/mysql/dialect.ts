import { permanent } from "../../source.js";
import type { Scalar } from "../../values/bind.js";
import { toInstant } from "../../values/instant.js";
import { isNum } from "../../values/number.js";
import { isPlainNumber, plainQuantity } from "../sql/quantity.js";
import { spelling, type KeyParts, type SqlDialect } from "../sql/statement.js";
import { shiftedToUtc } from "../sql/time.js";

/** ER_DATA_OUT_OF_RANGE, which EXP(1000) raises. */
export const PROBE_ERRNO = 1690;

function inUtc(value: Scalar): string {
  const text = plainQuantity(spelling(value));
  return shiftedToUtc(text) ?? text;
}

/** Nothing tells whether its place wants an instant, or the text as it is. */
function withoutOffset(value: Scalar): string {
  const text = spelling(value);
  if (shiftedToUtc(text) === undefined) return text;
  throw permanent("MySQL takes a time with an offset only beside `<`, `>` or BETWEEN");
}

function decimal(value: Scalar): string {
  const text = spelling(value);
  if (!/^-?\d{1,35}(?:\.\d{1,30})?$/.test(text))
    throw permanent("MySQL cannot hold a number with this many digits");
  return text;
}

/** `n` is a number, `p` text that is plainly a number or a time, and `t` any other text. */
function classOf(value: Scalar): string {
  if (typeof value !== "string") return isNum(value) ? "n" : "p";
  return isPlainNumber(value) || toInstant(value) ? "p" : "t";
}

function bytes(sql: string): string {
  return `CAST(CONVERT(${sql} USING utf8mb4) AS BINARY)`;
}

/** Decimals and times have no character set, and may be spelled otherwise, though not with a tail of junk. */
function asStored({ column, operands }: KeyParts<string>): string {
  const same = `${bytes(column)} IN (${operands.map(({ bind }) => bytes(bind(spelling))).join(", ")})`;
  if (operands.some(({ valueClass }) => valueClass === "t")) return same;
  return `(${same} OR CHARSET(${column}) = 'binary' AND CONVERT(${column} USING utf8mb4) NOT REGEXP '^-?[0-9]+$')`;
}

/**
 * Given `n = '12abc' AND …`, MySQL puts the value in place of `n` in the rest, which would then compare
 * the value with itself. It does not do so from under an OR, and drops this false one before it picks an index.
 */
function withoutPropagation(comparison: string): string {
  return `(${comparison} OR CONNECTION_ID() = 0)`;
}

/** Every value is sent as text: against a number, the server reads every id that is not one as 0. */
export const dialect: SqlDialect<string> = {
  name: "mysql",
  maxParameters: 65_535,
  classOf,
  mark: () => "?",
  value({ valueClass, bind }, position) {
    if (position !== "quantity") return bind(withoutOffset);
    // As text, a number would be compared through a double, or by the alphabet.
    return valueClass === "n" ? `CAST(${bind(decimal)} AS DECIMAL(65, 30))` : bind(inUtc);
  },
  key(key, form) {
    const matched = withoutPropagation(key.written());
    if (form === "exact") return `${matched} AND ${asStored(key)}`;
    // The comparison is not repeated here: an index finds 12 for '12.4', which `=` itself denies.
    return `${matched} AND EXP(IF(NOT (${asStored(key)}), 1000, 0))`;
  },
};
