// Calls share commits and packets, and must not share their failures.
import pg from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { closingRail, summary, tally } from "../support/executing.js";
import { onEachStore, sqlitePlace } from "../support/stores.js";

const tool = { args: { id: {} }, lock: ["id"], limits: [{ count: true, window: "1h", max: 500 }] };
const rules = { tools: { good: tool, bad: tool } };
const BLOCKED = "blocked: store_unavailable";

async function readyRail(place, options) {
  const store = place.open(options);
  const rail = await closingRail(rules, { store });
  await expect.poll(() => store.ready(), { timeout: 20_000 }).toBeUndefined();
  return rail;
}

test.each([
  ["ABORT", ["ran", BLOCKED, "ran"], 2],
  ["ROLLBACK", [BLOCKED, BLOCKED, BLOCKED], 0],
])("after an %s in a shared commit, only the recorded calls run", async (kind, expected, ran) => {
  const [place, run] = [sqlitePlace(), vi.fn()];
  const rail = await readyRail(place);
  await place.sql(`CREATE TRIGGER fail BEFORE INSERT ON actionrail_activity WHEN new.tool = 'bad'
    BEGIN SELECT RAISE(${kind}, 'no'); END`);
  const results = await Promise.all(
    ["good", "bad", "good"].map((name, id) => rail.execute(name, { id }, {}, run)),
  );
  expect(results.map(summary)).toEqual(expected);
  expect(run).toHaveBeenCalledTimes(ran);
  for (const table of ["activity", "charges"])
    expect(await place.sql(`SELECT 1 FROM actionrail_${table}`)).toHaveLength(ran);
  await expect
    .poll(() => place.sql("SELECT 1 FROM actionrail_locks"), { timeout: 20_000 })
    .toEqual([]);
});

onEachStore((fresh) => {
  test("more calls than fit in a batch each get their own result", async () => {
    const place = await fresh();
    const rail = await readyRail(place, { timeoutMs: 60_000 });
    const run = ({ id }) => (id % 3 === 0 ? Promise.reject(new Error("no")) : undefined);
    await Promise.allSettled(
      Array.from({ length: 150 }, (_, id) => rail.execute("good", { id }, {}, run)),
    );
    const rows = await place.sql("SELECT result FROM actionrail_activity");
    expect(tally(rows.map(({ result }) => result))).toEqual({ returned: 100, threw: 50 });
    expect(await place.sql("SELECT 1 FROM actionrail_locks")).toEqual([]);
  });
});

onEachStore(
  (fresh) => {
    test("only the taking of locks does not wait for the disk", async () => {
      const place = await fresh();
      const rail = await readyRail(place);
      await place.sql(`
        CREATE TABLE seen (n serial, what text);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          INSERT INTO seen (what) VALUES (concat_ws(' ', TG_OP, TG_TABLE_NAME, current_setting('synchronous_commit')));
          RETURN NULL; END $$;
        CREATE TRIGGER note AFTER INSERT OR DELETE ON actionrail_locks FOR EACH ROW EXECUTE FUNCTION note();
        CREATE TRIGGER note AFTER INSERT OR UPDATE ON actionrail_activity FOR EACH ROW EXECUTE FUNCTION note()`);
      await rail.execute("good", { id: 1 }, {}, () => {});
      expect((await place.sql("SELECT what FROM seen ORDER BY n")).map(({ what }) => what)).toEqual(
        [
          "INSERT actionrail_locks off",
          "INSERT actionrail_activity on",
          "UPDATE actionrail_activity on",
          "DELETE actionrail_locks on",
        ],
      );
    });

    test("a call that does not get its turn records nothing, though its first query was sent", async () => {
      const [place, run] = [await fresh(), vi.fn()];
      const rail = await readyRail(place, { timeoutMs: 2000 });
      await rail.execute("good", { id: 1 }, {}, () => {});
      const rival = new pg.Client(place.spec.url);
      await rival.connect();
      onTestFinished(() => rival.end());
      await rival.query(
        "BEGIN; SELECT pg_advisory_xact_lock(hashtextextended(counter, 0)) FROM actionrail_charges",
      );
      expect(summary(await rail.execute("good", { id: 2 }, {}, run))).toBe(BLOCKED);
      await rival.query("ROLLBACK");
      expect(summary(await rail.execute("good", { id: 3 }, {}, run))).toBe("ran");
      expect(run).toHaveBeenCalledOnce();
      expect(await place.sql("SELECT 1 FROM actionrail_activity")).toHaveLength(2);
    });
  },
  ["PostgreSQL", "PgBouncer"],
);
