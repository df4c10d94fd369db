import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { check, guardOf } from "../support/rules.js";
import { root } from "../support/scratch.js";

/** Each diagnostic as its code and the text that it underlines. */
function found(rules, files) {
  return check(rules, files).diagnostics.map(
    ({ code, file, at }) => `${code} ${file.text.slice(at.start, at.end)}`,
  );
}

const NAMES = "a b x amount fee age path url to host file branch command dest items amounts";
const declared = Object.fromEntries(NAMES.split(" ").map((name) => [name, {}]));

/** A tool with these policies, and more keys in YAML. */
function policies(written, more = "") {
  const list = [written].flat().map((policy) => `      - |-\n        ${policy}\n`);
  return `tools:\n  t:\n    args: ${JSON.stringify(declared)}\n    policy:\n${list.join("")}${more}`;
}

const grounded = (query, rest = "", args = "") =>
  `tools:\n  t:\n    args:\n      ${args}\n      id: { ground: { checks: [{ source: db, query: "${query}", ${rest} }] } }\n`;
const matching = (items, args) =>
  grounded("SELECT * FROM t WHERE id = :value", `match: [${items}]`, args);
const fixOf = (rules) => /`(.*)`/.exec(check(rules).diagnostics[0].help)[1];

describe("constant conditions", () => {
  test.each([
    "true",
    "1 + 1 == 2",
    '"ab".startsWith("a")',
    'duration("1h") < duration("2h")',
    "x == x",
    "ctx.user == ctx.user",
    "x + 1 <= x + 1",
    "a != 1 || a != 2",
    'a != "x" or a != "y"',
    "a > 100 || a < 200",
    "a < b + 1 || a >= b + 1",
    "size(x) >= 0",
    "-1 < size(x)",
    "size(x) == 0 || size(x) >= 1",
    "abs(a) >= 0",
    "ctx.admin || !ctx.admin",
    "ctx.admin || true",
    'x.contains("")',
    "a > 1 ? a > 0 : a < 5",
  ])("%s is always true", (policy) => {
    expect(found(policies(policy))).toEqual([`always_true ${policy}`]);
  });

  test.each([
    "1 > 2",
    "x != x",
    "amount > 200 && amount < 100",
    "200 < amount < 100",
    "a >= 5 && b > 0 && a < 5",
    'a == "x" && a == "y"',
    "a in [1, 2] && a > 2",
    "a in []",
    "0 < size(x) < 1",
    "size(x) < 0",
    "has(args.a) && !has(args.a)",
    "a > 9007199254740993 && a < 9007199254740993",
  ])("%s is always false", (policy) => {
    expect(found(policies(policy))).toEqual([`always_false ${policy}`]);
  });

  test.each([
    "false",
    "a != 1 && a != 2",
    "a != 1 || b != 2",
    "a >= 5 && a <= 5",
    "0 < a < 1",
    "a > 9007199254740992 && a < 9007199254740993",
    "a == ctx.a",
    "size(x) > 0",
    "a > 1 ? true : b > 1",
    "items.exists(i, i == 1) && items.exists(i, i == 2)",
    "1 / 0 == 1",
  ])("%s draws no warning", (policy) => {
    expect(found(policies(policy))).toEqual([]);
  });

  test.each([
    ["b > 0 && (a != 1 || a != 2)", "always_true (a != 1 || a != 2)"],
    ["0 <= size(x) < 5", "always_true 0 <= size(x)"],
    ["items.all(i, i == i)", "always_true i == i"],
    ["a == a && b == b", "always_true a == a"],
    ["!(a == a)", "always_true (a == a)"],
  ])("in %s the cause is underlined", (policy, warning) => {
    expect(found(policies(policy))).toEqual([warning]);
  });

  test("`let` names are followed", () => {
    const rules = policies("twice > cap && 2 * a < 5", "    let: { cap: 2 * 50, twice: 2 * a }");
    expect(found(rules)).toEqual(["always_false twice > cap && 2 * a < 5"]);
  });

  test("a shared condition is blamed for the tool where it is constant", () => {
    const rules = `tools:
  one: { let: { cap: 0 }, args: { a: { policy: &capped 1 < a < cap } } }
  two: { let: { cap: 5 }, args: { a: { policy: *capped } } }`;
    expect(check(rules).diagnostics.map(({ message }) => message)).toEqual([
      "This condition can never be true in `one`.",
    ]);
  });

  test("`true` is meant where it lifts `unruled`", () => {
    expect(found(`unruled: hold\n${policies("true")}`)).toEqual([]);
  });

  test("a `when` that is never true turns its check off", () => {
    expect(found(grounded("SELECT :value", "when: false"))).toEqual(["always_false false"]);
  });

  test("policies that exclude each other", () => {
    expect(found(policies(["a > 200", "b > 0", "a < 100"]))).toEqual([
      "contradictory_rules a < 100",
    ]);
  });

  test("a policy that may be skipped excludes none under another key", () => {
    const rules =
      "tools: { t: { args: { a: { policy: a > 5 }, b: { optional: true, policy: a < 5 } } } }";
    expect(found(rules)).toEqual([]);
  });

  test.each([
    ["{ column: s, value: paid }", "{ column: s, value: sent }"],
    ["{ column: s, op: in, value: [a, b] }", "{ column: s, op: not_in, value: [a, b] }"],
    ["{ column: n, op: gt, value: 5 }", "{ column: n, op: lt, value: 5 }"],
    ["{ rows: eq, value: 0 }", "{ column: s, value: paid }"],
  ])("%s excludes %s", (first, second) => {
    expect(found(matching(`${first}, ${second}`))).toEqual([`contradictory_rules ${second}`]);
  });

  test.each([
    "{ column: s, value: 1 }, { column: s, value: '1' }",
    "{ column: d, value: '2026-01-01T00:00:00Z' }, { column: d, value: '2026-01-01T01:00:00+01:00' }",
    "{ rows: gte, value: 0 }, { expr: 'rows.all(r, r.ok)' }",
  ])("%s can hold", (items) => {
    expect(found(matching(items))).toEqual([]);
  });
});

