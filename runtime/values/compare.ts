// Equality and order for values whose types are known only at run time.
import { evaluationError } from "../fault.js";
import { isNull, own } from "./fields.js";
import { Duration, Timestamp, toInstant } from "./instant.js";
import { compareNumbers, isNum, numberText, parseNumber } from "./number.js";
import { isObject, kindOf, known, string, type Fields, type List } from "./read.js";

export interface Leniency {
  /** One side is Source data: 42 is "42", 1 is true, and text may be a time. */
  readonly stored?: boolean;
  /** The rule itself wrote `null` in a list or map, so a null there is a value like any other. */
  readonly nulls?: boolean;
}

const strict: Leniency = {};

export function equal(a: unknown, b: unknown, leniency = strict): boolean {
  return likeness(a, b, leniency) ?? incomparable();
}

/** `needle in container`: among the elements of a list, or the keys of a map. */
export function among(needle: unknown, container: unknown, leniency = strict): boolean {
  if (!leniency.nulls) known(needle);
  if (isObject(container)) return Object.hasOwn(container, string(needle));
  for (const element of container as List) if (equal(needle, element, leniency)) return true;
  return false;
}

/** Whether two values are equal; undefined when they cannot be compared. */
export function likeness(left: unknown, right: unknown, leniency: Leniency): boolean | undefined {
  if (typeof left === "string" && typeof right === "string") {
    return left === right || (leniency.stored === true && compareInstants(left, right) === 0);
  }
  if (isNull(left) || isNull(right)) {
    return leniency.nulls ? isNull(left) && isNull(right) : undefined;
  }
  const [a, b] = [known(left), known(right)];
  const kind = kindOf(a);
  if (kind === undefined) return undefined;
  if (kind !== kindOf(b)) return leniency.stored ? (standsFor(a, b) ?? standsFor(b, a)) : undefined;
  if (kind === "list") return sameElements(a as List, b as List, leniency);
  if (kind === "object") return sameFields(a as Fields, b as Fields, leniency);
  return compareAlike(a, b) === 0;
}

/** Compares a value with the other type that Sources store it as. */
function standsFor(value: unknown, stored: unknown): boolean | undefined {
  if (typeof value === "boolean") {
    return stored === 0 || stored === 1 ? Number(value) === stored : undefined;
  }
  if (typeof stored !== "string") return undefined;
  if (isNum(value)) {
    const parsed = parseNumber(stored);
    const canonical = parsed !== undefined && numberText(parsed) === stored;
    return canonical ? numberText(value) === stored : undefined;
  }
  const order = compareInstants(value, stored);
  return order === undefined ? undefined : order === 0;
}

function sameElements(a: List, b: List, leniency: Leniency): boolean | undefined {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) {
    const same = likeness(a[i], b[i], leniency);
    if (!same) return same;
  }
  return true;
}

function sameFields(a: Fields, b: Fields, leniency: Leniency): boolean | undefined {
  const keys = Object.keys(a).sort();
  if (keys.length !== Object.keys(b).length) return false;
  if (!keys.every((key) => Object.hasOwn(b, key))) return false;
  const valuesOf = (fields: Fields): List => keys.map((key) => own(fields, key));
  return sameElements(valuesOf(a), valuesOf(b), leniency);
}

/** The order of two values that the compiler knows to be of one type. */
export function compare(a: unknown, b: unknown): number {
  return compareAlike(a, b) ?? incomparable();
}

/** The order of two values when the type of one was not known to the compiler. */
export function compareUntyped(a: unknown, b: unknown): number {
  return untypedOrder(a, b) ?? incomparable();
}

export function untypedOrder(left: unknown, right: unknown): number | undefined {
  if (isNull(left) || isNull(right)) return undefined;
  const [a, b] = [known(left), known(right)];
  if (typeof a !== "string" && typeof b !== "string") return compareAlike(a, b);
  if (toInstant(a) ?? toInstant(b)) return compareInstants(a, b);
  // By the alphabet "1000" comes before "200", which is never what a limit means.
  const numeric = (value: unknown): boolean =>
    typeof value !== "string" || /^\s*[+-]?\.?\d/.test(value);
  return numeric(a) || numeric(b) ? undefined : compareAlike(a, b);
}

function compareAlike(a: unknown, b: unknown): number | undefined {
  if (isNum(a) && isNum(b)) return compareNumbers(a, b);
  if (typeof a === "string" && typeof b === "string") return compareCodePoints(a, b);
  if (typeof a === "boolean" && typeof b === "boolean") return Number(a) - Number(b);
  if (a instanceof Duration && b instanceof Duration) return Number(a.nanos - b.nanos);
  return a instanceof Timestamp && b instanceof Timestamp ? compareInstants(a, b) : undefined;
}

function compareInstants(a: unknown, b: unknown): number | undefined {
  const first = toInstant(a);
  const second = first && toInstant(b);
  return first && second && Number(first.epochNanos - second.epochNanos);
}

/** JavaScript's `<` orders UTF-16 units, which puts emoji before U+FFFD. */
function compareCodePoints(a: string, b: string): number {
  let i = 0;
  while (i < a.length && a.charCodeAt(i) === b.charCodeAt(i)) i++;
  return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
}

function incomparable(): never {
  throw evaluationError("a comparison met a null or values of unlike types");
}
