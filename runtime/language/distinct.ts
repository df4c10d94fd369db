// `unique`, in linear time.
import { evaluationError } from "../fault.js";
import { filter, map } from "../values/collections.js";
import { Duration, Timestamp } from "../values/instant.js";
import { isNum, numberText } from "../values/number.js";
import { isObject, kindOf, known, type List } from "../values/read.js";

/** The list without repeats, first occurrences kept. */
export function unique(list: List): List {
  const seen = new Set<string>();
  const kind = list.length > 0 && kindOf(known(list[0]));
  return filter(list, (element) => {
    const value = known(element);
    // A tool may well read 7 and "7" as one id, so they must not count as two.
    if (kindOf(value) !== kind) throw evaluationError("unique() met values of unlike types");
    return seen.size < seen.add(typeof value === "string" ? value : identity(value)).size;
  });
}

export function isUnique(list: List): boolean {
  return unique(list).length === list.length;
}

function identity(element: unknown): string {
  if (element === null) return "null";
  const value = known(element);
  if (isNum(value)) return numberText(value);
  if (value instanceof Timestamp) return `@${value.epochNanos}`;
  if (value instanceof Duration) return `+${value.nanos}`;
  if (Array.isArray(value)) return `[${map(value, identity).join()}]`;
  if (isObject(value)) {
    const keys = Object.keys(value).sort();
    return `{${keys.map((key) => `${JSON.stringify(key)}:${identity(value[key])}`).join()}}`;
  }
  if (kindOf(value) === undefined) throw evaluationError("unique() met a value of no known type");
  return JSON.stringify(value);
}