describe("lower bounds", () => {
  test.each([
    ["amount <= 200", "amount <= 200"],
    ["200 > amount", "200 > amount"],
    ["!(amount > 200)", "(amount > 200)"],
    ['amount <= 200 || ctx.role == "manager"', "amount <= 200"],
    ["amount != 0 && amount < 5", "amount < 5"],
    ["ctx.balance - amount >= 0", "ctx.balance - amount >= 0"],
    ["double(amount) * 100 <= 200", "double(amount) * 100 <= 200"],
    ["items.all(i, i.unitPrice < 5)", "i.unitPrice < 5"],
    ["sum(amounts) <= 200", "sum(amounts) <= 200"],
  ])("%s has none", (policy, underlined) => {
    expect(found(policies(policy))).toEqual([`no_lower_bound ${underlined}`]);
  });

  test.each([
    ["0 < amount <= 200"],
    ["amount <= 200", "amount >= 1"],
    ["amount <= 200", "!(amount < 0)"],
    ["amount <= 200", "amount in [5, 500]"],
    ["amount <= 200", "amount == ctx.due"],
    ["abs(amount) <= 200"],
    ["-1 * amount <= 200"],
    ["sum(amounts) <= 200", "amounts.all(one, one > 0)"],
    ["sum(amounts) <= 200", "min(amounts) > 0"],
    ["size(amounts) <= 5"],
    ["ctx.amount <= 200"],
    ["age <= 200"],
  ])("%s, %s draws no warning", (...written) => {
    expect(found(policies(written))).toEqual([]);
  });

  test("a match item caps an amount, or bounds it", () => {
    const capped = "amount: { policy: amount <= 200 }";
    expect(found(matching("{ column: total, op: gte, arg: amount }", "amount: {}"))).toEqual([
      "no_lower_bound total",
    ]);
    expect(found(matching("{ column: least, op: lte, arg: amount }", capped))).toEqual([]);
    expect(found(matching("{ column: total, arg: amount }", capped))).toEqual([]);
    expect(found(matching("{ expr: amount >= row.least }", capped))).toEqual([]);
  });

  test("a `when` caps nothing", () => {
    expect(found(grounded("SELECT :value", "when: amount > 10", "amount: {}"))).toEqual([]);
  });

  test("what a limit adds up is an amount", () => {
    const limit = "    limits: [{ sum: x, window: 1h, max: 5 }]";
    expect(found(policies("a > 0", limit))).toEqual(["no_lower_bound x"]);
    expect(found(policies("x > 0", limit))).toEqual([]);
  });

  test("a tool that only reads moves no amount", () => {
    expect(found(policies("amount <= 200", "    kind: read"))).toEqual([]);
  });

  test("a schema's `enum` is enforced and counts; its `minimum` is not", () => {
    const under = (amount) =>
      found("definitions: tools.json\ntools: { t: { policy: amount <= 200 } }", {
        "tools.json": [{ name: "t", inputSchema: { type: "object", properties: { amount } } }],
      });
    expect(under({ type: "number", enum: [5, 500] })).toEqual([]);
    expect(under({ type: "number", minimum: 0 })).toEqual(["no_lower_bound amount <= 200"]);
  });
});

