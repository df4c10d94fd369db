import { Decimal } from "../values/number.js";
import { isObject } from "../values/read.js";

const MAX_CALL_LENGTH = 10_000_000;

type Leaf = string | number | bigint | boolean | symbol | Decimal | null | undefined;

function isLeaf(value: unknown): value is Leaf {
  return typeof value !== "object" || value === null || value instanceof Decimal;
}

/**
 * A deep copy, so that the tool gets the very values that were checked. Getters are read once. It throws
 * as soon as it has met more than would fit in the limit as JSON.
 */
export function copy<T>(whole: T): T {
  let length = 0;
  const copyOf = (value: unknown): unknown => {
    // Escapes count too, but no more of a huge text is escaped than it takes to refuse it.
    const written = typeof value === "string" ? spell(value.slice(0, MAX_CALL_LENGTH)) : value;
    length += isLeaf(written) ? String(written).length + 1 : 2;
    if (length > MAX_CALL_LENGTH) throw new RangeError();
    if (isLeaf(value)) return value;
    if (Array.isArray(value)) return Array.from(value, copyOf);
    if (!isObject(value)) {
      // A Map, a Set or a Date counts as its spelling does.
      copyOf(spell(value));
      return structuredClone(value);
    }
    return Object.fromEntries(
      Object.entries(value).map(([key, part]) => [copyOf(key) as string, copyOf(part)]),
    );
  };
  return copyOf(whole) as T;
}

/** One text for equal values, whatever the order of their keys, and for no others. */
export function spell(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (isLeaf(value)) return typeof value + String(value);
  if (isObject(value)) {
    const keys = Object.keys(value).filter((key) => value[key] !== undefined);
    return `{${keys
      .sort()
      .map((key) => spell(key) + spell(value[key]))
      .join()}}`;
  }
  // Anything else, such as a Blob, would spell the same whatever it holds. It is not iterable, so it throws.
  const parts = value instanceof Date ? [+value] : [...(value as Iterable<unknown>)];
  return `${value.constructor.name}[${parts.map(spell).join()}]`;
}
