// The reference is written from docs/language.md and imports nothing from the product.
// Values are Decimal, string, boolean, Array, Map, Time, Duration, Stored and null.

/** An error of the language. Inside a list or a map it stands for a part that fails when read. */
export class Failure {
  /** Where the reference page leaves a choice of reason, there are several codes. */
  constructor(...codes) {
    this.codes = codes.length > 0 ? codes : ["evaluation_error"];
  }
}

export function fail(...codes) {
  throw new Failure(...codes);
}

export function read(part) {
  if (part instanceof Failure) throw part;
  return part;
}

export function attempt(work) {
  try {
    return work();
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}

/** An input that has no value of its type, and what it held instead. */
export class Invalid extends Failure {
  constructor(codes, raw, type) {
    super(...codes);
    this.raw = raw;
    this.type = type;
    this.scalar = type !== "array" && type !== "object";
  }
}

/** A value that goes into a new list, map or branch. A list of scalars is checked on the way. */
export function carried(value) {
  if (Array.isArray(value)) value.filter((element) => element.scalar).forEach(read);
  return nameless(value);
}

/** From here on, an input's faults need not be charged to it. */
export function nameless(value) {
  if (value instanceof Invalid)
    return new Invalid([...value.codes, "evaluation_error"], value.raw, value.type);
  if (value instanceof Map) return new Map([...value].map(([key, part]) => [key, nameless(part)]));
  return Array.isArray(value) ? value.map(nameless) : value;
}

export const sign = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
