import { DAY_MS, HOUR_MS, MINUTE_MS } from "../durations.js";
import { firstCallAt } from "../records.js";
import type { SegmentReader } from "../segments/reader.js";
import type { Session } from "../session.js";
import { count, noCalls, type Counter } from "./counts.js";
import { matching } from "./matching.js";
import type { ActivityFilter, Timeline } from "./types.js";

const MAX_STEPS = 100;
/** The range of a Date. */
const MAX_TIME = 8.64e15;
const STEPS_MS = [
  ...[1, 5, 15, 30].map((seconds) => seconds * 1_000),
  ...[1, 2, 5, 15, 30].map((minutes) => minutes * MINUTE_MS),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR_MS),
  ...[1, 2, 7].map((days) => days * DAY_MS),
];

/** Steps start on round times, so that they stay put as time passes. Only calls in the range count. */
export async function timeline(
  session: Session,
  segments: SegmentReader,
  filter: ActivityFilter,
): Promise<Timeline> {
  const to = Math.min(Math.ceil(filter.to ?? Date.now() + 1), MAX_TIME);
  const from = Math.max(
    Math.ceil(filter.from ?? (await session.read(firstCallAt)) ?? to),
    -MAX_TIME,
  );
  if (!(from < to)) return { stepMs: MINUTE_MS, steps: [] };
  const stepsOf = (ms: number): number => Math.ceil(to / ms) - Math.floor(from / ms);
  let stepMs = STEPS_MS.find((ms) => stepsOf(ms) <= MAX_STEPS) ?? 14 * DAY_MS;
  while (stepsOf(stepMs) > MAX_STEPS) stepMs *= 2;
  const start = Math.floor(from / stepMs) * stepMs;
  const counters = Array.from({ length: stepsOf(stepMs) }, noCalls);
  const bounded = { ...filter, from, to };
  for await (const segment of segments.within(bounded)) {
    const { traits, times } = segment;
    const offset = segment.firstAt - start;
    matching(segment, bounded).forEach((place) => {
      const step = Math.floor((offset + (times[place] as number)) / stepMs);
      count(counters[step] as Counter, traits[place] as number);
    });
  }
  const steps = counters.map((counts, i) => ({ at: new Date(start + i * stepMs), ...counts }));
  return { stepMs, steps };
}
