import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { postgresStore, sqliteStore } from "actionrail/store";
import { expect, onTestFinished, test, vi } from "vitest";
import { closingRail, gate, summary } from "../support/executing.js";
import { folderWith, read, sqliteFile } from "../support/scratch.js";
import { startRelay } from "../support/servers/relay.js";
import { onEachStore, SECRET } from "../support/stores.js";

const DAY = 86_400_000;
const rules = {
  tools: {
    pay: {
      args: {
        amount: { policy: "amount <= 200" },
        to: { ground: { checks: [{ source: "db", match: [{ column: "owner", ctx: "user" }] }] } },
      },
      limits: [{ count: true, per: ["ctx.user", "to"], window: "1h", max: 99 }],
      write: { preview: "Pay {amount} {currency} to {to}", report_args: ["currency"] },
    },
    look: { kind: "read" },
  },
};
const sources = { db: () => [{ owner: "MARKER-ana" }] };
const ok = () => "MARKER-result";
const payer =
  (rail) =>
  (amount, tool = ok, to = "MARKER-to") =>
    rail.execute("pay", { amount, to, currency: "EUR" }, { user: "MARKER-ana" }, tool);

onEachStore((fresh, kind) => {
  async function start(place, options, storeOptions) {
    const store = place.open(storeOptions);
    const rail = await closingRail(rules, { sources, store, ...options });
    return { store, rail, pay: payer(rail) };
  }

  test("records a call before its tool runs, then its result, and no value", async () => {
    const place = await fresh();
    const { store, rail, pay } = await start(place, { agent: "support" });
    const { value } = await pay(123.456, () => store.activity());
    expect(value).toMatchObject([{ result: "running", finishedAt: null }]);
    await pay(123.456, () => Promise.reject(new Error("MARKER-error"))).catch(() => {});
    const { approvalId } = await pay(987.654);
    await rail.approve(approvalId, { by: "rita", note: "fine\0" });
    await pay(987.654);
    await pay("MARKER-amount");

    const activity = (await store.activity()).toReversed();
    expect(
      activity.map(({ report, result, approvalId }) => [report.outcome, result, approvalId]),
    ).toEqual([
      ["allow", "returned", null],
      ["allow", "threw", null],
      ["hold", "not_run", approvalId],
      ["allow", "returned", approvalId],
      ["block", "not_run", null],
    ]);
    expect(activity[0]).toMatchObject({
      agent: "support",
      mode: "enforce",
      report: { preview: "Pay [redacted] EUR to [redacted]", args: { currency: "EUR" } },
    });
    expect(await store.approvals()).toMatchObject([
      {
        id: approvalId,
        status: "spent",
        by: "rita",
        note: "fine\ufffd",
        report: { outcome: "hold" },
      },
    ]);
    const bytes = await place.bytes();
    expect(
      ["Pay [redacted] EUR", "MARKER-", "123.456", "987.654"].map((text) => bytes.includes(text)),
    ).toEqual([true, false, false, false]);
  });

  test("keeps a review by a numeric id, and no more than the start of a made-up name", async () => {
    const { store, rail, pay } = await start(await fresh());
    await rail.reject((await pay(500)).approvalId, { by: 42, note: null });
    expect(await store.approvals()).toMatchObject([{ status: "rejected", by: "42", note: null }]);
    await rail.execute("x".repeat(100_000), {}, {}, ok);
    expect(JSON.stringify(await store.activity({ limit: 1 })).length).toBeLessThan(1000);
  });

  test("lists each agent's tools, mode, rule version and heartbeat", async () => {
    const place = await fresh();
    const [first, second] = [
      await start(place, { agent: "a" }),
      await start(place, { agent: "b", mode: { pay: "monitor" } }),
    ];
    await Promise.all([first.store.ready(), second.store.ready()]);
    const [a, b] = await first.store.agents();
    expect(b).toMatchObject({
      name: "b",
      instances: [{ mode: "mixed", version: a.instances[0].version }],
      tools: [
        { name: "look", kind: "read", covered: false, mode: "enforce" },
        {
          name: "pay",
          covered: true,
          mode: "monitor",
          arguments: ["amount", "currency", "to"],
          guarded: ["amount", "to"],
        },
      ],
    });
    await expect
      .poll(
        async () => (await first.store.agents())[0].instances[0].seenAt > a.instances[0].seenAt,
        { timeout: 10_000 },
      )
      .toBe(true);
  });

  test("an approval survives a restart, and holds for its own agent only", async () => {
    const place = await fresh();
    const before = await start(place);
    const { approvalId } = await before.pay(500);
    await before.rail.close();
    const [other, after] = [await start(place, { agent: "other" }), await start(place)];
    await other.rail.approve(approvalId, { by: "rita" });
    expect([summary(await other.pay(500)), summary(await after.pay(500))]).toEqual(["held", "ran"]);
  });

  test.each([
    ["another secret", async () => ({ secret: "other" })],
    [
      "a newer release",
      (place) =>
        place
          .sql("UPDATE actionrail_meta SET value = '999' WHERE name = 'format'")
          .then(() => ({})),
    ],
  ])("refuses %s, and runs only monitored tools", async (cause, change) => {
    const place = await fresh();
    await (await start(place)).store.ready();
    const [options, onStoreError] = [await change(place), vi.fn()];
    const [enforced, monitored] = [
      await start(place, { onStoreError }, options),
      await start(place, { mode: "monitor" }, options),
    ];
    await expect(enforced.store.ready()).rejects.toThrow(cause);
    expect((await enforced.pay(5)).decision.reasons).toMatchObject([
      { code: "store_unavailable", detail: expect.stringContaining(cause) },
    ]);
    expect(await monitored.pay(5)).toMatchObject({ status: "ran", decision: { outcome: "block" } });
    expect(onStoreError).toHaveBeenCalled();
  });

  test("forgets what is older than its retention", async () => {
    const place = await fresh();
    const past = await start(place, { now: () => new Date(Date.now() - 8 * DAY) });
    await Promise.all([past.pay(5), past.pay(500)]);
    await past.rail.close();
    const { store, pay } = await start(place, {}, { retentionDays: 7 });
    await pay(6);
    await expect.poll(async () => (await store.activity()).length, { timeout: 10_000 }).toBe(1);
    expect([
      await store.approvals(),
      (await place.sql("SELECT * FROM actionrail_charges")).length,
    ]).toEqual([[], 1]);
  });

  test("closing waits for a tool that is running", async () => {
    const place = await fresh();
    const [{ rail, pay }, started] = [await start(place), gate()];
    const running = pay(5, () => (started.open(), new Promise((done) => setTimeout(done, 100))));
    await started;
    await Promise.all([rail.close(), running]);
    expect(await place.sql("SELECT result FROM actionrail_activity")).toEqual([
      { result: "returned" },
    ]);
    expect(summary(await pay(5))).toBe("blocked: store_unavailable");
  });

  test("while it is down calls are blocked, a running one still gives its value, and all catches up", async () => {
    const place = await fresh();
    let down, up;
    if (kind === "SQLite") {
      let writer;
      [down, up] = [
        () => (writer = new DatabaseSync(place.spec.path)).exec("BEGIN IMMEDIATE"),
        () => writer.close(),
      ];
    } else {
      const relay = await startRelay(place.server.port);
      onTestFinished(relay.stop);
      place.spec.url = relay.redirect(place.spec.url);
      [down, up] = [() => (relay.silent = true), () => (relay.silent = false)];
    }
    const [{ store, pay }, tool] = [await start(place, {}, { timeoutMs: 1000 }), vi.fn()];
    // On a busy machine a step may miss so short a deadline before the store is down.
    await expect
      .poll(() => pay(5, () => (down(), "paid")), { timeout: 20_000 })
      .toMatchObject({ status: "ran", value: "paid" });
    const blocked = await pay(5, tool, "MARKER-other");
    expect([summary(blocked), tool.mock.calls]).toEqual(["blocked: store_unavailable", []]);
    expect(blocked.decision.modelMessage).toContain("Trying again later may help");
    up();
    await expect.poll(async () => summary(await pay(5)), { timeout: 20_000 }).toBe("ran");
    const returned = async () =>
      (await store.activity()).filter(({ result }) => result === "returned");
    await expect.poll(returned, { timeout: 20_000 }).toHaveLength(2);
  });
});

