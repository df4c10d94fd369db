import { describe, expect, test } from "vitest";
import { findKeys } from "../../grammar/sql/keys.js";
import { findNaming } from "../../grammar/sql/naming.js";
import { tokenize } from "../../grammar/sql/tokens.js";
import { codesOf } from "../support/rules.js";

function codesFor(check, tool = {}, file = {}) {
  const args = { id: { ground: { checks: [{ source: "db", ...check }] } }, ...tool.args };
  return codesOf({ ...file, tools: { t: { ...tool, args }, ...file.tools } });
}

describe("a query", () => {
  test.each([
    "select 1 from t where k = %(value)s;",
    "(SELECT 1) UNION (SELECT 2) -- done",
    "WITH a AS (SELECT 1) SELECT * FROM a /* ; DELETE */",
    "SELECT 'delete; it''s 12:30', \"update\", t.update, replace(a, 'b', 'c'), share FROM t",
    "SELECT 'it\\'s' FROM t WHERE k = :value",
    "SELECT j #>> '{a,b}', j ? 'k', a[1:n], x::text, $q$ ; $q$, a @> b FROM t WHERE k = :value::uuid",
    "SELECT 1 FROM t WHERE a LIKE 'x%%(value)s%' AND n %% 2 = 0 AND n % 3 = 0",
    "SELECT substring(a FROM 1 FOR 2) FROM t WHERE k NOT IN %(value)s",
  ])("may be %s", (query) => {
    expect(codesFor({ query, match: [{ column: "a", ctx: "user" }] })).toEqual([]);
  });

  test.each([
    ["UPDATE t SET a = 1", "sql_not_reading"],
    ["PRAGMA query_only = 0", "sql_not_reading"],
    ["EXPLAIN ANALYZE SELECT 1", "sql_not_reading"],
    ["/* nothing */", "sql_not_reading"],
    ["SELECT 1; COMMIT", "sql_not_reading"],
    ["WITH gone AS (DELETE FROM t RETURNING 1) SELECT * FROM gone", "sql_not_reading"],
    ["WITH a AS (SELECT 1) INSERT INTO t SELECT * FROM a", "sql_not_reading"],
    ["SELECT 1 INTO OUTFILE 'x'", "sql_not_reading"],
    ["SELECT 1 FROM t FOR UPDATE", "sql_not_reading"],
    ["SELECT 1 FROM t FOR KEY SHARE", "sql_not_reading"],
    ["SELECT 1 FROM t LOCK IN SHARE MODE", "sql_not_reading"],
    ["SELECT 1 /*!50000 , sleep(9) */", "sql_not_reading"],
    ["SELECT 'open", "sql_unclosed"],
    ["SELECT 1 /* open", "sql_unclosed"],
    ["SELECT 1 WHERE a LIKE '%%%(value)s%%'", "dead_placeholder"],
    ['SELECT 1 WHERE a = "%(value)s"', "dead_placeholder"],
    ["SELECT 1 WHERE a = $$%(value)s$$", "dead_placeholder"],
    ["SELECT 1 WHERE a = ':value'", "dead_placeholder"],
    ["SELECT 1 WHERE a = '{id}'", "dead_placeholder"],
    ["SELECT 1 -- WHERE a = %(value)s", "dead_placeholder"],
    ["SELECT 1 # WHERE a = :value", "dead_placeholder"],
    ...["?", "$1", "%s", "@id", "{value}", "%(value)"].map((mark) => [
      `SELECT 1 WHERE a = ${mark}`,
      "foreign_placeholder",
    ]),
    ["SELECT 1 WHERE a IN %(value)s", "unchecked_list"],
    ["SELECT 1 WHERE a IN (%(id[].a)s)", "unchecked_list"],
    ["SELECT 1 WHERE a = %(id[])s", "invalid_path"],
    ["SELECT 1 WHERE a = %(id[index])s", "name_unavailable"],
    ["SELECT 1 WHERE a = %(args.other)s", "unknown_argument"],
  ])("may not be %s", (query, code) => {
    expect(codesFor({ query })).toEqual([code]);
  });
});

test.each([
  ["orders/{value}", "invalid_url_path"],
  ["//elsewhere.example/{value}", "invalid_url_path"],
  ["https://elsewhere.example/", "invalid_url_path"],
  ["/a/%2E%2E/b", "invalid_url_path"],
  ["/a#{value}", "invalid_url_path"],
  ["/a/{value", "invalid_url_path"],
  ["/a/:value", "foreign_placeholder"],
  ["/a?b=%(value)s", "foreign_placeholder"],
  ["/a/${value}", "foreign_placeholder"],
])("a path may not be %s", (path, code) => {
  expect(codesFor({ path })).toEqual([code]);
});

describe("a bare placeholder is refused where a model could supply context", () => {
  const check = { query: "SELECT 1 WHERE owner = %(user)s" };
  const elsewhere = (tool) => ({ tools: { other: tool } });

  test.each([
    ["declared context", { args: { user: {} } }, { context: { user: "string" } }],
    ["another tool's policy", { args: { user: {} } }, elsewhere({ policy: 'ctx.user != ""' })],
    [
      "another tool's bare placeholder",
      { args: { user: {} } },
      elsewhere({ args: { id: { ground: { checks: [{ source: "db", ...check }] } } } }),
    ],
    ["only a preview names the argument", { write: { preview: "{user}" } }, {}],
  ])("%s", (_, tool, file) => {
    expect(codesFor(check, tool, file)).toEqual(["ambiguous_placeholder"]);
    for (const root of ["args", "ctx"]) {
      expect(codesFor({ query: `SELECT 1 WHERE owner = %(${root}.user)s` }, tool, file)).toEqual(
        [],
      );
    }
  });
});

