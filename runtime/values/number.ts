import { evaluationError } from "../fault.js";

const MAX_DIGITS = 1_000;
/** Every decimal this short survives a round trip through a double. */
const ALWAYS_EXACT_LENGTH = 15;
const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;

/** A number that a double would not hold faithfully. `String(decimal)` gives all its digits. */
export class Decimal {
  constructor(
    readonly digits: string,
    readonly nearest: number,
  ) {}

  toString(): string {
    return this.digits;
  }

  toJSON(): string {
    return this.digits;
  }
}

/**
 * An exact decimal. A `number` lies within ±(2^53 - 1) and stands for its shortest spelling; every
 * other value is a `Decimal`. So each value has one form, and `===` with a `number` is exact.
 */
export type Num = number | Decimal;

export function isNum(value: unknown): value is Num {
  return typeof value === "number" || value instanceof Decimal;
}

/** Undefined for text that is no decimal, is outside a double's range or has over 1,000 digits. */
export function parseNumber(text: string): Num | undefined {
  if (text.length > 2 * MAX_DIGITS || !DECIMAL.test(text)) return undefined;
  const nearest = Number(text);
  if (text.length <= ALWAYS_EXACT_LENGTH && !/e/i.test(text)) return nearest + 0;
  if (nearest === 0) return /^[^e]*[1-9]/i.test(text) ? undefined : 0;
  if (!Number.isFinite(nearest)) return undefined;
  const digits = withoutExponent(text);
  if (Math.abs(nearest) <= Number.MAX_SAFE_INTEGER && digits === numberText(nearest))
    return nearest;
  return digits.replace(/\D/g, "").length > MAX_DIGITS ? undefined : new Decimal(digits, nearest);
}

export function exact(text: string): Num {
  const parsed = parseNumber(text);
  if (parsed === undefined) throw evaluationError("a number is malformed or out of range");
  return parsed;
}

/** The canonical spelling: no exponent, no plus sign, no padding zeros. */
export function numberText(value: Num): string {
  const text = String(value);
  return text.includes("e") ? withoutExponent(text) : text;
}

function withoutExponent(text: string): string {
  const [, sign, whole = "", fraction = "", exponent = "0"] = DECIMAL.exec(text) ?? [];
  const point = whole.length + Number(exponent);
  const digits = ("0".repeat(Math.max(-point, 0)) + whole + fraction).padEnd(point, "0");
  const before = digits.slice(0, Math.max(point, 0)).replace(/^0+/, "") || "0";
  const after = digits.slice(Math.max(point, 0)).replace(/(?<!0)0+$/, "");
  return (sign === "-" ? "-" : "") + before + (after && `.${after}`);
}

export function compareNumbers(a: Num, b: Num): number {
  const nearA = typeof a === "number" ? a : a.nearest;
  const nearB = typeof b === "number" ? b : b.nearest;
  // Rounding keeps order, so digits matter only between numbers that round alike.
  if (nearA !== nearB) return nearA < nearB ? -1 : 1;
  const [textA, textB] = [numberText(a), numberText(b)];
  if (textA === textB) return 0;
  const larger = wholeLength(textA) - wholeLength(textB) || (textA < textB ? -1 : 1);
  return nearA < 0 ? -larger : larger;
}

function wholeLength(text: string): number {
  return `${text}.`.indexOf(".");
}

// Four small functions rather than one with an operator: V8 inlines each to a single comparison.

export function lt(a: Num, b: Num): boolean {
  return typeof a === "number" && typeof b === "number" ? a < b : compareNumbers(a, b) < 0;
}

export function lte(a: Num, b: Num): boolean {
  return typeof a === "number" && typeof b === "number" ? a <= b : compareNumbers(a, b) <= 0;
}

export function gt(a: Num, b: Num): boolean {
  return typeof a === "number" && typeof b === "number" ? a > b : compareNumbers(a, b) > 0;
}

export function gte(a: Num, b: Num): boolean {
  return typeof a === "number" && typeof b === "number" ? a >= b : compareNumbers(a, b) >= 0;
}
