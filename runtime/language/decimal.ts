// Exact arithmetic. Safe integers and short decimals take the machine's own; all else goes through big.js.
import BigDefaults from "big.js";
import { evaluationError } from "../fault.js";
import { map } from "../values/collections.js";
import { exact, gt, lt, type Num } from "../values/number.js";
import { number, type List } from "../values/read.js";

const QUOTIENT_DIGITS = 34;
const MAX_PLACES = 1_000;
/** A decimal of up to 15 digits is the shortest spelling of the double that is nearest to it. */
const MAX_UNITS = 1e15;
const MAX_SCALE = 1e9;

// Our own constructor, so that an application's big.js settings do not reach it.
const Big = BigDefaults();
Big.RM = Big.roundDown;

const { isSafeInteger } = Number;

function big(value: Num): BigDefaults {
  return new Big(String(value));
}

function fromBig(value: BigDefaults): Num {
  return exact(value.toString());
}

export function add(a: Num, b: Num): Num {
  if (typeof a === "number" && typeof b === "number") {
    if (areSafe(a, b, a + b)) return a + b;
    const scale = Math.max(scaleOf(a), scaleOf(b));
    const units = unitsOf(a, scale) + unitsOf(b, scale);
    if (Math.abs(units) < MAX_UNITS) return units / scale + 0;
  }
  return fromBig(big(a).plus(big(b)));
}

export function subtract(a: Num, b: Num): Num {
  return add(a, negate(b));
}

export function multiply(a: Num, b: Num): Num {
  if (typeof a === "number" && typeof b === "number") {
    if (areSafe(a, b, a * b)) return a * b + 0;
    const scaleA = scaleOf(a);
    const scaleB = scaleOf(b);
    const units = unitsOf(a, scaleA) * unitsOf(b, scaleB);
    if (Math.abs(units) < MAX_UNITS) return units / (scaleA * scaleB) + 0;
  }
  return fromBig(big(a).times(big(b)));
}

/** The power of ten that makes the number whole, or NaN if that is a large one. */
function scaleOf(value: number): number {
  for (let scale = 1; scale <= MAX_SCALE; scale *= 10)
    if (Math.round(value * scale) / scale === value) return scale;
  return NaN;
}

function unitsOf(value: number, scale: number): number {
  const units = Math.round(value * scale);
  return Math.abs(units) < MAX_UNITS ? units : NaN;
}

function areSafe(a: number, b: number, result: number): boolean {
  return isSafeInteger(a) && isSafeInteger(b) && isSafeInteger(result);
}

export function divide(a: Num, b: Num): Num {
  const [dividend, divisor] = [big(a), big(nonZero(b))];
  // big.js counts decimal places. Cut off beyond the digits we keep, so that we round only once.
  Big.DP = Math.max(0, QUOTIENT_DIGITS + 2 - dividend.e + divisor.e);
  return fromBig(dividend.div(divisor).prec(QUOTIENT_DIGITS, Big.roundHalfUp));
}

/** The result has the sign of `a`. */
export function remainder(a: Num, b: Num): Num {
  nonZero(b);
  if (isSafeInteger(a) && isSafeInteger(b)) return ((a as number) % (b as number)) + 0;
  return fromBig(big(a).mod(big(b)));
}

function nonZero(divisor: Num): Num {
  if (divisor === 0) throw evaluationError("division by zero");
  return divisor;
}

export function negate(value: Num): Num {
  return typeof value === "number" ? 0 - value : fromBig(big(value).neg());
}

export function abs(value: Num): Num {
  return lt(value, 0) ? negate(value) : value;
}

/** Half goes away from zero. */
export function round(value: Num, places: Num = 0): Num {
  if (typeof places !== "number" || !Number.isInteger(places) || Math.abs(places) > MAX_PLACES) {
    throw evaluationError("round() takes a whole number of places, up to 1,000");
  }
  return fromBig(big(value).round(places, Big.roundHalfUp));
}

export function truncate(value: Num): Num {
  return typeof value === "number" ? Math.trunc(value) + 0 : fromBig(big(value).round());
}

export function sum(list: List): Num {
  let total: Num = 0;
  for (const element of list) total = add(total, number(element));
  return total;
}

export function min(list: List): Num {
  return extreme(list, lt);
}

export function max(list: List): Num {
  return extreme(list, gt);
}

function extreme(list: List, beats: (a: Num, b: Num) => boolean): Num {
  if (list.length === 0) throw evaluationError("an empty list has no min() or max()");
  return map(list, (element) => number(element)).reduce((a, b) => (beats(b, a) ? b : a));
}
