import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { internalsOf } from "../../runtime/action-runtime.js";
import { SEGMENT_SIZE } from "../../runtime/store/segments/segment.js";
import { traitsOf } from "../../runtime/store/segments/traits.js";
import { closingRail, gate } from "../support/executing.js";
import { onEachStore } from "../support/stores.js";

const DAY = 86_400_000;
const ok = () => "done";
const payRules = (max = 200, message = "Too much.") => ({
  tools: {
    pay: {
      args: {
        amount: { policy: { expr: `amount <= ${max}`, message } },
        to: { ground: { checks: [{ source: "db", match: [{ column: "owner", ctx: "user" }] }] } },
      },
    },
  },
});
const sources = { db: () => [{ owner: "ana" }] };
const pay = (rail, amount, tool = ok) =>
  rail.execute("pay", { amount, to: "bo" }, { user: "ana" }, tool);

function seeded(seed) {
  const random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const below = (n) => Math.floor(random() * n);
  return { below, pick: (items) => items[below(items.length)] };
}

/** Calls as `admit` records them. Without a `seq`, the database draws one. */
function inserting(calls) {
  const rows = calls.map(({ seq, id, at, agent = "a", tool = "t", mode = "enforce", ...rest }) => {
    const { outcome = "allow", codes = [], covered = true, result = "not_run", process } = rest;
    const reasons = codes.map((code) => ({ code, outcome, argument: null, rule: null }));
    const report = { tool, outcome, covered, preview: tool, args: {}, reasons };
    const texts = [id, agent, tool, mode, "v", outcome, JSON.stringify(report), result];
    const owner = process ? `'${process}'` : "NULL";
    return `(${seq ? `${seq}, ` : ""}'${texts.join("', '")}', ${owner}, ${at}, ${traitsOf(report, mode)})`;
  });
  return `INSERT INTO actionrail_activity (${calls[0].seq ? "seq, " : ""}id, agent, tool, mode,
    version, outcome, report, result, process_id, at, traits) VALUES ${rows.join(", ")}`;
}

async function allIds(overview, filter, limit) {
  const ids = [];
  for (let before; before !== null;) {
    const { calls, next } = await overview.activity(filter, { before, limit });
    if (next !== null) expect(calls).toHaveLength(limit);
    if (before !== undefined) expect(calls).not.toHaveLength(0);
    ids.push(...calls.map(({ id }) => id));
    before = next;
  }
  return ids;
}

const total = ({ steps }) => steps.reduce((sum, s) => sum + s.allow + s.hold + s.block, 0);

