// Steps into objects and lists. Inherited properties such as `constructor` are never fields.
import { evaluationError, mismatch, type Blame } from "../fault.js";
import type { Num } from "./number.js";
import { number, object, string, type Fields, type List } from "./read.js";

/** A field of an argument or of the context, where absence is for the reader to judge. */
export function own(fields: object, name: string): unknown {
  return Object.hasOwn(fields, name) ? (fields as Fields)[name] : undefined;
}

/** A field whose object may itself be absent. */
export function peek(value: unknown, name: string, blame?: Blame): unknown {
  if (value === undefined || value === null) return undefined;
  const fields = object(value, blame);
  return name in Object.prototype ? own(fields, name) : fields[name];
}

/** A column of a row, or a key of a map. */
export function field(fields: unknown, name: string): unknown {
  const value = own(object(fields), name);
  if (value === undefined) throw evaluationError("a column or key is missing");
  return value;
}

export function item(list: List, index: Num, blame?: Blame): unknown {
  const value = typeof index === "number" ? list[index] : undefined;
  if (value !== undefined) return value;
  throw blame ? mismatch("present", blame) : evaluationError("an index is out of range");
}

/** `container[key]`, where only the values tell a list from a map. */
export function at(container: unknown, key: unknown): unknown {
  return Array.isArray(container) ? item(container, number(key)) : field(container, string(key));
}

export function hasKey(fields: Fields, name: string): boolean {
  return own(fields, name) !== undefined;
}

/** Models leave an optional argument out, or send null or an empty list in its place. */
export function isGiven(value: unknown): boolean {
  return !isNull(value) && !(Array.isArray(value) && value.length === 0);
}

/** Where no list belongs, an empty one is a wrong value: a tool would take `force: []` for true. */
export function isSingleGiven(value: unknown, blame?: Blame): boolean {
  if (isGiven(value)) return true;
  if (isNull(value)) return false;
  throw mismatch("a single value", blame);
}

export function isNull(value: unknown): boolean {
  return value === undefined || value === null;
}

/** A context value that may be null. A key that the application forgot must not pass for one. */
export function supplied(value: unknown, blame: Blame): unknown {
  if (value === undefined) throw mismatch("present", blame);
  return value;
}

/** A map literal with computed keys. */
export function mapOf(...entries: (readonly [string, unknown])[]): Fields {
  const fields = Object.fromEntries(entries);
  if (Object.keys(fields).length < entries.length) throw evaluationError("a map key is repeated");
  return fields;
}