describe("prefixes and suffixes", () => {
  test.each([
    ["amount <= 200", "no_lower_bound", { amount: 5 }, { amount: -5 }],
    ['path.startsWith("/srv")', "path_prefix", { path: "/srv/a" }, { path: "/srv/../etc" }],
    ['dest.startsWith("/srv/")', "path_prefix", { dest: "/srv/a" }, { dest: "/srv/../etc" }],
    ['file.startsWith("docs/")', "path_prefix", { file: "docs/a" }, { file: "docs/../.env" }],
    [
      'path.startsWith("/home/" + ctx.user)',
      "path_prefix",
      { path: "/home/ana/a" },
      { path: "/home/anais" },
    ],
    [
      'x.startsWith("https://a.test")',
      "url_prefix",
      { x: "https://a.test/" },
      { x: "https://a.test@b.test" },
    ],
    [
      "url.startsWith(ctx.base)",
      "url_prefix",
      { url: "https://a.test/" },
      { url: "https://a.test.b.test" },
    ],
    ['to.endsWith("a.test")', "domain_suffix", { to: "x@a.test" }, { to: "x@nota.test" }],
    [
      'x.lowerAscii().endsWith("example.com")',
      "domain_suffix",
      { x: "x@example.com" },
      { x: "x@notexample.com" },
    ],
    ["to.endsWith(ctx.domain)", "domain_suffix", { to: "x@a.test" }, { to: "x@nota.test" }],
    [
      'host(url).endsWith("a.test")',
      "domain_suffix",
      { url: "https://www.a.test" },
      { url: "https://nota.test" },
    ],
    [
      'url.endsWith(".a.test")',
      "domain_suffix",
      { url: "https://a.test" },
      { url: "https://b.test/.a.test" },
    ],
  ])("the fix for %s stops what it lets through", async (policy, code, good, bad) => {
    expect(found(policies(policy))).toEqual([`${code} ${policy}`]);
    const fix = fixOf(policies(policy));
    expect(found(policies(fix))).toEqual([]);
    const ctx = { user: "ana", base: "https://a.test", domain: "a.test" };
    const weak = await guardOf({ args: declared, policy });
    const fixed = await guardOf({ args: declared, policy: fix });
    expect([await weak(bad, ctx), await fixed(bad, ctx), await fixed(good, ctx)]).toEqual([
      "allow",
      "hold: policy_failed",
      "allow",
    ]);
  });

  test("a blocklist of prefixes misses other spellings", () => {
    expect(
      found(policies(['!path.startsWith("/etc/")', '!url.startsWith("https://a.test/")'])),
    ).toEqual([
      'path_prefix path.startsWith("/etc/")',
      'url_prefix url.startsWith("https://a.test/")',
    ]);
  });

  test.each([
    'x.startsWith("ORD-")',
    'branch.startsWith("feature/")',
    'command.startsWith("/help")',
    'path.startsWith("/")',
    '!path.startsWith(".")',
    'ctx.path.startsWith("/srv/")',
    'path.startsWith("/srv/") && !path.contains("..")',
    'under(path, "/srv") && path.startsWith("/srv/a")',
    'url.startsWith("https://")',
    'url.startsWith("https://a.test/")',
    'url.startsWith("s3://bucket")',
    'to.endsWith("@example.com")',
    '!to.endsWith("example.com")',
    'host(url).endsWith(".example.com")',
    'file.endsWith("command.com")',
    'x.endsWith(".tar.gz")',
    'url.endsWith(".pdf")',
    'url.endsWith(".tar.gz")',
    'url.endsWith("index.html")',
  ])("%s draws no warning", (policy) => {
    expect(found(policies(policy))).toEqual([]);
  });
});

