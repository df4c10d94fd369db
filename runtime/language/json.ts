// JSON with exact numbers. SQLite and MariaDB hand a JSON column over as text.
import { parse as parseLosslessly } from "lossless-json";
import { evaluationError } from "../fault.js";
import type { Row } from "../source.js";
import { field, hasKey, isNull, item } from "../values/fields.js";
import { satisfies } from "../values/match.js";
import { parseNumber } from "../values/number.js";

/**
 * Throws on malformed text and on a key repeated with another value. A number out of range becomes
 * NaN, which fails only the rules that read it.
 */
export function parse(text: string): unknown {
  return parseLosslessly(text, null, (digits) => parseNumber(digits) ?? NaN);
}

/** A Source value that a rule uses as a list or an object. */
export function decode(value: unknown): unknown {
  if (typeof value !== "string") return value;
  try {
    return parse(value);
  } catch {
    throw evaluationError("a column does not hold JSON");
  }
}

/** A column given as a dotted path. A column that has the whole path as its name comes first. */
export function column(row: Row, path: string): unknown {
  if (hasKey(row, path)) return row[path];
  let value: unknown = row;
  for (const step of path.split(".")) {
    value = decode(value);
    if (isNull(value)) return null;
    value = Array.isArray(value) && /^\d+$/.test(step) ? item(value, +step) : field(value, step);
  }
  return value;
}

/** Text contains its parts, and a list its elements: `["superadmin"]` does not contain `admin`. */
export function contains(stored: unknown, operand: unknown): boolean {
  const value = containerIn(stored);
  if (Array.isArray(value)) return satisfies(operand, "in", value);
  return typeof value === "string" && typeof operand === "string" && value.includes(operand);
}

/** The list or object that a Source value spells in JSON, or else the value itself. */
export function containerIn(stored: unknown): unknown {
  try {
    return typeof stored === "string" && /^\s*[[{]/.test(stored) ? parse(stored) : stored;
  } catch {
    return stored;
  }
}
