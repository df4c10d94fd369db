// Times the data of each Console page on a full store, and checks it against a plain filter.
// Usage: tsx bench/console/run.ts [--calls 1000000] [--store sqlite|postgres] [--spread days|hour]
import { deepStrictEqual as same } from "node:assert";
import { parseArgs } from "node:util";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { DAY_MS, HOUR_MS } from "../../runtime/store/durations.js";
import { noCalls, sumOf, totalOf } from "../../runtime/store/overview/counts.js";
import type { ActivityFilter, Counts } from "../../runtime/store/overview/types.js";
import { machine, median } from "../figures.js";
import { TOOLS, idOf, makeCalls, type Call } from "./calls.js";
import { fill, places, type Place } from "./fill.js";

const BUDGET_MS = 200;
const SPREADS = { days: 90 * DAY_MS, hour: HOUR_MS };

interface Answers {
  readonly filter: ActivityFilter;
  readonly counts: Counts;
  /** The ids on the first page, and on one far back. */
  readonly first: readonly string[];
  readonly deep: readonly string[];
}

interface Expected {
  readonly answers: readonly Answers[];
  readonly deepSeq: number;
  readonly heldIds: readonly string[];
  readonly queue: readonly [total: number, firstId: string | undefined];
  /** Of the calls that Health counts, and of those that Coverage does. */
  readonly agentTimes: Float64Array;
  readonly toolTimes: Float64Array;
}

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc") as () => void;

const idsOf = (calls: readonly { id: string }[]): string[] => calls.map(({ id }) => id);

/** The answers for every mix of `choices`, each of which may also be left out. */
function answersFor(
  calls: readonly Call[],
  filter: ActivityFilter,
  [choice, ...rest]: ActivityFilter[][],
  deep: number,
): Answers[] {
  if (choice) {
    return [{}, ...choice].flatMap((more, i) =>
      answersFor(i === 0 ? calls : passing(calls, more), { ...filter, ...more }, rest, deep),
    );
  }
  const counts = noCalls();
  for (const { outcome } of calls) counts[outcome]++;
  const pageOf = (found: readonly Call[]): string[] => idsOf(found.slice(-100)).reverse();
  const older = calls.filter(({ seq }) => seq < deep);
  return [{ filter, counts, first: pageOf(calls), deep: pageOf(older) }];
}

/** Keeps only the answers, so that collecting a million objects is not timed as a query. */
async function prepare(place: Place, count: number, spreadMs: number): Promise<Expected> {
  const now = Date.now();
  const calls = makeCalls(count, spreadMs, now);
  const held = passing(calls, { outcome: "hold" });
  await fill(place, calls, held, now);
  // Autovacuum would have kept up with calls that came in one by one.
  await place.sql(place.afterLoading);
  const choices: ActivityFilter[][] = [
    [{ agent: "agent_7" }, { agent: "rare" }],
    [{ tool: "tool_99" }, { tool: "absent" }],
    [{ outcome: "block" }],
    [{ reason: "grounding_failed" }, { reason: "lock_timeout" }],
    [{ mode: "monitor" }],
    [{ from: now - spreadMs * 0.9, to: now - spreadMs * 0.4 }],
  ];
  const deepSeq = Math.floor(count / 10);
  const listed = calls.filter(({ agent }) => agent !== "rare");
  const timesOf = (some: readonly Call[]): Float64Array =>
    new Float64Array(some.map(({ at }) => at));
  return {
    answers: answersFor(calls, {}, choices, deepSeq),
    deepSeq,
    heldIds: idsOf(held.slice(-10)),
    queue: [Math.ceil(held.length / 4), held[0]?.id],
    agentTimes: timesOf(listed),
    toolTimes: timesOf(listed.filter(({ codes }) => codes[0] !== "unknown_tool")),
  };
}

/** The window moves while the query runs, so the answer lies between those at its two ends. */
async function checkWindow(
  windowMs: number,
  times: Float64Array,
  counts: () => Promise<Counts[]>,
): Promise<void> {
  const [start, found, end] = [Date.now(), totalOf(sumOf(await counts())), Date.now()];
  const within = (now: number): number =>
    times.reduce((sum, at) => sum + Number(at >= now - windowMs), 0);
  same(found, Math.min(Math.max(found, within(end)), within(start)));
}

