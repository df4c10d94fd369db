import { Decimal } from "./decimal.js";
import { Time } from "./time.js";
import { attempt, fail, read, sign } from "./values.js";

/** A column's value, which takes its type from where it is used. */
export class Stored {
  constructor(value) {
    this.value = value;
  }

  as(type) {
    const { value } = this;
    if (value?.constructor === type) return value;
    if (type === Time && typeof value === "string") return Time.parse(value);
    if (type === Boolean && value instanceof Decimal && /^[01]$/.test(value))
      return value.units === 1n;
    return fail();
  }
}

export const as = (type, value) => (value instanceof Stored ? value.as(type) : value);

export function order(a, b) {
  if (a instanceof Stored) return order(a.as(b.constructor), b);
  if (b instanceof Stored) return -order(b, a);
  if (a instanceof Decimal) return a.compare(b);
  // UTF-8 sorts as code points do.
  if (typeof a === "string") return Buffer.compare(Buffer.from(a), Buffer.from(b));
  return sign(a.nanos ?? a, b.nanos ?? b);
}

export function equal(a, b) {
  if (a instanceof Stored) return equalStored(a, b);
  if (b instanceof Stored) return equalStored(b, a);
  if (Array.isArray(a)) {
    [...a, ...b].forEach(read);
    return a.length === b.length && a.every((element, i) => equal(element, b[i]));
  }
  if (a instanceof Map) {
    return (
      a.size === b.size && [...a].every(([key, part]) => b.has(key) && equal(part, b.get(key)))
    );
  }
  return order(a, b) === 0;
}

function equalStored(stored, other) {
  const pair = [stored.value, other];
  const number = pair.find((one) => one instanceof Decimal);
  const text = pair.find((one) => typeof one === "string");
  if (number !== undefined && text !== undefined) {
    const canonical = /^(?!-0$)-?(0|[1-9]\d*)(\.\d*[1-9])?$/.test(text);
    return canonical ? String(number) === text : fail();
  }
  const times = pair.map((one) => typeof one === "string" && attempt(() => Time.parse(one)));
  if (times.every((one) => one instanceof Time)) return equal(...times);
  if (typeof stored.value === "boolean" && number)
    return stored.value === new Stored(number).as(Boolean);
  if (stored.value instanceof Time && text !== undefined)
    return equal(stored.value, Time.parse(text));
  return order(stored, other) === 0;
}

export function contains(collection, value) {
  if (value instanceof Stored && [null, NaN, Infinity].includes(value.value)) {
    fail("evaluation_error", ...collection.flatMap((element) => element.codes ?? []));
  }
  if (collection instanceof Map) return collection.has(value);
  return collection.map(read).some((element) => equal(value, element));
}
