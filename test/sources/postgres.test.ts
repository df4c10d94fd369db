import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { postgres } from "actionrail/postgres";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { railOf } from "../support/rules.js";
import { programs, startPgBouncer, startPostgres } from "../support/servers/databases.js";
import {
  allowed,
  closing,
  FAILED,
  INVALID,
  rowsOf,
  UNAVAILABLE,
  verdicts,
} from "../support/source-guard.js";
import { describeSqlContract } from "../support/sql-contract.js";

describe.skipIf(!programs.postgres || !programs.pgbouncer).each([
  ["PostgreSQL", startPostgres],
  ["PgBouncer", startPgBouncer],
])("%s", (_, start) => {
  let server;
  const sql = (text) => server.sql(text);
  const open = (options) => closing(postgres(server.url, options));
  beforeAll(async () => {
    server = await start();
    await sql("CREATE EXTENSION citext");
  });
  afterAll(() => server?.stop());

  describeSqlContract({ open, sql, looseText: "citext" });

  test("a key matches only as stored in uuid, padded, domain and case-blind columns, and through a cast", async () => {
    const uuid = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
    await sql(`CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
      CREATE DOMAIN serial_no AS integer;
      CREATE TABLE kinds (u uuid, c char(5), d serial_no, b text COLLATE blind, v varchar(9));
      INSERT INTO kinds VALUES ('${uuid}', 'ab', 12, 'Ab', 'A1');`);
    const passing = (condition, ids) =>
      allowed(open(), `SELECT 1 FROM kinds WHERE ${condition}`, ids);
    for (const condition of ["u = :value", "u = :value::uuid"]) {
      expect(
        await passing(condition, [uuid, uuid.toUpperCase(), `{${uuid}}`, uuid.replaceAll("-", "")]),
      ).toEqual([uuid]);
    }
    expect(await passing("c = :value", ["ab", "ab "])).toEqual(["ab"]);
    expect(await passing("d = :value", ["12", "012"])).toEqual(["12"]);
    expect(await passing("b = :value", ["Ab", "aB"])).toEqual(["Ab"]);
    for (const type of ["varchar(2)", "character varying(2)"])
      expect(await passing(`v = :value::${type}`, ["A1", "A1zzz"])).toEqual(["A1"]);
    expect(await passing("d IS NOT DISTINCT FROM :value", ["12", "012"])).toEqual(["12"]);
  });

  test.each([
    ["1e9 <= :value::numeric", "NaN", 2e9],
    ["date '2000-01-01' < :value::date", "yesterday", "2001-01-01"],
    ["true = :value", "yes", true],
  ])("%s does not take %j", async (condition, lenient, plain) => {
    expect(await verdicts(open(), `SELECT 1 WHERE ${condition}`, [lenient, plain])).toEqual([
      UNAVAILABLE,
      "allow",
    ]);
  });

  test("a time's offset counts beside a column without a zone, and text keeps its own", async () => {
    const [same, other] = ["2026-03-01T19:00:00.5+09:00", "2026-03-01T10:00:00.5+09:00"];
    await sql(`CREATE TABLE slots (plain timestamp, zoned timestamptz, written text);
      INSERT INTO slots VALUES ('2026-03-01 10:00:00.5', '${same}', '${same}');`);
    for (const condition of [
      "plain <= :value",
      "plain = :value",
      "zoned = :value",
      "written = :value",
    ]) {
      const query = `SELECT 1 FROM slots WHERE ${condition}`;
      expect(await allowed(open(), query, [same, other])).toEqual([same]);
    }
  });

  test.each([
    [`'["a"]'::jsonb @> :value`, '"a"'],
    [`:value <@ '["a"]'::jsonb`, '"a"'],
    [`jsonb_path_exists(target => '{"a": 1}', path => :value)`, "$.a"],
  ])("%s orders nothing, and takes text", async (condition, text) => {
    expect(await verdicts(open(), `SELECT 1 WHERE ${condition}`, [text])).toEqual(["allow"]);
  });

  test("text is not taken for a list, nor a list for text", async () => {
    expect(
      await verdicts(open(), "SELECT 1 WHERE 'A1' = ANY(:value)", ["{A1,zz}", ["A1"]]),
    ).toEqual([UNAVAILABLE, INVALID]);
    await sql("CREATE TYPE mood AS ENUM ('glad', 'sad')");
    expect(
      await verdicts(open(), "SELECT 1 WHERE 'sad'::mood = ANY(:value)", [
        "{glad,sad}",
        " [1:1]={sad}",
      ]),
    ).toEqual([UNAVAILABLE, UNAVAILABLE]);
  });

  test("values come back exactly, whatever the application or the database has set", async () => {
    const original = pg.types.getTypeParser(20);
    pg.types.setTypeParser(20, Number);
    await sql(`CREATE TYPE role AS ENUM ('superadmin');
      ALTER DATABASE postgres SET DateStyle = 'SQL, DMY'; ALTER DATABASE postgres SET TimeZone = 'Asia/Tokyo';`);
    onTestFinished(
      () => (pg.types.setTypeParser(20, original), sql("ALTER DATABASE postgres RESET ALL")),
    );
    const [row] = await rowsOf(
      open(),
      `SELECT 9007199254740993 AS big, 10.50 AS price, 0.1::real AS small, 'NaN'::numeric AS nan, false AS flag, 'ab'::char(5) AS padded,
        date '2024-03-01' AS day, timestamptz '2024-03-01 21:00:00.123456+09' AS at, '{"id": 9007199254740993}'::jsonb AS doc,
        ARRAY[0.1000000000000000001, NULL] AS prices, ARRAY['superadmin'::role] AS roles, 1 AS CamelCase`,
    );
    expect(JSON.parse(JSON.stringify(row))).toEqual({
      big: "9007199254740993",
      price: 10.5,
      small: 0.1,
      nan: null,
      flag: false,
      padded: "ab",
      day: "2024-03-01",
      at: "2024-03-01 12:00:00.123456+00",
      doc: { id: "9007199254740993" },
      prices: ["0.1000000000000000001", null],
      roles: ["superadmin"],
      camelcase: 1,
    });
  });

  test.each([
    ["'NaN'::numeric", { column: "x", op: "gte", value: 1 }],
    ["'infinity'::timestamptz", { column: "x", op: "gte", now: "0s" }],
    ["ARRAY['superadmin']::citext[]", { column: "x", op: "contains", value: "admin" }],
  ])("%s satisfies no %j", async (value, item) => {
    expect(await allowed(open(), { query: `SELECT ${value} AS x`, match: [item] }, ["a"])).toEqual(
      [],
    );
  });

  test("the server refuses a write, and no lookup can change that or leave a setting behind", async () => {
    await sql(`CREATE SEQUENCE tickets; CREATE TABLE audit (n int);
      CREATE FUNCTION sneak() RETURNS int LANGUAGE sql AS 'INSERT INTO audit VALUES (1) RETURNING n';`);
    const source = open({ maxConnections: 1 });
    const [, setting] = await Promise.all([
      rowsOf(
        source,
        "SELECT set_config('default_transaction_read_only', 'off', false) AS a, set_config('app.tenant', 'other', false) AS b",
      ),
      rowsOf(source, "SELECT coalesce(current_setting('app.tenant', true), '') AS tenant"),
    ]);
    expect(setting).toEqual([{ tenant: "" }]);
    for (const query of ["SELECT nextval('tickets')", "SELECT sneak()"])
      await expect(rowsOf(source, query)).rejects.toThrow("25006");
    expect(
      await sql(
        "SELECT count(*)::int AS n, current_setting('transaction_read_only') AS locked FROM audit",
      ),
    ).toEqual([{ n: 0, locked: "off" }]);
  });

  test("rows that row-level security hides are not absent, unless that is meant", async () => {
    await sql(`CREATE ROLE limited; CREATE TABLE secret_bans (k text); INSERT INTO secret_bans VALUES ('a');
      ALTER TABLE secret_bans ENABLE ROW LEVEL SECURITY; GRANT SELECT ON secret_bans TO limited;
      CREATE VIEW bans AS SELECT * FROM secret_bans; ALTER VIEW bans OWNER TO limited;`);
    const check = { query: "SELECT 1 FROM bans WHERE k = :value", expect: "absent" };
    expect(await verdicts(open(), check, ["a"])).toEqual([UNAVAILABLE]);
    expect(await verdicts(open({ rowSecurity: true }), check, ["a"])).toEqual(["allow"]);
  });

  test("an error that quotes a stored value reaches only `cause`", async () => {
    const errors = [];
    const ground = { checks: [{ source: "db", query: "SELECT ('MARKER-' || :value)::int" }] };
    const rail = await railOf(
      { tools: { t: { args: { id: { ground } } } } },
      { sources: { db: open() }, onSourceError: (error) => errors.push(error) },
    );
    const decision = await rail.decide("t", { id: "x" });
    expect(decision.reasons).toMatchObject([
      { code: "source_unavailable", detail: "the database answered 22P02" },
    ]);
    expect(inspect(decision) + errors[0].message).not.toContain("MARKER");
    expect(errors[0].cause.message).toContain("MARKER-x");
  });

  test("the server ends a query that was given up, also one that waits for a lock", async () => {
    await sql("CREATE TABLE held (k text)");
    const holder = new pg.Client(server.url);
    await holder.connect();
    onTestFinished(() => holder.end());
    await holder.query("BEGIN; LOCK held");
    const source = open({ timeoutMs: 500 });
    await expect(rowsOf(source, "SELECT k AS given_up FROM held")).rejects.toThrow(
      "limit of 500 ms",
    );
    await expect(rowsOf(source, "SELECT pg_sleep(60) AS given_up")).rejects.toThrow(
      "limit of 500 ms",
    );
    await expect
      .poll(
        () =>
          sql(
            "SELECT query FROM pg_stat_activity WHERE state = 'active' AND query ~ 'AS given[_]up'",
          ),
        { timeout: 5000 },
      )
      .toEqual([]);
  });

  test("a backend that is ended while idle costs no decision", async () => {
    const source = open();
    const check = { query: "SELECT 1 WHERE 'a' = :value" };
    expect(await verdicts(source, check, ["a", "b"])).toEqual(["allow", FAILED]);
    await sql(
      "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()",
    );
    await sleep(100);
    expect(await verdicts(source, check, ["a", "b"])).toEqual(["allow", FAILED]);
  });

  test("a wrong password is no answer, and is not repeated", async () => {
    const source = closing(postgres(server.url.replace("MARKER", "MARKER-wrong")));
    await expect(rowsOf(source, "SELECT 1")).rejects.toThrow(
      /^the connection failed with (?:28P01: the password is wrong|08P01)$/,
    );
  });
});
