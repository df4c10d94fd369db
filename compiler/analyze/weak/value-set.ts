// Sets of values of one type, as stretches of their order.
import { compare } from "../../../runtime/values/compare.js";

/** A place in the order, just before a value or just after it. */
interface Cut {
  readonly value: unknown;
  readonly after: boolean;
}

/** Membership flips at each cut. The cuts ascend. */
export interface ValueSet {
  readonly startsInside: boolean;
  readonly cuts: readonly Cut[];
}

export const EVERYTHING: ValueSet = { startsInside: true, cuts: [] };

export function isEmpty({ startsInside, cuts }: ValueSet): boolean {
  return !startsInside && cuts.length === 0;
}

export function atLeast(value: unknown): ValueSet {
  return { startsInside: false, cuts: [{ value, after: false }] };
}

export function above(value: unknown): ValueSet {
  return { startsInside: false, cuts: [{ value, after: true }] };
}

export function oneOf(values: readonly unknown[]): ValueSet {
  const cuts = values
    .toSorted(compareValues)
    .filter((value, i, sorted) => i === 0 || compareValues(sorted[i - 1], value) !== 0)
    .flatMap((value) => [false, true].map((after) => ({ value, after })));
  return { startsInside: false, cuts };
}

export function complement({ startsInside, cuts }: ValueSet): ValueSet {
  return { startsInside: !startsInside, cuts };
}

export function union(a: ValueSet, b: ValueSet): ValueSet {
  return complement(intersection(complement(a), complement(b)));
}

export function intersection(a: ValueSet, b: ValueSet): ValueSet {
  const cuts: Cut[] = [];
  let [inA, inB] = [a.startsInside, b.startsInside];
  for (let i = 0, j = 0; ;) {
    const [x, y] = [a.cuts[i], b.cuts[j]];
    const order = x && y ? compareCuts(x, y) : x ? -1 : 1;
    const cut = order <= 0 ? x : y;
    if (!cut) return { startsInside: a.startsInside && b.startsInside, cuts };
    const before = inA && inB;
    if (order <= 0) [inA, i] = [!inA, i + 1];
    if (order >= 0) [inB, j] = [!inB, j + 1];
    if (before !== (inA && inB)) cuts.push(cut);
  }
}

/** The same whole numbers, without the stretches that hold none. */
export function wholeNumbersIn(set: ValueSet): ValueSet {
  const cuts: Cut[] = [];
  for (const { value, after } of set.cuts) {
    if (typeof value !== "number") return set;
    const next = after ? Math.floor(value) + 1 : Math.ceil(value);
    if (cuts.at(-1)?.value === next) cuts.pop();
    else cuts.push({ value: next, after: false });
  }
  return { startsInside: set.startsInside, cuts };
}

function compareCuts(a: Cut, b: Cut): number {
  return compareValues(a.value, b.value) || Number(a.after) - Number(b.after);
}

/** Texts are only ever equal or not here, so any order serves for them. */
function compareValues(a: unknown, b: unknown): number {
  if (typeof a === "string" && typeof b === "string") return Number(a > b) - Number(a < b);
  return compare(a, b);
}
