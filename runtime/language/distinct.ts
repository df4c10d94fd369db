// `unique`, in linear time.
import { evaluationError } from "../fault.js";
import { filter } from "../values/collections.js";
import { Duration, Timestamp } from "../values/instant.js";
import { isNum, numberText } from "../values/number.js";
import { isObject, kindOf, known, type Kind, type List } from "../values/read.js";

/** The type first met at one place in the elements, and at the places inside it. */
interface Shape {
  kind?: Kind;
  parts?: Map<string | number, Shape>;
}

/** The list without repeats, first occurrences kept. */
export function unique(list: List): List {
  const seen = new Set<string>();
  const shape: Shape = {};
  return filter(list, (element) => {
    const value = known(element);
    conform(shape, value);
    return seen.size < seen.add(typeof value === "string" ? value : identity(value, shape)).size;
  });
}

export function isUnique(list: List): boolean {
  return unique(list).length === list.length;
}

/** A tool may well read 7 and "7" as one id, so they must not count as two. */
function conform(shape: Shape, value: unknown): void {
  const kind = kindOf(value);
  if (kind === undefined || kind !== (shape.kind ??= kind)) {
    throw evaluationError("unique() met values of unlike types");
  }
}

function partIdentity(part: unknown, outer: Shape, place: string | number): string {
  if (part === null) return "null";
  const [value, shape] = [known(part), outer.parts?.get(place) ?? {}];
  (outer.parts ??= new Map()).set(place, shape);
  conform(shape, value);
  return identity(value, shape);
}

function identity(value: unknown, shape: Shape): string {
  if (isNum(value)) return numberText(value);
  if (value instanceof Timestamp) return `@${value.epochNanos}`;
  if (value instanceof Duration) return `+${value.nanos}`;
  if (Array.isArray(value))
    return `[${Array.from(value, (part, i) => partIdentity(part, shape, i)).join()}]`;
  if (isObject(value)) {
    const keys = Object.keys(value).sort();
    return `{${keys.map((key) => `${JSON.stringify(key)}:${partIdentity(value[key], shape, key)}`).join()}}`;
  }
  return JSON.stringify(value);
}
