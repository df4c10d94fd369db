import { permanent } from "../../source.js";
import type { Scalar } from "../../values/bind.js";
import { Decimal, exact } from "../../values/number.js";
import { isPlainNumber, plainQuantity } from "../sql/quantity.js";
import { spelling, type KeyParts, type SqlDialect } from "../sql/statement.js";

export type SqliteValue = string | number | bigint;

/** `abs` of the least integer overflows, which is the one error that plain SQL can raise at will. */
export const PROBE_ERROR = "integer overflow";

const WHOLE = /^(?:0|-?[1-9]\d{0,17})$/;

/** The driver binds every `number` as REAL, and 12.0 does not equal the text '12'. */
function toSqlite(value: Scalar): SqliteValue {
  if (typeof value === "string") return value;
  if (typeof value === "boolean" || Number.isInteger(value)) return BigInt(value as number);
  if (!(value instanceof Decimal)) return value;
  const whole = value.digits.includes(".") ? undefined : BigInt(value.digits);
  if (whole !== undefined && BigInt.asIntN(64, whole) === whole) return whole;
  throw permanent("SQLite cannot hold a number with this many digits");
}

/** Beside an expression such as `sum(n)`, any text is greater than any number. */
function toQuantity(value: Scalar): SqliteValue {
  if (typeof value !== "string") return toSqlite(value);
  return isPlainNumber(value) ? toSqlite(exact(value)) : plainQuantity(value);
}

function otherType(value: Scalar): SqliteValue {
  return typeof value === "string" ? BigInt(value) : spelling(value);
}

/** A column without a type holds 12 and '12' apart, and a blocklist must not miss the one for the other. */
function inEitherType({ column, operands, written }: KeyParts<SqliteValue>): string {
  const comparison = written();
  const others = operands
    .filter(({ valueClass }) => valueClass === "w")
    .map(({ bind }) => bind(otherType));
  return others.length === 0
    ? comparison
    : `(${comparison} OR ${column} IN (${others.join(", ")}))`;
}

function asStored({ column, operands }: KeyParts<SqliteValue>): string {
  const spellings = operands.map(({ bind }) => bind(spelling)).join(", ");
  return `(typeof(${column}) NOT IN ('text', 'integer') OR CAST(${column} AS TEXT) COLLATE BINARY IN (${spellings}))`;
}

export const dialect: SqlDialect<SqliteValue> = {
  name: "sqlite",
  maxParameters: 32_766,
  classOf: (value) => (WHOLE.test(spelling(value)) ? "w" : "o"),
  mark: () => "?",
  value: ({ bind }, position) => bind(position === "quantity" ? toQuantity : toSqlite),
  key(key, form) {
    const matched = inEitherType(key);
    if (form === "exact") return `${matched} AND ${asStored(key)}`;
    const differs = `${inEitherType(key)} AND NOT (${key.written()} AND ${asStored(key)})`;
    return `${matched} AND abs(CASE WHEN ${differs} THEN -9223372036854775807 - 1 ELSE 1 END)`;
  },
};
