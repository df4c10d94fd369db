// Times the data of each Console page on a full store, and checks it against a plain filter.
// Usage: tsx bench/console.ts [--calls 1000000] [--store sqlite|postgres] [--spread days|hour]
import { deepStrictEqual as same } from "node:assert";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import Sqlite from "better-sqlite3";
import type { Report } from "../runtime/decision.js";
import type { Mode } from "../runtime/execute/ledger.js";
import type { Outcome, ReasonCode } from "../runtime/reason.js";
import { DAY_MS, HOUR_MS } from "../runtime/store/durations.js";
import { postgresStore, sqliteStore, type SqlStore } from "../runtime/store/index.js";
import { noCalls, sumOf, totalOf } from "../runtime/store/overview/counts.js";
import type { ActivityFilter, Counts } from "../runtime/store/overview/types.js";
import { traitsOf } from "../runtime/store/segments/traits.js";
import { startServer } from "./servers.js";

const BUDGET_MS = 200;
const [AGENTS, TOOLS, TOOLS_PER_AGENT, PAST_PROCESSES] = [30, 300, 100, 1_000];
const SPREADS = { days: 90 * DAY_MS, hour: HOUR_MS };

interface Call {
  readonly seq: number;
  readonly id: string;
  readonly at: number;
  readonly agent: string;
  readonly tool: string;
  readonly mode: Mode;
  readonly outcome: Outcome;
  readonly codes: readonly ReasonCode[];
}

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

interface Place {
  readonly afterLoading: string;
  readonly open: () => SqlStore;
  readonly sql: (text: string) => Promise<unknown>;
  readonly stop: () => Promise<void>;
}

type Row = Record<string, string | number | null>;

const places = {
  sqlite(): Promise<Place> {
    const folder = mkdtempSync(join(tmpdir(), "actionrail-bench-"));
    const path = join(folder, "store.db");
    return Promise.resolve({
      afterLoading: "PRAGMA wal_checkpoint(TRUNCATE)",
      open: () => sqliteStore(path),
      sql: (text) =>
        Promise.resolve(new Sqlite(path).exec(`PRAGMA synchronous = OFF; ${text}`).close()),
      stop: () => Promise.resolve(rmSync(folder, { recursive: true })),
    });
  },
  async postgres(): Promise<Place> {
    const server = await startServer("startPostgres");
    return { ...server, afterLoading: "VACUUM ANALYZE", open: () => postgresStore(server.url) };
  },
};

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc") as () => void;

const idOf = (seq: number): string => `call-${String(seq).padStart(31, "0")}`;
const idsOf = (calls: readonly { id: string }[]): string[] => calls.map(({ id }) => id);
const toolOf = (agent: number, nth: number): string => `tool_${(agent * 10 + nth) % TOOLS}`;

/** One call in a hundred has a name of its own that a model made up, and one agent's clock is off. */
function makeCalls(count: number, spreadMs: number, now: number): Call[] {
  let seed = 1;
  const random = (): number => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const faults: ReasonCode[] = ["grounding_failed", "invalid_argument", "source_unavailable"];
  const agents = Array.from({ length: AGENTS }, (_, n) => `agent_${n}`);
  return Array.from({ length: count }, (_, i): Call => {
    const [agent, luck] = [Math.floor(random() * AGENTS), random()];
    const call = {
      seq: i + 1,
      id: idOf(i + 1),
      at: Math.floor(now - spreadMs * (1 - i / count) - (agent === 7 ? spreadMs / 50 : 0)),
      agent: i === 5 ? "rare" : (agents[agent] as string),
      tool: i === 5 ? "rare" : toolOf(agent, Math.floor(random() * TOOLS_PER_AGENT)),
      mode: random() < 0.2 ? "monitor" : "enforce",
    } as const;
    if (luck < 0.01)
      return { ...call, tool: `made_up_${i}`, outcome: "block", codes: ["unknown_tool"] };
    if (luck < 0.21) return { ...call, outcome: "hold", codes: ["policy_failed"] };
    const codes = luck < 0.35 ? faults.filter(() => random() < 0.5) : [];
    return { ...call, outcome: codes.length > 0 ? "block" : "allow", codes };
  });
}

function reportOf({ tool, outcome, codes }: Call): Report {
  const reason = { outcome: outcome as "hold", argument: "amount", rule: `${tool}/amount/policy` };
  const reasons = codes.map((code) => ({ code, ...reason }));
  const preview = "Refund order [redacted] for 120";
  return {
    tool,
    outcome,
    covered: codes[0] !== "unknown_tool",
    preview,
    args: { amount: 120 },
    reasons,
  };
}

