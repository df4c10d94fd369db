import type { Outcome } from "../../reason.js";
import { OUTCOME_BITS, OUTCOMES } from "../segments/traits.js";
import type { Counts } from "./types.js";

export type Counter = Record<Outcome, number>;

export function noCalls(): Counter {
  return { allow: 0, hold: 0, block: 0 };
}

export function count(counter: Counter, traits: number): void {
  const outcome = traits & OUTCOME_BITS;
  if (outcome === OUTCOMES.allow) counter.allow++;
  else if (outcome === OUTCOMES.hold) counter.hold++;
  else counter.block++;
}

export function totalOf({ allow, hold, block }: Counts): number {
  return allow + hold + block;
}

export function sumOf(all: readonly Counts[]): Counts {
  const sum = noCalls();
  for (const { allow, hold, block } of all) {
    sum.allow += allow;
    sum.hold += hold;
    sum.block += block;
  }
  return sum;
}