test("SQLite makes a private secret beside the store, unless it is given one", async () => {
  const path = join(folderWith(), "deep/store.db");
  const first = await closingRail(rules, { sources, store: sqliteStore(path) });
  await first.approve((await payer(first)(500)).approvalId, { by: "rita" });
  expect(
    summary(await payer(await closingRail(rules, { sources, store: sqliteStore(path) }))(500)),
  ).toBe("ran");
  expect([path, `${path}.key`].map((file) => statSync(file).mode & 0o077)).toEqual([0, 0]);

  vi.stubEnv("ACTIONRAIL_SECRET", "another");
  onTestFinished(() => vi.unstubAllEnvs());
  expect(
    summary(await payer(await closingRail(rules, { sources, store: sqliteStore(path) }))(5)),
  ).toBe("blocked: store_unavailable");
});

test("a bad option is refused by its name, and so is an emptied key file", async () => {
  for (const options of [
    { timeoutMs: 0 },
    { timeoutMs: "5000" },
    { leaseMs: NaN },
    { secret: 1234 },
    { retentionDays: 0 },
  ]) {
    expect(() => postgresStore("postgres://127.0.0.1:1/d", options)).toThrow(
      Object.keys(options)[0],
    );
  }
  const store = sqliteStore(join(folderWith({ "store.db.key": "\n" }), "store.db"));
  await expect(closingRail(rules, { sources, store })).rejects.toThrow("is empty");
});

test("PostgreSQL needs a secret before it connects", async () => {
  await expect(
    closingRail(rules, { sources, store: postgresStore("postgres://127.0.0.1:1/d") }),
  ).rejects.toThrow("ACTIONRAIL_SECRET");
});

test("an application's own SQLite database is refused as a store, and left as it was", async () => {
  const path = sqliteFile("CREATE TABLE orders (id)");
  const before = readFileSync(path);
  const store = sqliteStore(path, { secret: SECRET });
  onTestFinished(() => store.close());
  await expect(store.activity()).rejects.toThrow("give the store a file of its own");
  expect(readFileSync(path)).toEqual(before);
});

test("a store of format 1 opens whole: its Activity, its approval and its total", async () => {
  const path = sqliteFile(read("test/fixtures/stores/format-1.sql"));
  const store = sqliteStore(path, { secret: SECRET, retentionDays: 1e6 });
  const file = {
    tools: {
      pay: {
        args: { amount: { policy: "amount <= 200" } },
        limits: [{ sum: "amount", per: "ctx.user", window: "24h", max: 600 }],
      },
    },
  };
  const rail = await closingRail(file, { store, now: () => new Date("2027-01-01T00:10:00Z") });
  expect((await store.activity()).map(({ result }) => result)).toEqual(["not_run", "returned"]);
  const pay = async (amount) => summary(await rail.execute("pay", { amount }, { user: "ana" }, ok));
  expect([await pay(500), await pay(0.01)]).toEqual(["ran", "held"]);
});