/** Straight into the tables, as a million calls of `execute` would take too long. */
async function fill(
  { sql }: Place,
  calls: readonly Call[],
  held: readonly Call[],
  now: number,
): Promise<void> {
  const insert = async (table: string, count: number, rowOf: (i: number) => Row): Promise<void> => {
    for (let start = 0; start < count; start += 20_000) {
      const rows = Array.from({ length: Math.min(20_000, count - start) }, (_, i) =>
        Object.values(rowOf(start + i)).map((value) =>
          typeof value === "string" ? `'${value}'` : String(value),
        ),
      );
      await sql(
        `INSERT INTO actionrail_${table} (${Object.keys(rowOf(0)).join()}) VALUES (${rows.join("),(")})`,
      );
    }
  };
  await insert("activity", calls.length, (i) => {
    const { id, at, agent, tool, mode, outcome } = calls[i] as Call;
    const report = reportOf(calls[i] as Call);
    const rest = {
      report: JSON.stringify(report),
      traits: traitsOf(report, mode),
      result: "returned",
    };
    return {
      id,
      at,
      agent,
      tool,
      mode,
      outcome,
      version: tool,
      approval_id: outcome === "hold" ? id : null,
      ...rest,
    };
  });
  // Of four requests one is pending, with its webhook due, one has expired, and two are settled.
  await insert("approvals", held.length, (i) => {
    const call = held[i] as Call;
    const { id, agent, at, tool } = call;
    const times = {
      created_at: at,
      ttl_ms: DAY_MS,
      expires_at: i % 4 === 0 ? now + DAY_MS + i : at,
    };
    const state =
      i % 4 < 2 ? { status: "pending", settled_at: null } : { status: "spent", settled_at: at };
    const notice = { notify_at: at, notify_attempts: 0 };
    return {
      id,
      binding: id,
      agent,
      version: tool,
      holds: "[]",
      report: JSON.stringify(reportOf(call)),
      ...times,
      ...state,
      ...notice,
    };
  });
  const owned = (i: number): { agent: string; tool: string } => ({
    agent: `agent_${i % AGENTS}`,
    tool: toolOf(i % AGENTS, Math.floor(i / AGENTS)),
  });
  await insert("tools", AGENTS * TOOLS_PER_AGENT, (i) => {
    const { agent, tool } = owned(i);
    const rules = {
      protection: "partial",
      arguments: '["amount","note","order_id"]',
      guarded: '["amount"]',
    };
    return {
      agent,
      name: tool,
      version: tool,
      kind: "consequential",
      mode: "enforce",
      covered: 1,
      seen_at: now,
      ...rules,
    };
  });
  await insert("rule_lists", AGENTS * TOOLS_PER_AGENT, (i) => {
    const { agent, tool } = owned(i);
    const rules = JSON.stringify([
      { id: `${tool}/amount/policy`, argument: "amount", message: "Too much." },
    ]);
    return { agent, tool, version: tool, rules, seen_at: now };
  });
  await insert("agents", AGENTS * PAST_PROCESSES, (i) => {
    const state = { version: "v", mode: "enforce", monitored: "", sources: "[]" };
    return {
      process_id: `process-${i}`,
      agent: owned(i).agent,
      started_at: now - i,
      seen_at: now - i,
      ...state,
    };
  });
  const latencies = JSON.stringify(Array.from({ length: 50 }, (_, band) => [band, 10]));
  await insert("lookups", AGENTS * 3 * 24, (i) => {
    const [hour, source] = [
      now - Math.floor(i / AGENTS / 3) * HOUR_MS,
      `source_${Math.floor(i / AGENTS) % 3}`,
    ];
    return { hour, agent: owned(i).agent, source, latencies, errors: 0 };
  });
}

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
console.log(`${count} calls; Node ${process.version}; ${cpus().length} × ${cpus()[0]?.model}`);
for (const [kind, start] of Object.entries(places)) {
  for (const [spread, spreadMs] of Object.entries(SPREADS)) {
    if ((values.store ?? kind) !== kind || (values.spread ?? spread) !== spread) continue;
    console.log(`\n${kind}, ${spread}`);
    const place = await start();
    for (const [name, all] of await measure(place, count, spreadMs).finally(place.stop)) {
      const [median, worst] = [
        all.toSorted((a, b) => a - b)[all.length >> 1] as number,
        Math.max(...all),
      ];
      const figures = `median ${median.toFixed(0).padStart(4)} ms, worst ${worst.toFixed(0).padStart(4)} ms`;
      console.log(`${name.padEnd(16)} ${figures} of ${all.length}`);
      if (worst >= BUDGET_MS) process.exitCode = 1;
    }
  }
}
