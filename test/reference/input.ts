import { Stored } from "./compare.js";
import { Decimal } from "./decimal.js";
import { Time } from "./time.js";
import { Invalid } from "./values.js";

const isNumber = (raw) => typeof raw === "bigint" || Number.isFinite(raw);
const isInteger = (raw) => typeof raw === "bigint" || Number.isSafeInteger(raw);

/** Arguments or context, by a JSON Schema. Each part fails only when a rule reads it. */
export function input(raw, schema, code) {
  const { type, items, properties } = schema;
  if (type === "array" && Array.isArray(raw))
    return Object.assign(
      raw.map((one) => input(one, items, code)),
      { code },
    );
  if (type === "object" && raw?.constructor === Object) {
    const fields = Object.entries(properties);
    return new Map(fields.map(([key, field]) => [key, input(raw[key], field, code)]));
  }
  if ((type === "number" && isNumber(raw)) || (type === "integer" && isInteger(raw))) {
    return Decimal.parse(String(raw));
  }
  const fits = typeof raw === type && type !== "number" && type !== "object";
  return fits && (schema.enum?.includes(raw) ?? true) ? raw : new Invalid([code], raw, type);
}

export function row(columns) {
  const present = Object.entries(columns).filter(([, raw]) => raw !== undefined);
  return new Map(present.map(([name, raw]) => [name, new Stored(column(raw))]));
}

function column(raw) {
  if (raw instanceof Date) return Time.parse(raw.toISOString());
  return isNumber(raw) ? Decimal.parse(String(raw)) : raw;
}
