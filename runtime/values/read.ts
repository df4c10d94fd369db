// Each reader returns a value of its type or throws. Nothing is coerced.
import { mismatch, type Blame } from "../fault.js";
import { Duration, Timestamp, toInstant } from "./instant.js";
import { Decimal, parseNumber, type Num } from "./number.js";

export type Fields = Readonly<Record<string, unknown>>;
export type List = readonly unknown[];

export type Kind = "string" | "number" | "boolean" | "list" | "object" | "timestamp" | "duration";

/** Keeps the throw out of the readers, which must stay small enough for V8 to inline. */
function refuse(expected: string, blame: Blame | undefined): never {
  throw mismatch(expected, blame);
}

export function string(value: unknown, blame?: Blame): string {
  return typeof value === "string" ? value : refuse("text", blame);
}

/** A value from a schema's `enum`. A rule was checked against those options, and no others. */
export function option<T>(value: unknown, options: readonly T[], blame?: Blame): T {
  return options.includes(value as T) ? (value as T) : refuse("a listed option", blame);
}

export function number(value: unknown, blame?: Blame): Num {
  if (typeof value === "number" && Math.abs(value) <= 9_007_199_254_740_991) return value;
  // V8 drops a branch that has never run if it begins with a test. A bare call would stay, and slow each read.
  return value instanceof Decimal ? value : wideNumber(value, blame);
}

function wideNumber(value: unknown, blame: Blame | undefined): Num {
  const numeric = typeof value === "number" || typeof value === "bigint";
  return (numeric ? parseNumber(String(value)) : undefined) ?? refuse("a finite number", blame);
}

export function integer(value: unknown, blame?: Blame): Num {
  return Number.isSafeInteger(value) ? (value as number) : wideInteger(value, blame);
}

/** A double beyond 2^53 is refused: it may be a neighbour of the id that was sent. */
function wideInteger(value: unknown, blame: Blame | undefined): Num {
  const read = typeof value === "bigint" ? wideNumber(value, blame) : value;
  const whole = read instanceof Decimal ? !read.digits.includes(".") : Number.isSafeInteger(read);
  return whole ? (read as Num) : refuse("an exact whole number", blame);
}

export function boolean(value: unknown, blame?: Blame): boolean {
  return typeof value === "boolean" ? value : refuse("true or false", blame);
}

/** A boolean from a Source, where 0 and 1 stand for one. */
export function flag(value: unknown): boolean {
  const read = known(value);
  return read === 0 || read === 1 ? read === 1 : boolean(read);
}

export function list(value: unknown, blame?: Blame): List {
  return Array.isArray(value) ? value : refuse("a list", blame);
}

/** The list behind a `[]` rule. An empty one would pass every rule unseen. */
export function elements(value: unknown, blame?: Blame): List {
  return Array.isArray(value) && value.length > 0 ? value : refuse("a non-empty list", blame);
}

export function isObject(value: unknown): value is Fields {
  return (
    typeof value === "object" &&
    value !== null &&
    (value.constructor === Object || isInstance(value))
  );
}

/** A Map, a Promise or a Date would seem to have no fields, and so pass any optional rule. */
function isInstance(value: object): boolean {
  if (value instanceof Decimal || value instanceof Timestamp || value instanceof Duration) {
    return false;
  }
  return Object.prototype.toString.call(value) === "[object Object]";
}

export function object(value: unknown, blame?: Blame): Fields {
  const plain = (value as object | undefined)?.constructor === Object;
  return plain || isObject(value) ? (value as Fields) : refuse("an object", blame);
}

export function timestamp(value: unknown, blame?: Blame): Timestamp {
  return toInstant(value) ?? refuse("a time", blame);
}

export function duration(value: unknown, blame?: Blame): Duration {
  return value instanceof Duration ? value : refuse("a duration", blame);
}

/** A value of any type but null, with numbers and dates in the language's own form. */
export function known(value: unknown, blame?: Blame): unknown {
  if (typeof value === "string") return value;
  if (typeof value === "number" || typeof value === "bigint") {
    return Number.isInteger(value) ? integer(value, blame) : number(value, blame);
  }
  if (value instanceof Date) return timestamp(value, blame);
  return value ?? refuse("present and not null", blame);
}

/** The type of what `known` returned. */
export function kindOf(value: unknown): Kind | undefined {
  const type = typeof value;
  if (type === "string" || type === "number" || type === "boolean") return type;
  if (Array.isArray(value)) return "list";
  if (value instanceof Decimal) return "number";
  if (value instanceof Timestamp) return "timestamp";
  if (value instanceof Duration) return "duration";
  return isObject(value) ? "object" : undefined;
}

export function either(value: unknown, kinds: readonly Kind[], blame?: Blame): unknown {
  const read = known(value, blame);
  return kinds.includes(kindOf(read) as Kind) ? read : refuse(`a ${kinds.join(" or ")}`, blame);
}