onEachStore((fresh, kind) => {
  /** The Console's store, which has no runtime. */
  async function reader() {
    const place = await fresh();
    const store = place.open();
    onTestFinished(() => store.close());
    await store.ready();
    const start = async (rules, options, storeOptions) => {
      const own = place.open(storeOptions);
      const rail = await closingRail(rules, { sources, store: own, ...options });
      await own.ready();
      return rail;
    };
    return { place, overview: store.overview, start };
  }

  test("pages and timelines agree with a plain filter, also after retention", async () => {
    const { place, overview, start } = await reader();
    const { below, pick } = seeded(7);
    const now = Date.now();
    const codes = ["policy_failed", "grounding_failed", "store_unavailable"];
    let seq = 0;
    let calls = Array.from({ length: 2_000 }, (_, i) => {
      const outcome = pick(["allow", "allow", "hold", "block"]);
      const agent = pick(["a", "b", "skewed"]);
      // Gaps make for more segments than one query lists, and some hold nothing.
      seq += 1 + (below(200) === 0 ? 2 * SEGMENT_SIZE : pick([0, 0, below(500)]));
      const age = agent === "skewed" ? below(120) - 10.5 : 80.01 - Math.floor(i / 25);
      return {
        ...{ seq, id: `c${i}`, agent, outcome, mode: pick(["enforce", "enforce", "monitor"]) },
        at: now - Math.round(age * DAY) - below(3),
        tool: below(50) === 0 ? `rare${below(5)}` : pick(["t", "u"]),
        codes: outcome === "allow" ? [] : codes.filter(() => below(2)),
      };
    });
    await place.sql(inserting(calls));

    async function agree() {
      for (let round = 0; round < 40; round++) {
        const maybe = (items) => (below(3) === 0 ? pick(items) : undefined);
        const filter = {
          agent: maybe(["a", "b", "skewed", "absent\0"]),
          tool: maybe(["t", "u", "rare1", "absent"]),
          outcome: maybe(["allow", "hold", "block"]),
          reason: maybe([...codes, "rejected"]),
          mode: maybe(["enforce", "monitor"]),
          from: maybe([pick(calls).at, pick(calls).at + 0.5, 0]),
          to: maybe([pick(calls).at, now + 400 * DAY, 1e30]),
        };
        const { from = -Infinity, to = Infinity, reason } = filter;
        const wanted = calls.filter(
          (call) =>
            ["agent", "tool", "outcome", "mode"].every((k) => (filter[k] ?? call[k]) === call[k]) &&
            (!reason || call.codes.includes(reason)) &&
            from <= call.at &&
            call.at < to,
        );
        const limit = Math.max(1, Math.ceil(wanted.length / (1 + below(4))));
        expect(await allIds(overview, filter, limit)).toEqual(wanted.map(({ id }) => id).reverse());

        const timeline = await overview.timeline(filter);
        const past = wanted.filter(({ at }) => at < (filter.to ?? now));
        const expected = timeline.steps.map((_, i) => {
          const at = +timeline.steps[0].at + i * timeline.stepMs;
          const step = { at: new Date(at), allow: 0, hold: 0, block: 0 };
          for (const call of past)
            if (at <= call.at && call.at < at + timeline.stepMs) step[call.outcome]++;
          return step;
        });
        expect(timeline.steps).toEqual(expected);
        expect([total(timeline), expected.length <= 100]).toEqual([past.length, true]);
      }
    }
    await agree();
    expect((await place.sql("SELECT number FROM actionrail_segments")).length).toBeGreaterThan(32);

    const rail = await start(payRules(), {}, { retentionDays: 40.25 });
    calls = calls.filter(({ at }) => at >= now - 40.25 * DAY);
    await expect
      .poll(() => place.sql("SELECT seq FROM actionrail_activity"), { timeout: 10_000 })
      .toHaveLength(calls.length);
    await rail.close();
    await agree();
  });

  test("the heartbeat seals segments", async () => {
    const { place, start } = await reader();
    const at = Date.now();
    await place.sql(inserting([1, 2, SEGMENT_SIZE].map((seq) => ({ seq, id: `c${seq}`, at }))));
    await start(payRules());
    await expect
      .poll(async () =>
        (await place.sql("SELECT calls FROM actionrail_segments")).map((s) => +s.calls),
      )
      .toEqual([2]);
  });

  // SQLite has one writer at a time.
  if (kind === "PostgreSQL")
    test("a call that commits late is not sealed out", async () => {
      const { place, overview } = await reader();
      const at = Date.now() - 1000;
      const slow = new pg.Client(place.spec.url);
      await slow.connect();
      onTestFinished(() => slow.end());
      await slow.query(`BEGIN; ${inserting([{ id: "late", at }])}`);
      await place.sql(inserting([2, 9 * SEGMENT_SIZE].map((seq) => ({ seq, id: `c${seq}`, at }))));
      expect(total(await overview.timeline({}))).toBe(2);
      await slow.query("COMMIT");
      expect(total(await overview.timeline({}))).toBe(3);
      expect(await place.sql("SELECT calls::int FROM actionrail_segments")).toEqual([{ calls: 2 }]);
    });

  test("an empty store has empty pages, and a bad limit is refused", async () => {
    const { overview } = await reader();
    expect([
      await overview.activity({}),
      (await overview.timeline({})).steps,
      await overview.names(),
      await overview.call("none\0"),
      await overview.reviews(),
      await overview.coverage(),
      await overview.health(),
    ]).toEqual([
      { calls: [], next: null },
      [],
      { agents: [], tools: [] },
      undefined,
      { total: 0, pending: [], settled: [] },
      [],
      [],
    ]);
    await expect(overview.activity({}, { limit: 0 })).rejects.toThrow("limit");
  });

  test("a dead process's call is unknown, and a living one's is running", async () => {
    const { place, overview, start } = await reader();
    const [rail, started, done] = [await start(payRules()), gate(), gate()];
    const running = pay(rail, 5, () => (started.open(), done));
    await started;
    const at = Date.now();
    await place.sql(inserting([{ id: "orphan", at, result: "running", process: "gone" }]));
    const results = async () => (await overview.activity({})).calls.map(({ result }) => result);
    await expect.poll(results, { timeout: 20_000 }).toEqual(["unknown", "running"]);
    if (kind === "SQLite") {
      using writer = new DatabaseSync(place.spec.path);
      writer.exec("BEGIN IMMEDIATE");
      expect(await results()).toEqual(["unknown", "running"]);
    }
    done.open();
    await running;
  });

  test("a call shows each rule of its own version, and the queue those that held it", async () => {
    const { overview, start } = await reader();
    const before = await start(payRules(), { approvalTtlMs: 2 * DAY });
    const [held, rejected] = [await pay(before, 500), await pay(before, 600)];
    await before.reject(rejected.approvalId, { by: "rita" });
    await pay(before, 600);
    await before.close();
    const sooner = await pay(await start(payRules(100, "Far too much.")), 150);

    const { calls } = await overview.activity({});
    const details = await Promise.all(calls.map(({ id }) => overview.call(id)));
    const amount = { id: "pay/amount/policy", argument: "amount" };
    expect(details[0].rules[0]).toMatchObject({ ...amount, message: "Far too much." });
    expect(details[1]).toMatchObject({
      approval: { id: rejected.approvalId, status: "rejected", by: "rita" },
      rules: [
        { ...amount, message: "Too much.", reasons: [{ code: "policy_failed" }] },
        { argument: "to", message: null, reasons: [] },
        { id: null, reasons: [{ code: "rejected" }] },
      ],
    });
    expect(await overview.reviews()).toMatchObject({
      total: 2,
      pending: [
        { id: sooner.approvalId, rules: [{ message: "Far too much." }] },
        { id: held.approvalId, rules: [{ message: "Too much." }] },
      ],
      settled: [{ id: rejected.approvalId }],
    });
  });

  test("a rule list is kept as long as its calls", async () => {
    const { place, overview, start } = await reader();
    for (const days of [20, 5]) {
      const now = () => new Date(Date.now() - days * DAY);
      const rail = await start(payRules(days, `${days} days`), { now });
      await pay(rail, 1);
      await rail.close();
    }
    await start(payRules(), {}, { retentionDays: 7 });
    await expect.poll(() => place.sql("SELECT * FROM actionrail_rule_lists")).toHaveLength(2);
    const { calls } = await overview.activity({});
    expect((await overview.call(calls[0].id)).rules[0].message).toBe("5 days");
  });

  test("coverage tells which arguments the rules really read", async () => {
    const { overview, start } = await reader();
    const text = { type: "string" };
    const object = (properties) => ({ type: "object", properties });
    const schemas = {
      whole: { a: text, b: text },
      operand: { a: text, b: text },
      unread: { a: text, b: text },
      nested: { to: object({ city: text, zip: text }) },
      accepted: { a: text, b: text },
      limited: { n: { type: "number" } },
      never: { a: text },
      look: { a: text },
      bare: {},
    };
    const definitions = Object.entries(schemas).map(([name, properties]) => ({
      name,
      inputSchema: object(properties),
    }));
    const checks = [{ source: "db", match: [{ column: "owner", arg: "b" }] }];
    const tools = {
      whole: { policy: "a != b" },
      operand: { args: { a: { policy: "a != 'x'", ground: { checks } } } },
      unread: { args: { a: { policy: "b != 'x'" } } },
      nested: { args: { "to.city": { policy: "value != 'x'" } } },
      accepted: { args: { a: { policy: "a != 'x'" }, b: { policy: "true" } } },
      limited: { limits: [{ sum: "n", window: "1h", max: 5 }] },
      never: { policy: "false" },
      look: { kind: "read" },
    };
    const rail = await start(
      { definitions: "tools.json", unruled: "hold", tools },
      { files: { "tools.json": { tools: definitions } }, mode: { whole: "monitor" } },
    );
    await rail.execute("whole", { a: "x", b: "x" }, {}, ok);
    await rail.execute("made_up", {}, {}, ok);
    const shown = async () =>
      (await overview.coverage())[0].tools.map(({ name, protection, arguments: args }) =>
        [name, protection, ...args.map((one) => (one.guarded ? "+" : "-") + one.name)].join(" "),
      );
    expect(await shown()).toEqual([
      "accepted protected +a -b",
      "bare stopped",
      "limited protected +n",
      "look read",
      "nested partial +to.city -to.zip",
      "never stopped -a",
      "operand protected +a +b",
      "unread partial -a +b",
      "whole protected +a +b",
    ]);
    expect((await overview.coverage())[0].tools.at(-1)).toMatchObject({
      mode: "monitor",
      calls: { allow: 0, hold: 1, block: 0 },
    });
    expect((await overview.names()).tools).toEqual(Object.keys(schemas).sort());

    const { table, host } = internalsOf(rail);
    host.ledger.discover([
      { settings: table.whole.settings, arguments: ["a", "b", "c"] },
      { settings: table.operand.settings, interceptable: false },
    ]);
    await expect
      .poll(shown)
      .toEqual(expect.arrayContaining(["whole partial +a +b -c", "operand passing -a -b"]));
  });

  test("tools known only from calls are listed up to a cap, and registered ones stay", async () => {
    const { place, overview, start } = await reader();
    const at = Date.now();
    const madeUp = Array.from({ length: 300 }, (_, i) => `x${i}`);
    await place.sql(inserting(madeUp.map((tool) => ({ id: tool, tool, at, covered: false }))));
    await overview.register({ agent: "a", name: "wire", arguments: ["old"] });
    await overview.register({ agent: "a", name: "wire", arguments: ["iban"] });
    await overview.register({ agent: "a", name: "pay", arguments: ["amount", "memo"] });
    const [passing, strict] = [
      await start(payRules(), { agent: "a" }),
      await start({ ...payRules(), unruled: "block" }, { agent: "b" }),
    ];
    for (const rail of [passing, passing, strict]) await rail.execute("mail", {}, {}, ok);

    const [a, b] = await overview.coverage();
    expect([a.tools.length, (await overview.names()).tools.length]).toEqual([102, 102]);
    expect([...a.tools.slice(0, 3), b.tools[0]]).toMatchObject([
      { name: "mail", protection: "passing", mode: "enforce", calls: { allow: 2 } },
      { name: "pay", protection: "partial", registered: true },
      { name: "wire", protection: "passing", mode: null, arguments: [{ name: "iban" }] },
      { name: "mail", protection: "stopped", registered: false },
    ]);
    await overview.unregister("a", "wire");
    expect((await overview.names()).tools).not.toContain("wire");
  });

  test("health shows instances, drift and what monitored tools would have done", async () => {
    const { overview, start } = await reader();
    const first = await start(payRules(), { mode: "monitor" });
    await Promise.all([pay(first, 5), pay(first, 500)]);
    const twin = await start(payRules(), { mode: "monitor" });
    expect(await overview.health()).toMatchObject([{ drift: false, instances: [{}, {}] }]);
    const changed = await start(payRules(100));
    await pay(changed, "five");
    expect(await overview.health()).toMatchObject([
      {
        drift: true,
        instances: Array(3).fill({ running: true }),
        calls: { allow: 1, hold: 1, block: 1 },
        monitored: [{ tool: "pay", allow: 1, hold: 1, block: 0 }],
      },
    ]);
    await Promise.all([first, twin, changed].map((rail) => rail.close()));
    expect(await overview.health()).toMatchObject([
      { drift: false, instances: [{ running: false }], sources: [{ name: "db", lookups: 3 }] },
    ]);
  });

  test("health shows a Source's latency and errors, without its own words", async () => {
    const { place, overview, start } = await reader();
    let [lookup, closes] = [() => ({ rows: [{ owner: "ana" }] }), 0];
    const db = { lookup: () => lookup(), close: async () => void closes++ };
    const rail = await start(payRules(), { sources: { db, alias: db } });
    const source = async () => (await overview.health())[0].sources[0];
    expect(await source()).toMatchObject({ name: "db", lookups: 0, medianMs: null });
    await Promise.all([pay(rail, 1), pay(rail, 2), pay(rail, 3)]);
    await expect.poll(source, { timeout: 10_000 }).toMatchObject({ lookups: 3, lastError: null });
    lookup = () => sleep(30).then(() => Promise.reject(new Error("MARKER-driver")));
    await pay(rail, 4);
    lookup = () => {
      throw new Error("MARKER-driver");
    };
    await pay(rail, 5);
    await rail.close();
    const { medianMs, p95Ms, ...counts } = await source();
    expect(counts).toMatchObject({
      lookups: 5,
      errors: 2,
      lastError: { message: "the lookup failed" },
    });
    expect([p95Ms > 25, medianMs <= p95Ms, closes]).toEqual([true, true, 1]);
    expect((await place.bytes()).includes("MARKER-driver")).toBe(false);
  });
});
