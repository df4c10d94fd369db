// Readers for values that go to a Source. One that would not arrive as it is gets refused here.
import { mismatch, type Blame } from "../fault.js";
import { map } from "./collections.js";
import { toInstant } from "./instant.js";
import { isNum, numberText, type Num } from "./number.js";
import { elements, known } from "./read.js";

const MAX_LIST_LENGTH = 10_000;

export type Scalar = string | boolean | Num;

/** What a typed guard takes for a value that rules only look up or match. */
export type Key = string | boolean | number | bigint;

export function scalar(value: unknown, blame?: Blame): Scalar {
  const read = known(value, blame);
  if (typeof read === "string") {
    // Databases cut text at NUL, and UTF-8 turns a lone surrogate into another character.
    if (read.includes("\0") || !read.isWellFormed()) throw mismatch("well-formed text", blame);
    return read;
  }
  if (typeof read === "boolean" || isNum(read)) return read;
  throw mismatch("text, a number or a boolean", blame);
}

/** The operand of SQL's `IN`. */
export function scalars(value: unknown, blame?: Blame): Scalar[] {
  const list = elements(value, blame);
  if (list.length > MAX_LIST_LENGTH) throw mismatch("within the limit of 10,000 elements", blame);
  return map(list, (element) => scalar(element, blame));
}

/** An untyped value that SQL orders or calculates with. Databases would coerce other text. */
export function quantity(value: unknown, blame?: Blame): Scalar {
  const read = scalar(value, blame);
  if (isNum(read) || toInstant(read)) return read;
  throw mismatch("a number or a time", blame);
}

/** A value in a URL's query. An empty one reads as "no filter" to most servers. */
export function queryValue(value: unknown, blame?: Blame): Scalar {
  const read = scalar(value, blame);
  if (read === "") throw mismatch("non-empty", blame);
  return read;
}

/** A value in a URL's path. Encoding does not stop `..`, and some servers decode `%2F` first. */
export function segment(value: unknown, blame?: Blame): Scalar {
  const read = queryValue(value, blame);
  if (typeof read === "string" && /(?:^|[/\\])\.\.?(?:$|[/\\;])/.test(read)) {
    throw mismatch("free of dot segments", blame);
  }
  return read;
}

export function scalarText(value: Scalar): string {
  return isNum(value) ? numberText(value) : String(value);
}
