import { inspect } from "node:util";
import { mysql } from "actionrail/mysql";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { programs, startMariadb, startMysql } from "../support/servers/databases.js";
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

const thousand = "WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM r WHERE n < 1000)";

describe.skipIf(!programs.mariadbd)("MariaDB", () =>
  describeServer(startMariadb, { uuidType: "UUID", readOnly: "tx_read_only" }),
);

describe.skipIf(!programs.mysqld)("MySQL", () =>
  describeServer(startMysql, { uuidType: "CHAR(36)", readOnly: "transaction_read_only" }),
);

function describeServer(start, { uuidType, readOnly }) {
  let server;
  const sql = (text) => server.sql(text);
  const open = (options) => closing(mysql(server.url, options));
  beforeAll(async () => void (server = await start()));
  afterAll(() => server?.stop());

  describeSqlContract({ open, sql, looseText: "VARCHAR(20)" });

  test("a key matches only as stored, through every kind of index and column", async () => {
    const uuid = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
    await sql(`CREATE TABLE kinds (id INT PRIMARY KEY, n BIGINT, u ${uuidType}, l VARCHAR(9) CHARACTER SET latin1, b VARCHAR(9) COLLATE utf8mb4_bin,
        c CHAR(5), e ENUM('open'), day DATE, KEY (n), UNIQUE (l), KEY (b));
      INSERT INTO kinds VALUES (12, 9007199254740993, '${uuid}', 'Jörg', 'ab', 'ab', 'open', '2024-03-01'), (0, 12, NULL, 'x', 'x', 'x', NULL, NULL);`);
    const passing = (column, ids) =>
      allowed(open(), `SELECT 1 AS found FROM kinds WHERE ${column} = :value`, ids);
    expect(await passing("id", [12, "012", "12abc", "12.4", "abc", ""])).toEqual([12]);
    expect(
      await passing("n", ["12", "12abc", "12.4", 12.4, "9007199254740993", "9007199254740992"]),
    ).toEqual(["12", "9007199254740993"]);
    expect(await passing("u", [uuid, uuid.toUpperCase(), uuid.replaceAll("-", "")])).toEqual([
      uuid,
    ]);
    expect(await passing("l", ["Jörg", "JÖRG"])).toEqual(["Jörg"]);
    for (const column of ["b", "c"])
      expect(await passing(column, ["ab", "ab ", 0, false])).toEqual(["ab"]);
    expect(await passing("e", ["open", "OPEN", 1])).toEqual(["open"]);
    expect(await passing("day", ["2024-03-01", "2024-03-01 00:00:00", "2024-03-01junk"])).toEqual([
      "2024-03-01",
      "2024-03-01 00:00:00",
    ]);
  });

  test.each(["", "NOT NULL", "UNIQUE", "NOT NULL UNIQUE"])(
    "no plan takes the value for the stored key of a column INT %s",
    async (constraint) => {
      await sql(`DROP TABLE IF EXISTS planned; CREATE TABLE planned (id INT PRIMARY KEY, k INT ${constraint});
        INSERT INTO planned VALUES (1, 12), (2, 0);`);
      for (const query of [
        "SELECT 1 FROM planned WHERE k IN (:value)",
        "SELECT 1 FROM planned a JOIN planned b ON a.k = b.k WHERE b.k = :value",
        "SELECT 1 FROM planned a LEFT JOIN planned b ON b.k = :value WHERE b.id = a.id",
        "SELECT 1 FROM planned a WHERE EXISTS (SELECT 1 FROM planned WHERE id = a.id AND k = :value)",
        "SELECT 1 FROM (SELECT k, count(*) AS n FROM planned GROUP BY k) AS counted WHERE k = :value",
        "SELECT max(k) AS most FROM planned GROUP BY id HAVING most = :value",
      ]) {
        const passing = await allowed(open(), query, ["12", "12abc", "012", "abc", ""]);
        expect([query, passing]).toEqual([query, ["12"]]);
      }
    },
  );

  test("a ZEROFILL key has one spelling", async () => {
    await sql("CREATE TABLE padded (z INT(5) ZEROFILL, KEY (z)); INSERT INTO padded VALUES (12);");
    const ids = ["00012", "012", "12", "12.0", "12.4"];
    expect(await allowed(open(), "SELECT 1 FROM padded WHERE z = :value", ids)).toEqual(["00012"]);
  });

  test("an amount is compared as an exact number", async () => {
    await sql(
      "CREATE TABLE money (balance DECIMAL(30, 2), written VARCHAR(9)); INSERT INTO money VALUES (9007199254740992, '900');",
    );
    const amounts = [9007199254740992n, 9007199254740993n, "abc"];
    expect(await verdicts(open(), "SELECT 1 FROM money WHERE balance >= :value", amounts)).toEqual([
      "allow",
      "block: grounding_failed",
      INVALID,
    ]);
    expect(
      await allowed(open(), "SELECT 1 FROM money WHERE written >= :value", [900, 1000]),
    ).toEqual([900]);
  });

  test.each([
    "SELECT 1 FROM money WHERE written = 'ORD-' || :value",
    "SELECT 1 FROM money WHERE written = 'a\\' AND balance = :value -- '",
  ])("%s means something else here, and is refused", async (query) => {
    expect(await verdicts(open(), query, ["1"])).toEqual([UNAVAILABLE]);
  });

  test("values come back exactly, whatever the server's zone", async () => {
    await sql(`SET time_zone = '+00:00', sql_mode = '';
      CREATE TABLE exact (big BIGINT UNSIGNED, price DECIMAL(6, 2), small FLOAT, bits BIT(1), tiny TINYINT(1), day DATE, at TIMESTAMP(6), zero DATE, doc JSON);
      INSERT INTO exact VALUES (18446744073709551615, 10.50, 0.1, 0, 2, '2024-03-01', '2024-03-01 12:00:00.123456', '0000-00-00', '{"id": 9007199254740993}');
      SET GLOBAL time_zone = '+09:00', GLOBAL autocommit = 0, GLOBAL sql_select_limit = 0;`);
    onTestFinished(() =>
      sql(
        "SET GLOBAL time_zone = DEFAULT, GLOBAL autocommit = 1, GLOBAL sql_select_limit = DEFAULT",
      ),
    );
    const match = [
      {
        expr: "row.big == 18446744073709551615 && row.price == 10.5 && row.small == 0.1 && row.doc.id == 9007199254740993",
      },
      {
        expr: 'row.at == timestamp("2024-03-01T12:00:00.123456Z") && row.day == timestamp("2024-03-01")',
      },
      { column: "bits", value: false },
    ];
    const passes = async (...items) =>
      (await allowed(open(), { query: "SELECT * FROM exact", match: items }, ["a"])).length === 1;
    for (const item of match) expect([item, await passes(item)]).toEqual([item, true]);
    expect(await passes({ column: "tiny", value: true })).toBe(false);
    expect(await passes({ column: "zero", op: "lt", now: "0s" })).toBe(false);
  });

  test("a time's offset counts in a range, and is never dropped", async () => {
    await sql("CREATE TABLE slots (at DATETIME); INSERT INTO slots VALUES ('2026-03-01 10:00');");
    const times = [
      "2026-03-01T05:00-05:00",
      "2026-03-01T10:00:00+09:00",
      "2026-03-01T10:00:00+00:00",
    ];
    const on = (operator) =>
      verdicts(open(), `SELECT 1 FROM slots WHERE at ${operator} :value`, times);
    expect(await on("<=")).toEqual(["allow", FAILED, "allow"]);
    expect(await on("=")).toEqual([UNAVAILABLE, UNAVAILABLE, "allow"]);
  });

  test("GROUP_CONCAT is not cut short", async () => {
    const query = `${thousand} SELECT length(group_concat(repeat('x', 1999))) AS n FROM r`;
    expect(await rowsOf(open(), query)).toEqual([{ n: 1_999_999 }]);
  });

  test("a deep recursion is not cut short", async () => {
    const query =
      "WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM r WHERE n < 3000) SELECT max(n) AS n FROM r";
    expect(await rowsOf(open(), query)).toEqual([{ n: 3000 }]);
  });

  test("the server refuses a write, also after a lookup has tried to allow it", async () => {
    await sql(`CREATE TABLE audit (n INT);
      CREATE FUNCTION sneak() RETURNS INT BEGIN INSERT INTO audit VALUES (1); RETURN 1; END;
      CREATE FUNCTION unlock_writes() RETURNS INT BEGIN SET SESSION ${readOnly} = 0; RETURN 1; END;`);
    const source = open({ maxConnections: 1 });
    await rowsOf(source, "SELECT unlock_writes()").catch(() => {});
    await expect(rowsOf(source, "SELECT sneak()")).rejects.toThrow("READ_ONLY");
    for (const query of [
      "TRUNCATE audit",
      "SELECT 1 INTO OUTFILE 'x'",
      "SELECT 1 /*! , sneak() */",
    ]) {
      await expect(rowsOf(source, query)).rejects.toThrow("not one reading statement");
    }
    expect(await sql("SELECT * FROM audit")).toEqual([]);
  });

  test("the server ends a query that was given up", async () => {
    await expect(
      rowsOf(
        open({ timeoutMs: 500 }),
        `${thousand} SELECT sum(a.n * b.n * c.n * d.n) AS given_up FROM r a, r b, r c, r d`,
      ),
    ).rejects.toThrow("limit of 500 ms");
    await expect
      .poll(
        () =>
          sql("SELECT info FROM information_schema.processlist WHERE info REGEXP 'AS given[_]up'"),
        { timeout: 5000 },
      )
      .toEqual([]);
  });

  test("a user's first login needs no TLS", async () => {
    await sql("CREATE USER newcomer IDENTIFIED BY 'secret'; GRANT SELECT ON shop.* TO newcomer;");
    const source = closing(mysql(server.url.replace(/app:.*@/, "newcomer:secret@")));
    expect(await rowsOf(source, "SELECT 1 AS n")).toEqual([{ n: 1 }]);
  });

  test("a wrong password is no answer, and no message repeats it", async () => {
    const error = await rowsOf(
      closing(mysql(server.url.replace("MARKER", "MARKER-wrong"))),
      "SELECT 1",
    ).catch((thrown) => thrown);
    expect(error.message).toBe("the connection failed with ER_ACCESS_DENIED_ERROR");
    expect(inspect(error)).not.toContain("MARKER");
    expect(() => mysql(`${server.url}?ssl={"rejectUnauthorized":true}`)).toThrow(
      /^A MySQL Source's URL takes only [^@]*$/,
    );
  });
}