test.each([
  ["k = :v", ["k = :v"]],
  [':v = s."My Table".k AND NOT (k) = (:w)', [':v = s."My Table".k', "(k) = (:w)"]],
  [
    "k = :v::uuid OR k = CAST(:v AS char(3)) ORDER BY 1",
    ["k = :v::uuid", "k = CAST(:v AS char(3))"],
  ],
  ["k IN :v AND (j IN (:a, :b))", ["k IN :v", "j IN (:a, :b)"]],
  ...[
    "k = :v::timestamp(3) with time zone",
    "k = :v::character varying(9)",
    "k = :v::text::numeric(10, 2)",
    "k = CAST(:v AS UNSIGNED INTEGER)",
    "k = CAST(:v AS DECIMAL(10, 0))",
    "k IS NOT DISTINCT FROM :v",
    ":v IS NOT DISTINCT FROM t.by",
    "((k)) = ((:v))",
    "k = (:v)::int",
    "k = (:v)::national character varying",
    "k = CAST((:v::text) AS int)::bigint",
    "k = CONVERT(:v, SIGNED)",
    "CONVERT(CAST(:v AS CHAR(9)) USING latin1) = k",
  ].map((key) => [`${key} AND j > 0`, [key]]),
  ["j IN (SELECT DISTINCT k = :a FROM u ORDER BY k = :b DESC)", ["k = :a", "k = :b"]],
  [":v = CASE WHEN a THEN k END OR :v = BINARY k OR :v IS NULL OR k IS DISTINCT FROM :v", []],
  ["lower(k) = :v OR k = lower(:v) OR a + k = :v OR k = :v + 1 OR k = :v || 'x'", []],
  ["k = :v COLLATE NOCASE OR k != :v OR k NOT IN :v OR k LIKE :v OR k::text = :v", []],
])("the keys of WHERE %s", (condition, keys) => {
  const sql = `SELECT 1 FROM t WHERE ${condition}`;
  expect(
    findKeys(sql, tokenize(sql, "any")).map(({ start, end }) => sql.slice(start, end)),
  ).toEqual(keys);
});

// `:k` surely names a record, and `:n` may not.
test.each([
  "k = :k AND lower(j) = lower(:k) AND i IN (:k, :k) AND (a, b) = (:k, :k) AND :k = ANY(tags)",
  "f(:n) AND j ->> 'k' = :k AND k IS NOT DISTINCT FROM :k AND k = 'A-' || :k",
  "n >= :n::numeric AND (:n) < n AND CAST(:n AS int) <= n AND n - round(:n, 2) = 0",
  "t BETWEEN :n::date AND (:n)::date AND k = :k ORDER BY 1 LIMIT :n",
  "datetime(:n) < t AND balance_of(:n) > 0 AND (stock ->> :n)::int >= 1",
  "n > CASE WHEN k = :k THEN :n ELSE 0 END AND n > (SELECT :n)",
  "(s, e) OVERLAPS (:n, :n) AND r && tstzrange(:n, :n) AND tags && ARRAY[:n, :n]",
  "k <> :n AND k NOT IN (:n) AND k IS NOT :n AND k IS DISTINCT FROM :n AND NOT (a AND k = :n)",
  "(:n = 0 OR :n::numeric IS NULL OR CAST(:n AS int) = 0) AND EXISTS (SELECT 1 + coalesce(:n, 0))",
  "NOT EXISTS (SELECT 1 FROM u WHERE k = :k) AND (SELECT count(*) FROM u WHERE k = :k) < 3",
  "n >= (WITH p AS (SELECT :n::numeric AS n) SELECT n FROM p)",
  "k = :k && n >= 1",
  "k = :k AND greatest(n, :n) = n AND datediff(t, :n) = 0 AND j = trim(BOTH FROM :k)",
  "k = ANY(ARRAY[:k])",
  "o.order = :k AND :k = o.from AND t.group IN (:k) AND t.case = :k AND t.not = :k AND t.end = :k",
  "t.in > :n AND :n < t.or AND t.like <> :n AND t.between = :k",
])("what names a record in WHERE %s", (condition) => {
  const dialect = condition.startsWith("k = :k &&") ? "mysql" : "postgres";
  const tokens = tokenize(`SELECT 1 FROM t WHERE ${condition}`, dialect);
  const keys = tokens.filter(({ text }) => text === ":k").map(({ start }) => start);
  expect(findNaming(tokens, dialect)).toEqual(new Set(keys));
});

test.each([
  "SELECT * FROM get_order(:k)",
  "SELECT get_order(:k) AS o",
  "SELECT EXISTS (SELECT 1 FROM get_order(:k)) AS e",
  "SELECT 1 FROM t WHERE JSON_CONTAINS(tags, :k)",
  "SELECT may_spend(:k, :n) AS ok",
  "SELECT round(:n, 2) AS wanted FROM account_of(:k)",
  "SELECT least(balance, :n) AS payable FROM t WHERE u = :k",
  "WITH p AS (SELECT round(:n, 2) AS n) SELECT 1 FROM t, p WHERE u = :k AND balance >= p.n",
  "SELECT balance, round(:n, 2) AS wanted FROM treasury WHERE id = 1",
])("a value that is handed to a function displaces no other in %s", (sql) => {
  const tokens = tokenize(sql, "any");
  const keys = tokens.filter(({ text }) => text === ":k").map(({ start }) => start);
  expect(findNaming(tokens, "any")).toEqual(new Set(keys));
});

test("`<=>` compares a key in MySQL, and measures a distance in PostgreSQL", () => {
  const sql = "SELECT k <=> :v AS x FROM t";
  const keysIn = (dialect) => findKeys(sql, tokenize(sql, dialect), dialect).length;
  expect([keysIn("mysql"), keysIn("postgres")]).toEqual([1, 0]);
});
