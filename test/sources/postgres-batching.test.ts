import { setTimeout as sleep } from "node:timers/promises";
import { postgres } from "actionrail/postgres";
import * as fc from "fast-check";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { guardOf } from "../support/rules.js";
import { programs, startPostgres } from "../support/servers/databases.js";
import { startRelay } from "../support/servers/relay.js";
import { closing } from "../support/source-guard.js";

describe.skipIf(!programs.postgres)("lookups of concurrent decisions", () => {
  let server;
  const open = (options) => closing(postgres(server.url, options));
  const lookupOf = (query, params = ["value"]) => ({ source: "db", query, params });
  const outcome = (answer) => answer.catch(({ message }) => message);

  beforeAll(async () => {
    server = await startPostgres();
    await server.sql(`CREATE EXTENSION citext;
      CREATE TABLE t (code char(3), name text, mail citext, n int, price numeric(8, 2), day date, tags text[]);
      INSERT INTO t SELECT (ARRAY['a', 'ab', 'abc'])[i % 3 + 1], (ARRAY['a', 'NULL', '', '{"\\,}', ' a'])[i % 5 + 1], 'Ab',
        i % 7, i / 4.0, date '2026-01-01' + i % 4, ARRAY['a', 'b'] FROM generate_series(1, 40) AS i;
      CREATE FUNCTION which_transaction(anyelement) RETURNS text LANGUAGE sql VOLATILE AS 'SELECT pg_backend_pid() || now()::text';`);
  });
  afterAll(() => server?.stop());

  test("get the answers that they would get one by one", async () => {
    const lookups = [
      "SELECT * FROM t WHERE code = :value ORDER BY price DESC",
      "SELECT n FROM t WHERE name = :value ORDER BY price LIMIT 2; -- the cheapest",
      "SELECT count(*), sum(price) FROM t WHERE n = :value",
      "SELECT price FROM t WHERE price >= :value AND n <> 3 ORDER BY 1",
      "SELECT DISTINCT n FROM t WHERE day = :value ORDER BY n",
      "SELECT n FROM t WHERE mail = :value ORDER BY price LIMIT 1",
      "SELECT n FROM t WHERE :value = ANY(tags) ORDER BY price LIMIT 3",
      "SELECT max(:value::int) AS most FROM t",
      "SELECT :value, 12 / :value::int AS share",
      "SELECT n FROM t ORDER BY price LIMIT :value",
      "SELECT n FROM t WHERE name IN (:value, 'a') UNION SELECT 99 ORDER BY 1",
      "WITH actionrail_batch AS (SELECT * FROM t) SELECT n FROM actionrail_batch WHERE name = :value ORDER BY price",
      "SELECT n FROM (SELECT n, name, 'a' AS actionrail_1 FROM t) AS actionrail_batch WHERE name = :value ORDER BY n",
    ].map((query) => lookupOf(query));
    const good = fc.constantFrom(
      "a",
      "ab",
      "abc",
      "abcd",
      "ab ",
      "Ab",
      "NULL",
      "",
      '{"\\,}',
      " a",
      1,
      2,
      3,
      6,
      "03",
      "2026-01-02",
    );
    const value = fc.oneof(
      { arbitrary: good, weight: 12 },
      fc.constantFrom(0, -1, 2.5, 2 ** 40, true, "NaN"),
      fc.string({ maxLength: 4 }),
    );
    const asked = fc.array(
      fc.tuple(fc.constantFrom(...lookups), fc.array(value, { minLength: 2, maxLength: 4 })),
      { minLength: 1, maxLength: 4 },
    );
    const [batched, plain] = [open(), open()];
    let answered = 0;
    await fc.assert(
      fc.property(asked, async (groups) => {
        const calls = groups.flatMap(([lookup, values]) => values.map((one) => [lookup, [one]]));
        const together = await Promise.all(calls.map((call) => outcome(batched.lookup(...call))));
        for (const [i, call] of calls.entries())
          expect(together[i]).toEqual(await outcome(plain.lookup(...call)));
        answered += together.filter((answer) => answer.rows?.length > 0).length;
      }),
      { seed: 4, numRuns: 300 },
    );
    expect(answered).toBeGreaterThan(500);
  });

  test("share two transactions, and one bad value fails only its own", async () => {
    const [source, lookup] = [open(), lookupOf("SELECT which_transaction(:value::int) AS id")];
    const ask = (values) =>
      Promise.all(
        values.map((value) =>
          outcome(source.lookup(lookup, [value]).then(({ rows }) => rows[0].id)),
        ),
      );
    await ask([0]);
    expect(new Set(await ask(Array.from({ length: 200 }, (_, i) => i))).size).toBe(2);
    expect((await ask([1, "bad", 2])).map((id) => id.includes("22P02"))).toEqual([
      false,
      true,
      false,
    ]);
  });

  test("take one round trip for a whole decision, from the first", async () => {
    const relay = await startRelay(server.port);
    onTestFinished(relay.stop);
    const db = closing(postgres(relay.redirect(server.url)));
    const checks = ["n = :value", "price = :value", "n = :value AND code = 'ab'"].map((test) => ({
      source: "db",
      query: `SELECT 1 FROM t WHERE ${test}`,
    }));
    const decide = await guardOf(
      { args: { "ids[]": { ground: { checks } } } },
      { sources: { db } },
    );
    await db.lookup(lookupOf("SELECT 1", []), []);
    const before = relay.roundTrips;
    for (let i = 0; i < 5; i++) expect(await decide({ ids: [1, 2, 3] })).toBe("allow");
    expect(relay.roundTrips - before).toBe(5);
  });

  test("never get an answer that was asked for before they began", async () => {
    await server.sql(
      "CREATE TABLE flags (k int, refunded boolean); INSERT INTO flags VALUES (1, false);",
    );
    const [source, lookup] = [
      open(),
      lookupOf("SELECT refunded FROM flags, pg_sleep(0.15) WHERE k = :value"),
    ];
    await source.lookup(lookup, [1]);
    const earlier = source.lookup(lookup, [1]);
    await sleep(20);
    await server.sql("UPDATE flags SET refunded = true");
    expect((await source.lookup(lookup, [1])).rows).toEqual([{ refunded: true }]);
    await earlier;
  });

  test("are not held up by a statement that is slow for every caller", async () => {
    const source = open({ timeoutMs: 2000 });
    const [slow, quick] = [
      lookupOf("SELECT pg_sleep(60) WHERE :value > 0"),
      lookupOf("SELECT n FROM t WHERE n = :value LIMIT 1"),
    ];
    for (let round = 0; round < 2; round++) {
      const stuck = Array.from({ length: 40 }, () => outcome(source.lookup(slow, [1])));
      const answers = await Promise.all(
        Array.from({ length: 40 }, () => source.lookup(quick, [1])),
      );
      expect(answers).toEqual(Array(40).fill({ rows: [{ n: 1 }] }));
      if (round === 1)
        expect(new Set(await Promise.all(stuck))).toEqual(
          new Set(["no complete answer within the limit of 2000 ms"]),
        );
    }
  });

  test("are all answered where each takes a while, and together they would take too long", async () => {
    const [source, lookup] = [
      open({ timeoutMs: 4000 }),
      lookupOf("SELECT pg_sleep(0.1 + 0 * :value::int)::text AS done"),
    ];
    await source.lookup(lookup, [0]);
    const answers = await Promise.all(
      Array.from({ length: 50 }, (_, i) => source.lookup(lookup, [i])),
    );
    expect(answers.map(({ rows }) => rows.length)).toEqual(Array(50).fill(1));
  });

  test("follow a column whose type has changed", async () => {
    await server.sql("CREATE TABLE banned (mail text); INSERT INTO banned VALUES ('bad');");
    const [source, lookup] = [
      open(),
      { ...lookupOf("SELECT 1 AS found FROM banned WHERE mail = :value"), exact: false },
    ];
    const hits = async () =>
      (await Promise.all(["BAD", "bad"].map((mail) => source.lookup(lookup, [mail])))).map(
        ({ rows }) => rows.length,
      );
    for (let i = 0; i < 4; i++) expect(await hits()).toEqual([0, 1]);
    await server.sql("ALTER TABLE banned ALTER mail TYPE citext");
    expect(await hits()).toEqual([1, 1]);
  });
});
