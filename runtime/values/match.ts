// The items under a check's `match`. A NULL or a value of an unlike type satisfies no comparison.
import type { Row } from "../source.js";
import { all, exists, members } from "./collections.js";
import { likeness, untypedOrder, type Leniency } from "./compare.js";
import { isNull } from "./fields.js";
import { isObject, type List } from "./read.js";

export type Comparison = "eq" | "ne" | "lt" | "lte" | "gt" | "gte" | "in" | "not_in";

const stored: Leniency = { stored: true };

/** There is a row, and each one passes. */
export function everyRow(rows: readonly Row[], test: (row: Row) => boolean): boolean {
  return rows.length > 0 && all(rows, test);
}

export function satisfies(column: unknown, comparison: Comparison, operand: unknown): boolean {
  switch (comparison) {
    case "eq":
      return likeness(column, operand, stored) === true;
    case "ne":
      return likeness(column, operand, stored) === false;
    case "in":
      return exists(operand as List, (one) => satisfies(column, "eq", one));
    case "not_in":
      return !isNull(column) && all(operand as List, (one) => satisfies(column, "ne", one));
    case "lt":
      return (untypedOrder(column, operand) ?? NaN) < 0;
    case "lte":
      return (untypedOrder(column, operand) ?? NaN) <= 0;
    case "gt":
      return (untypedOrder(column, operand) ?? NaN) > 0;
    case "gte":
      return (untypedOrder(column, operand) ?? NaN) >= 0;
  }
}

export function isEmpty(column: unknown): boolean {
  if (Array.isArray(column) || isObject(column)) return members(column).length === 0;
  // SQLite and MariaDB hand an empty JSON list or object over as text.
  return isNull(column) || (typeof column === "string" && /^(?:\[\s*\]|\{\s*\})?$/.test(column));
}
