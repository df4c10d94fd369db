// CEL's macros. They go left to right, and unlike Array's methods they do not skip holes.
import { evaluationError } from "../fault.js";
import { object, type List } from "./read.js";

type Test<T> = (element: T, index: number) => boolean;

export function all<T>(list: readonly T[], test: Test<T>): boolean {
  for (let i = 0; i < list.length; i++) if (!test(list[i] as T, i)) return false;
  return true;
}

export function exists<T>(list: readonly T[], test: Test<T>): boolean {
  for (let i = 0; i < list.length; i++) if (test(list[i] as T, i)) return true;
  return false;
}

export function count<T>(list: readonly T[], test: Test<T>): number {
  let found = 0;
  for (let i = 0; i < list.length; i++) if (test(list[i] as T, i)) found++;
  return found;
}

export function existsOne<T>(list: readonly T[], test: Test<T>): boolean {
  return count(list, test) === 1;
}

export function find(list: List, test: Test<unknown>): unknown {
  const index = list.findIndex(test);
  if (index === -1) throw evaluationError("find() found nothing");
  return list[index];
}

export function filter(list: List, test: Test<unknown>): List {
  const kept = [];
  for (let i = 0; i < list.length; i++) if (test(list[i], i)) kept.push(list[i]);
  return kept;
}

export function map<T>(list: List, transform: (element: unknown) => T): T[] {
  const results = [];
  for (let i = 0; i < list.length; i++) results.push(transform(list[i]));
  return results;
}

/** What a one-variable macro ranges over: the elements of a list, or the keys of a map. */
export function members(container: unknown): List {
  return Array.isArray(container) ? container : Object.keys(object(container));
}

/** What a two-variable macro ranges over. */
export function pairs(container: unknown): (readonly [unknown, unknown])[] {
  return Array.isArray(container) ? [...container.entries()] : Object.entries(object(container));
}

/** Text is measured in code points. */
export function size(value: unknown): number {
  if (typeof value !== "string") return members(value).length;
  if (!/[\ud800-\udbff]/.test(value)) return value.length;
  let points = 0;
  for (let i = 0; i < value.length; points++) i += (value.codePointAt(i) ?? 0) > 0xffff ? 2 : 1;
  return points;
}
