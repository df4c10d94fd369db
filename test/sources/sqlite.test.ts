import { copyFileSync, existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { sqlite as open } from "actionrail/sqlite";
import { afterAll, describe, expect, test } from "vitest";
import { backends } from "../support/backends.js";
import { folderWith, sqliteFile } from "../support/scratch.js";
import {
  allowed,
  closing,
  FAILED,
  rowsOf,
  UNAVAILABLE,
  verdicts,
} from "../support/source-guard.js";
import { describeSqlContract } from "../support/sql-contract.js";

describe.each([false, true])("inProcess: %s", (inProcess) => {
  const sqlite = (path, options) => open(path, { inProcess, ...options });
  const file = backends.SQLite.start();
  afterAll(file.stop);

  describeSqlContract({
    open: (options) => closing(sqlite(file.path, options)),
    sql: file.sql,
    looseText: "TEXT COLLATE NOCASE",
  });

  const holding = (sql, options) => closing(sqlite(sqliteFile(sql), options));
  const banned = { query: "SELECT 1 FROM t WHERE k = :value", expect: "absent" };

  test("a number finds its digits in a text column, and true finds 1", async () => {
    expect(
      await allowed(
        holding("CREATE TABLE t (k TEXT); INSERT INTO t VALUES ('12'), ('1');"),
        banned,
        [12, true, 13],
      ),
    ).toEqual([13]);
  });

  test("a blocklist in a column without a type misses neither 12 nor '13'", async () => {
    const source = holding("CREATE TABLE t (k); INSERT INTO t VALUES (12), ('13');");
    expect(await allowed(source, banned, [12, "12", 13, "13", 14])).toEqual([14]);
  });

  test("a 64-bit id is bound with all its digits, and a longer number not at all", async () => {
    const source = holding("CREATE TABLE t (k INTEGER); INSERT INTO t VALUES (9007199254740993);");
    expect(
      await verdicts(source, banned, [9007199254740993n, 9007199254740992n, 2n ** 64n]),
    ).toEqual([FAILED, "allow", UNAVAILABLE]);
  });

  test("a missing file is not created, and is used once it is there", async () => {
    const path = join(folderWith(), "late.db");
    const source = closing(sqlite(path));
    expect(await verdicts(source, banned, ["a"])).toEqual([UNAVAILABLE]);
    expect(existsSync(path)).toBe(false);
    renameSync(sqliteFile("CREATE TABLE t (k);"), path);
    expect(await verdicts(source, banned, ["a"])).toEqual(["allow"]);
    expect(() => sqlite(undefined)).toThrow("needs the path");
  });

  test("a file that is swapped for another is read anew", async () => {
    const path = sqliteFile("CREATE TABLE t (k);");
    const source = closing(sqlite(path));
    expect(await verdicts(source, banned, ["a"])).toEqual(["allow"]);
    renameSync(sqliteFile("CREATE TABLE t (k); INSERT INTO t VALUES ('a');"), path);
    expect(await verdicts(source, banned, ["a"])).toEqual([FAILED]);
  });

  test("so is one that is overwritten by a file with as many commits", async () => {
    const banning = (k) => sqliteFile(`CREATE TABLE t (k); INSERT INTO t VALUES ('${k}');`);
    const path = banning("b");
    const source = closing(sqlite(path));
    expect(await verdicts(source, banned, ["a"])).toEqual(["allow"]);
    await sleep(20);
    copyFileSync(banning("a"), path);
    expect(await verdicts(source, banned, ["a"])).toEqual([FAILED]);
  });

  test("a writer's lock is waited for without blocking the event loop, up to the deadline", async () => {
    const path = sqliteFile("CREATE TABLE t (k);");
    using writer = new DatabaseSync(path);
    writer.exec("BEGIN EXCLUSIVE; INSERT INTO t VALUES ('a');");
    await expect(
      rowsOf(closing(sqlite(path, { timeoutMs: 30 })), "SELECT k FROM t"),
    ).rejects.toThrow("limit of 30 ms");
    const waiting = rowsOf(closing(sqlite(path)), "SELECT k FROM t");
    await sleep(30);
    writer.exec("COMMIT");
    expect(await waiting).toEqual([{ k: "a" }]);
  });

  test("a cross join that would take hours ends at the deadline", async () => {
    const rows =
      "CREATE TABLE t AS WITH RECURSIVE r(k) AS (SELECT 1 UNION ALL SELECT k + 1 FROM r WHERE k < 9999) SELECT k FROM r;";
    await expect(
      rowsOf(holding(rows, { timeoutMs: 500 }), "SELECT sum(a.k + b.k + c.k) FROM t a, t b, t c"),
    ).rejects.toThrow("limit of 500 ms");
  });

  test("nothing is ever written", async () => {
    const path = sqliteFile("CREATE TABLE t (k);");
    const [before, source, copy] = [
      readFileSync(path),
      closing(sqlite(path)),
      join(folderWith(), "copy.db"),
    ];
    for (const query of [
      `VACUUM INTO '${copy}'`,
      `ATTACH '${copy}' AS x`,
      "PRAGMA user_version = 1",
      "CREATE TEMP TABLE x (a)",
    ]) {
      await expect(rowsOf(source, query)).rejects.toThrow("not one reading statement");
    }
    expect([readFileSync(path), existsSync(copy)]).toEqual([before, false]);
  });

  test.each(["1 + @id", "1 + :1", "#id", "$_", "1 <@é", "?2"])(
    "%s is not read as NULL",
    async (mark) => {
      const source = holding("CREATE TABLE t (k);");
      await expect(rowsOf(source, `SELECT k FROM t WHERE k = ${mark}`)).rejects.toThrow(
        "foreign_placeholder",
      );
    },
  );

  test("text keeps what follows a NUL", async () => {
    expect(await rowsOf(holding(""), "SELECT 'a' || char(0) || 'b' AS k")).toEqual([{ k: "a\0b" }]);
  });

  test("lookups that missed their deadline in the queue do not hold up later ones", async () => {
    const source = holding("CREATE TABLE t (k);", { timeoutMs: 2000 });
    // Some 10 ms each, so the backlog would take a minute.
    const lookup = { query: "SELECT length(randomblob(:size)) AS n", params: ["size"] };
    await Promise.allSettled(Array.from({ length: 6000 }, () => source.lookup(lookup, [5e6])));
    expect((await source.lookup(lookup, [1])).rows).toEqual([{ n: 1 }]);
  }, 30_000);

  test("a burst of lookups gets each its own answer", async () => {
    const source = holding("CREATE TABLE t (k);");
    const values = Array.from({ length: 1000 }, (_, i) => i);
    const lookup = { query: "SELECT :value AS k", params: ["value"] };
    const answers = await Promise.all(values.map((value) => source.lookup(lookup, [value])));
    expect(answers.map(({ rows }) => rows[0].k)).toEqual(values);
  });
});
