// The reference is written from docs/language.md and imports nothing from the product.
// Values are Decimal, string, boolean, Array, Map, Time, Duration, Stored and null.

/** An error of the language. Inside a list or a map it stands for a part that fails when read. */
export class Failure {
  constructor(code = "evaluation_error") {
    this.code = code;
  }
}

export function fail(code) {
  throw new Failure(code);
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

export const sign = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