describe("aggregates", () => {
  const COUNT = "SELECT count(*) AS n FROM t WHERE id = :value";

  test.each([
    COUNT,
    "SELECT coalesce(SUM(a), 0) FROM t WHERE id = :value LIMIT 1",
    "WITH u AS (SELECT a FROM t GROUP BY a) SELECT max(a) FROM u WHERE a = :value",
    "SELECT EXISTS (SELECT 1 FROM t WHERE id = :value)",
  ])("%s always has a row", (query) => {
    expect(found(grounded(query))).toEqual([`rows_of_aggregate "${query}"`]);
    expect(found(grounded(query, "expect: absent"))).toEqual([`rows_of_aggregate "${query}"`]);
  });

  test.each([
    `${COUNT} GROUP BY a`,
    `${COUNT} HAVING count(*) > 0`,
    `${COUNT} UNION SELECT 1`,
    `${COUNT} LIMIT 0`,
    "SELECT count(*) OVER () FROM t WHERE id = :value",
    "SELECT (SELECT count(*) FROM u) FROM t WHERE id = :value",
    "SELECT 1 FROM t WHERE id = :value AND a = (SELECT max(a) FROM t)",
    "SELECT max(a, b), count, 'sum(a)' FROM t WHERE id = :value",
    "SELECT 1 WHERE EXISTS (SELECT 1 FROM t WHERE id = :value)",
  ])("%s may have none", (query) => {
    expect(found(grounded(query))).toEqual([]);
  });

  test.each([
    ["{ rows: gt, value: 0 }", ["rows_of_aggregate { rows: gt, value: 0 }"]],
    ["{ expr: size(rows) < 3 }", ["rows_of_aggregate size(rows)"]],
    ["{ column: n, value: 0 }", []],
    ["{ rows: eq, value: 1 }, { column: n, value: 0 }", []],
  ])("match: %s", (items, warnings) => {
    expect(found(grounded(COUNT, `match: [${items}]`))).toEqual(warnings);
  });

  test("a `let` lookup that is counted", () => {
    const lookup = "    let: { r: { source: db, query: SELECT count(*) FROM t } }";
    expect(found(policies("size(r) == 0", lookup))).toEqual(["rows_of_aggregate size(r)"]);
  });
});

describe("`all` over a lookup", () => {
  const QUERY = "SELECT ok FROM t WHERE id = :args.x";
  const lets = `    let: { r: { source: db, query: "${QUERY}" } }`;

  test.each(["r.all(o, o.ok)", "r.map(o, o.n).all(n, n > 0)"])(
    "%s is true of no rows",
    (policy) => {
      expect(found(policies(policy, lets))).toEqual([`all_of_no_rows ${policy}`]);
    },
  );

  test.each([
    ["size(r) > 0 && r.all(o, o.ok)"],
    ["r.all(o, o.ok)", "r[0].n > 0"],
    ["r.all(o, o.ok)", "r != []"],
    ["!r.exists(o, !o.ok)"],
    ["!r.all(o, o.ok)"],
    ["items.all(o, o.ok)"],
  ])("%s, %s draws no warning", (...written) => {
    expect(found(policies(written, lets))).toEqual([]);
  });

  test("a check on the same query needs a row", () => {
    const rules = `${grounded(QUERY, "", "x: { policy: 'r.all(o, o.ok)' }")}${lets}`;
    expect(found(rules)).toEqual([]);
  });
});

describe("bare placeholders", () => {
  const asking = (name, user) =>
    found(grounded(`SELECT 1 FROM t WHERE id = :id AND u = :${name}`, "", `user: ${user}`));

  test("draw a warning only for an argument that nothing tests", () => {
    expect(asking("user", "{ type: string }")).toEqual(["unruled_placeholder :user"]);
    expect(asking("user", "{ policy: user == ctx.me }")).toEqual([]);
    expect(asking("args.user", "{}")).toEqual([]);
    expect(asking("tenant", "{}")).toEqual([]);
  });

  test("count in a `let` only where it is read", () => {
    const lets = "    let: { r: { source: db, query: 'SELECT :x' } }";
    expect(found(policies("size(r) > 0", lets))).toEqual(["unruled_placeholder :x"]);
    expect(found(policies("a > 0", lets))).toEqual([]);
  });
});

test("a named check is used by `use` or by an alias", () => {
  const rules = `checks:
  used: { source: db }
  aliased: &aliased { source: db }
  forgotten: { source: db }
tools: { t: { args: { id: { ground: { checks: [use: used, *aliased] } } } } }`;
  expect(found(rules)).toEqual(["unused_check forgotten"]);
});

test("they wait until the errors are fixed", () => {
  expect(found(policies(["amount <= 200", "amont > 0"]))).toEqual(["unknown_name amont"]);
});

test.each(["refunds", "retail"])("the %s example draws none", (name) => {
  const read = (file) => readFileSync(join(root, "examples", name, file), "utf8");
  expect(found(read(`${name}.yaml`), { "tools.json": read("tools.json") })).toEqual([]);
});

test("`let` names that double at each step are reviewed once each", () => {
  const lets = { n0: "amount", c0: "a > 0", s0: '"/x"' };
  for (let i = 1; i <= 60; i++) {
    lets[`n${i}`] = `n${i - 1} + n${i - 1}`;
    lets[`c${i}`] = `c${i - 1} && c${i - 1}`;
    lets[`s${i}`] = `s${i - 1} + s${i - 1}`;
  }
  const rules = policies(
    ["n60 < 5", "c60 && a < 0", "x.startsWith(s60)"],
    `    let: ${JSON.stringify(lets)}`,
  );
  expect(found(rules)).toEqual(["no_lower_bound n60 < 5", "always_false c60 && a < 0"]);
});
