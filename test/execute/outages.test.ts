// Locks must outlast what happens to the store, and must not outlast their call.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sqliteStore } from "actionrail/store";
import { expect, onTestFinished, test, vi } from "vitest";
import { closingRail, summary } from "../support/executing.js";
import { folderWith } from "../support/scratch.js";
import { onEachStore, sqlitePlace } from "../support/stores.js";
import { running } from "./running.js";

const rules = { tools: { t: { args: { id: {} }, lock: ["id"], policy: 'id != ""' } } };
const ok = () => {};

/** Whether the call is still running and locked once another process has looked for dead ones. */
async function survives(place, store = place.open()) {
  const [{ result }] = await store.activity().finally(() => store.close());
  return result === "running" && (await lockCount(place)) === 1;
}

const lockCount = async (place) => (await place.sql("SELECT * FROM actionrail_locks")).length;

onEachStore((fresh) => {
  test("closing a store that two runtimes share waits for the tools of both", async () => {
    const place = await fresh();
    const store = place.open({ timeoutMs: 30_000 });
    const rails = [await closingRail(rules, { store }), await closingRail(rules, { store })];
    await store.ready();
    const finish = await running(rails[1]);
    const closing = Promise.all(rails.map((rail) => rail.close()));
    await sleep(200);
    expect(await survives(place)).toBe(true);
    await Promise.all([finish(), closing]);
    expect(await place.sql("SELECT result FROM actionrail_activity")).toEqual([
      { result: "returned" },
    ]);
  });

  test("a tool that outlasts `close` keeps its lock, and its result is recorded", async () => {
    const place = await fresh();
    const store = place.open({ timeoutMs: 2000 });
    const rail = await closingRail(rules, { store });
    await expect.poll(() => store.ready(), { timeout: 20_000 }).toBeUndefined();
    const finish = await running(rail);
    await rail.close();
    expect(await survives(place)).toBe(true);
    expect(summary(await rail.execute("t", { id: "b" }, {}, ok))).toBe(
      "blocked: store_unavailable",
    );
    await finish();
    await expect
      .poll(() => place.sql("SELECT id FROM actionrail_processes"), { timeout: 20_000 })
      .toEqual([]);
    expect(await place.sql("SELECT result FROM actionrail_activity")).toEqual([
      { result: "returned" },
    ]);
  });

  test("a nested call takes the lock that its enclosing tool does not hold in the store", async () => {
    const place = await fresh();
    const [storeless, first, second] = [
      await closingRail(rules),
      await closingRail(rules, { store: place.open() }),
      await closingRail(rules, { store: place.open() }),
    ];
    const inside = (rail, tool) => async () =>
      (await rail.execute("t", { id: "a" }, {}, tool)).value;
    const count = () => lockCount(place);
    expect(await inside(storeless, inside(first, count))()).toBe(1);
    expect(await inside(first, inside(second, count))()).toBe(1);
    await expect.poll(count, { timeout: 20_000 }).toBe(0);
  });

  test("a nested call does not start on a lock that was lost", async () => {
    const [place, tool] = [await fresh(), vi.fn()];
    const asking = { args: { id: { ground: { checks: [{ source: "db" }] } } } };
    const db = () => place.sql("DELETE FROM actionrail_locks").then(() => [{}]);
    const rail = await closingRail(
      { tools: { ...rules.tools, asking } },
      { store: place.open(), sources: { db } },
    );
    const { value } = await rail.execute("t", { id: "a" }, {}, () =>
      rail.execute("asking", { id: "a" }, {}, tool),
    );
    expect([summary(value), tool.mock.calls]).toEqual(["blocked: store_unavailable", []]);
  });
});

test("SQLite sees that a process lives when its file is reached by a link", async () => {
  const place = sqlitePlace();
  await running(await closingRail(rules, { store: place.open() }));
  const link = join(folderWith(), "link.db");
  symlinkSync(place.spec.path, link);
  expect(await survives(place, sqliteStore(link))).toBe(true);
});

