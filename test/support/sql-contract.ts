import { beforeAll, describe, expect, test } from "vitest";
import { guardOf } from "./rules.js";
import { allowed, FAILED, INVALID, rowsOf, UNAVAILABLE, verdicts } from "./source-guard.js";

/**
 * What every SQL Source promises. `open()` gives one and `sql(text)` changes its database.
 * `looseText` is a column type that ignores letter case.
 */
export function describeSqlContract({ open, sql, looseText }) {
  describe("a key matches only as stored", () => {
    const spellings = ["ORD-a", "ord-a", "ORD-A", "ORD-a ", "ÖRD-á"];

    beforeAll(() =>
      sql(`CREATE TABLE loose (id ${looseText}, n INTEGER, price NUMERIC(6, 2));
        INSERT INTO loose VALUES ('ORD-a', 12, 10.50), ('😀', 0, 1), ('twin', 1, 1), ('TWIN', 2, 1);`),
    );

    test("though the database matches it loosely", async () => {
      expect(await rowsOf(open(), "SELECT n FROM loose WHERE id = :value", "ord-a")).toEqual([
        { n: 12 },
      ]);
    });

    test.each([
      "SELECT 1 AS found FROM loose WHERE id = %(value)s",
      "SELECT 1 AS found FROM loose l WHERE %(value)s = l.id LIMIT 1",
      "SELECT 1 AS found FROM loose WHERE ((id)) = :value AND :value = CASE WHEN n < 99 THEN id END",
      "SELECT id FROM loose GROUP BY id HAVING id = :value",
      "WITH c AS (SELECT n FROM loose WHERE id = :value) SELECT n FROM c UNION SELECT n FROM c",
      "SELECT 1 AS found FROM loose WHERE n = 99 OR id IN (%(value)s)",
      "SELECT 1 AS found FROM (SELECT count(*) AS c FROM loose WHERE id = :value) AS t WHERE c > 0",
      "SELECT 1 AS found FROM loose WHERE n IN (SELECT n FROM loose WHERE id = :value); -- nested",
      "SELECT 1 AS found FROM loose a LEFT JOIN loose b ON b.id = :value WHERE b.n = a.n",
    ])("in %s", async (query) => {
      expect(await allowed(open(), query, [...spellings, "😀", "😡", 0, false])).toEqual([
        "ORD-a",
        "😀",
      ]);
    });

    test("for an integer", async () => {
      const ids = [12, "12", "012", "+12", " 12", "12 ", "12.0", "12abc", "1.2e1", 12.4, "abc", ""];
      expect(await allowed(open(), "SELECT 1 AS found FROM loose WHERE n = :value", ids)).toEqual([
        12,
        "12",
      ]);
    });

    test("in a list of 10,000", async () => {
      const [numbers, texts] = [(i) => 100 + i, (i) => `none-${i}`].map((make) =>
        Array.from({ length: 9_999 }, (_, i) => make(i)),
      );
      const finding = (column, lists) => {
        const query = `SELECT n FROM loose WHERE ${column} IN :value`;
        return verdicts(
          open({ timeoutMs: 30_000 }),
          { query, match: [{ rows: "eq", value: 1 }] },
          lists,
        );
      };
      expect(
        await finding("n", [
          [...numbers, 12],
          [...numbers, 12, 13],
        ]),
      ).toEqual(["allow", INVALID]);
      expect(
        await finding("id", [
          [...texts, "ORD-a"],
          [...texts, "ord-a"],
        ]),
      ).toEqual(["allow", FAILED]);
    });

    test("in a list, and in a `let`", async () => {
      const check = {
        query: "SELECT n FROM loose WHERE id IN :value",
        match: [{ expr: "size(rows) == size(value)" }],
      };
      expect(
        await verdicts(open(), check, [
          ["ORD-a", "😀"],
          ["ord-a", "😀"],
        ]),
      ).toEqual(["allow", FAILED]);
      const found = { source: "db", query: "SELECT n FROM loose WHERE id = %(id)s" };
      const decide = await guardOf(
        { let: { found }, args: { id: { policy: "found[0].n == 12" } } },
        { sources: { db: open() } },
      );
      expect([await decide({ id: "ORD-a" }), await decide({ id: "ord-a" })]).toEqual([
        "allow",
        "block: evaluation_error",
      ]);
    });

    test("and the rule must hold for the query as written too", async () => {
      const query = "SELECT n FROM loose WHERE id = :value";
      expect(await allowed(open(), { query, expect: "absent" }, ["ord-a", "other"])).toEqual([
        "other",
      ]);
      expect(
        await allowed(open(), { query, match: [{ column: "n", value: 1 }] }, ["twin"]),
      ).toEqual([]);
      expect(
        await allowed(open(), { query, match: [{ column: "n", op: "lte", value: 2 }] }, [
          "twin",
          "Twin",
        ]),
      ).toEqual(["twin"]);
    });

    test("unless it is no key, or the check says so", async () => {
      const query = "SELECT 1 AS found FROM loose WHERE";
      expect(
        await allowed(open(), { query: `${query} id = :value`, exact: false }, ["ord-a"]),
      ).toEqual(["ord-a"]);
      expect(await allowed(open(), `${query} lower(id) = lower(:value)`, ["ord-A"])).toEqual([
        "ord-A",
      ]);
      expect(await allowed(open(), `${query} price = :value`, [10.5, "10.50", 10.51])).toEqual([
        10.5,
        "10.50",
      ]);
    });
  });

  describe("a query", () => {
    beforeAll(() =>
      sql(
        "CREATE TABLE mixed (n INTEGER, t VARCHAR(9)); INSERT INTO mixed VALUES (7, '7'), (8, '8%');",
      ),
    );

    test("may use one value in places of different types, beside percent signs", async () => {
      const query =
        "SELECT n FROM mixed WHERE n = :value AND t = :value AND n %% 2 = 1 AND t LIKE '7%%' AND '12:30%' <> ''";
      expect(await verdicts(open(), query, [7, "7", 8])).toEqual(["allow", "allow", FAILED]);
    });

    test.each([
      ["two columns of one name", "SELECT 1 AS a, 2 AS a FROM mixed WHERE n = :value"],
      ["an unknown table", "SELECT 1 FROM nowhere WHERE n = :value"],
      ["an unknown column", "SELECT 1 FROM mixed WHERE nothing = :value"],
    ])("with %s is not zero rows", async (_, query) => {
      expect(await verdicts(open(), { query, expect: "absent" }, [0])).toEqual([UNAVAILABLE]);
    });

    test.each(["n BETWEEN abs(0 - 1) AND :value", ":value NOT BETWEEN 1 AND n"])(
      "takes no text for the number in %s",
      async (condition) => {
        const query = `SELECT n FROM mixed WHERE ${condition}`;
        expect(await verdicts(open(), query, [9, "9abc"])).toEqual(["allow", INVALID]);
      },
    );

    test("coerces no declared text that it orders, unless it is cast", async () => {
      const args = {
        id: {
          type: "string",
          ground: {
            checks: [
              { source: "db", query: "SELECT n FROM mixed WHERE n + 0 > :value", expect: "absent" },
            ],
          },
        },
      };
      expect(await verdicts(open(), {}, ["7", "9", "9 or so"], { args })).toEqual([
        FAILED,
        "allow",
        UNAVAILABLE,
      ]);
      const query = "SELECT n FROM mixed WHERE t > CAST(:value AS CHAR(2))";
      expect(await rowsOf(open(), query, "7x")).toEqual([{ n: 8 }]);
    });

    test("that does not only read is refused by the Source itself", async () => {
      const source = open();
      for (const query of [
        "DELETE FROM mixed",
        "SELECT 1; DELETE FROM mixed",
        "-- nothing",
        "DROP TABLE mixed",
      ]) {
        await expect(rowsOf(source, query)).rejects.toThrow("not one reading statement");
      }
      expect(await rowsOf(source, "SELECT count(*) AS n FROM mixed")).toEqual([{ n: 2 }]);
    });

    test("sees each commit at once, and follows a changed schema", async () => {
      await sql("CREATE TABLE moving (k INTEGER, a INTEGER); INSERT INTO moving VALUES (1, 1);");
      const [source, lookup] = [
        open(),
        { query: "SELECT * FROM moving WHERE k = :value", params: ["value"] },
      ];
      const all = async () =>
        (await Promise.all([1, 1, 1].map((k) => source.lookup(lookup, [k])))).map(
          ({ rows }) => rows,
        );
      for (let i = 0; i < 4; i++) expect(await all()).toEqual(Array(3).fill([{ k: 1, a: 1 }]));
      await sql("ALTER TABLE moving ADD COLUMN b INTEGER; UPDATE moving SET a = 2, b = 3;");
      expect(await all()).toEqual(Array(3).fill([{ k: 1, a: 2, b: 3 }]));
      await sql("ALTER TABLE moving DROP COLUMN a;");
      expect(await all()).toEqual(Array(3).fill([{ k: 1, b: 3 }]));
      await sql("DROP TABLE moving;");
      await expect(all()).rejects.toThrow("the database answered");
    });
  });
}