function passing(calls: readonly Call[], filter: ActivityFilter): Call[] {
  const { agent, tool, outcome, reason, mode, from = -Infinity, to = Infinity } = filter;
  return calls.filter(
    (call) =>
      (!agent || call.agent === agent) &&
      (!outcome || call.outcome === outcome) &&
      (!mode || call.mode === mode) &&
      (!tool || call.tool === tool) &&
      (!reason || call.codes.includes(reason)) &&
      call.at >= from &&
      call.at < to,
  );
}

async function measure(
  place: Place,
  count: number,
  spreadMs: number,
): Promise<Map<string, number[]>> {
  const times = new Map<string, number[]>();
  const timed = async <T>(name: string, work: () => Promise<T>): Promise<T> => {
    const start = performance.now();
    const result = await work();
    times.set(name, [...(times.get(name) ?? []), performance.now() - start]);
    return result;
  };
  const store = place.open();
  const { overview } = store;
  await store.ready();
  const expected = await prepare(place, count, spreadMs);
  collectGarbage();
  // In use, the agents' heartbeats have done this as the calls came in.
  const sealing = performance.now();
  await overview.timeline({});
  console.log(`Sealed in ${Math.round(performance.now() - sealing)} ms.`);

  for (const { filter, first, deep, counts } of expected.answers) {
    same(idsOf((await timed("activity", () => overview.activity(filter))).calls), first);
    const page = { before: expected.deepSeq };
    same(idsOf((await timed("activity, deep", () => overview.activity(filter, page))).calls), deep);
    same(sumOf((await timed("timeline", () => overview.timeline(filter))).steps), counts);
  }
  for (const id of expected.heldIds) {
    same((await timed("names", () => overview.names())).tools.length, TOOLS + 1);
    const detail = await timed("call", () => overview.call(id));
    same([detail?.approval?.id, detail?.rules[0]?.message], [id, "Too much."]);
    const { total, pending } = await timed("reviews", () => overview.reviews());
    same([total, pending[0]?.id], expected.queue);
    same((await timed("notices.claim", () => store.notices.claim(HOUR_MS))).length, 20);
    await checkWindow(7 * DAY_MS, expected.toolTimes, async () => {
      const agents = await timed("coverage", () => overview.coverage());
      return agents.flatMap(({ tools }) => tools.map(({ calls }) => calls));
    });
    await checkWindow(DAY_MS, expected.agentTimes, async () =>
      (await timed("health", () => overview.health())).map(({ calls }) => calls),
    );
  }

  let exported = 0;
  for (let before: number | null = count + 1; before !== null;) {
    const next: { before: number; limit: number } = { before, limit: 1_000 };
    const page = await timed("export, a page", () => overview.activity({}, next));
    same(page.calls[0]?.id, idOf(count - exported));
    exported += page.calls.length;
    before = page.next;
  }
  same(exported, count);
  await store.close();

  // A Console that has just started has no segment in memory.
  for (let round = 0; round < 3; round++) {
    const started = place.open();
    await started.ready();
    const { steps } = await timed("timeline, first", () => started.overview.timeline({}));
    same(totalOf(sumOf(steps)), count);
    await started.close();
  }
  return times;
}

const text = { type: "string" } as const;
const { values } = parseArgs({ options: { calls: text, store: text, spread: text } });
const count = Number(values.calls ?? 1_000_000);
console.log(`${count} calls; ${machine}`);
for (const [kind, start] of Object.entries(places)) {
  for (const [spread, spreadMs] of Object.entries(SPREADS)) {
    if ((values.store ?? kind) !== kind || (values.spread ?? spread) !== spread) continue;
    console.log(`\n${kind}, ${spread}`);
    const place = await start();
    for (const [name, all] of await measure(place, count, spreadMs).finally(place.stop)) {
      const worst = Math.max(...all);
      const figures = `median ${median(all).toFixed(0).padStart(4)} ms, worst ${worst.toFixed(0).padStart(4)} ms`;
      console.log(`${name.padEnd(16)} ${figures} of ${all.length}`);
      if (worst >= BUDGET_MS) process.exitCode = 1;
    }
  }
}
