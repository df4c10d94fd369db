// What must be so of some values. To forget a fact is always safe, and keeps the work linear.
import { intersection, isEmpty, union, type ValueSet } from "./value-set.js";

const MAX_TERMS = 32;
const MAX_CUTS = 256;

/** For each term, the values that it may have. Undefined where the facts contradict each other. */
export type Facts = ReadonlyMap<string, ValueSet> | undefined;

export const NOTHING_KNOWN: Facts = new Map();

export function fact(term: string, values: ValueSet): Facts {
  if (isEmpty(values)) return undefined;
  return values.cuts.length > MAX_CUTS ? NOTHING_KNOWN : new Map([[term, values]]);
}

export function both(a: Facts, b: Facts): Facts {
  if (!a || !b) return undefined;
  const facts = new Map(a);
  for (const [term, values] of b) {
    const known = a.get(term);
    const left = known ? intersection(known, values) : values;
    if (isEmpty(left)) return undefined;
    if (left.cuts.length <= MAX_CUTS && (known || facts.size < MAX_TERMS)) facts.set(term, left);
  }
  return facts;
}

export function either(a: Facts, b: Facts): Facts {
  if (!a || !b) return a ?? b;
  const facts = new Map<string, ValueSet>();
  for (const [term, values] of b) {
    const known = a.get(term);
    const all = known && union(known, values);
    if (all && all.cuts.length <= MAX_CUTS) facts.set(term, all);
  }
  return facts;
}
