import { SourceError } from "../../source.js";
import type { Scalar } from "../../values/bind.js";
import { Decimal, parseNumber } from "../../values/number.js";

export type SqliteValue = string | number | bigint;

/** The driver binds every `number` as REAL, and 12.0 does not equal the text '12'. */
export function toSqlite(value: Scalar): SqliteValue {
  if (typeof value === "string") return value;
  if (typeof value === "boolean" || Number.isInteger(value)) return BigInt(value as number);
  if (!(value instanceof Decimal)) return value;
  const whole = value.digits.includes(".") ? undefined : BigInt(value.digits);
  if (whole !== undefined && BigInt.asIntN(64, whole) === whole) return whole;
  throw new SourceError("SQLite cannot hold a number with this many digits", { permanent: true });
}

export function fromSqlite(value: unknown): unknown {
  if (typeof value !== "bigint" && typeof value !== "number") return value;
  return Math.abs(Number(value)) <= Number.MAX_SAFE_INTEGER
    ? Number(value)
    : (parseNumber(String(value)) ?? NaN);
}