onEachStore(
  (fresh) => {
    test("a process is judged by its own lease", async () => {
      const place = await fresh();
      await running(await closingRail(rules, { store: place.open({ leaseMs: 600_000 }) }));
      await sleep(50);
      expect(await survives(place, place.open({ leaseMs: 1 }))).toBe(true);
    });

    test("a burial that is under way does not take the locks of a process that came back", async () => {
      const place = await fresh();
      const rail = await closingRail(rules, { store: place.open({ leaseMs: 600_000 }) });
      await rail.execute("t", { id: "b" }, {}, ok);
      await sleep(300);
      await place.sql(`
        DELETE FROM actionrail_activity;
        UPDATE actionrail_processes SET seen_at = 0, lease_ms = 0;
        CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql
          AS 'BEGIN PERFORM pg_sleep(1.5); RETURN NULL; END';
        CREATE TRIGGER stall AFTER UPDATE ON actionrail_activity EXECUTE FUNCTION stall()`);
      const rival = place.open();
      const burial = rival.activity().finally(() => rival.close());
      await expect
        .poll(() => place.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"), {
          timeout: 20_000,
        })
        .toHaveLength(1);
      vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 600_000 });
      onTestFinished(() => vi.useRealTimers());
      await running(rail);
      await burial;
      expect(await lockCount(place)).toBe(1);
    });

    test("a process that was away renews its lease before it starts a tool", async () => {
      const place = await fresh();
      const store = place.open({ leaseMs: 600_000 });
      const rail = await closingRail(rules, { store });
      await rail.execute("t", { id: "b" }, {}, ok);
      await sleep(300);
      // As after a machine's sleep, in which others buried it and no timer ran.
      await place.sql("DELETE FROM actionrail_processes");
      vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 600_000 });
      onTestFinished(() => vi.useRealTimers());
      await running(rail);
      expect(await survives(place, place.open({ leaseMs: 1 }))).toBe(true);
    });
  },
  ["PgBouncer"],
);

onEachStore(
  (fresh) => {
    test.each(["locks", "activity"])(
      "a commit to %s that lands after its deadline is undone",
      async (table) => {
        const [place, tool] = [await fresh(), vi.fn()];
        const store = place.open({ timeoutMs: 1000 });
        const rail = await closingRail(rules, { store });
        await expect.poll(() => store.ready(), { timeout: 20_000 }).toBeUndefined();
        // As when a commit waits for a replica.
        await place.sql(`
          CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_sleep(2.5); RETURN NULL; END';
          CREATE CONSTRAINT TRIGGER stall AFTER INSERT ON actionrail_${table}
            INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION stall()`);
        const result = await rail.execute("t", { id: "a" }, {}, tool);
        expect([summary(result), tool.mock.calls]).toEqual(["blocked: store_unavailable", []]);
        const select = (text) => expect.poll(() => place.sql(text), { timeout: 15_000 });
        await select("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'").toEqual([]);
        await select("SELECT 1 FROM actionrail_locks").toEqual([]);
        await select("SELECT result FROM actionrail_activity").toEqual(
          table === "locks" ? [] : [{ result: "not_run" }],
        );
      },
    );

    test("a restart while a tool runs keeps its lock, and calls that it blocked leave no backlog", async () => {
      const place = await fresh();
      const rail = await closingRail(rules, { store: place.open({ leaseMs: 30_000 }) });
      const finish = await running(rail);
      await place.sql(`
        CREATE TABLE deletions (n int);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
          AS 'BEGIN INSERT INTO deletions VALUES (1); RETURN NULL; END';
        CREATE TRIGGER note AFTER DELETE ON actionrail_locks EXECUTE FUNCTION note()`);
      await place.server.kill();
      for (let i = 0; i < 200; i++) await rail.execute("t", { id: i }, {}, ok);
      await place.server.start();
      expect(await survives(place)).toBe(true);
      await finish();
      await rail.close();
      expect(await place.sql("SELECT result FROM actionrail_activity")).toEqual([
        { result: "returned" },
      ]);
      expect((await place.sql("SELECT n FROM deletions")).length).toBeLessThan(5);
    });
  },
  ["PostgreSQL"],
);
