import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { diffRuleSets } from "../../compiler/analyze/diff/index.js";
import { Solver } from "../../compiler/analyze/diff/solve/solver.js";
import { check, railOf } from "../support/rules.js";
import { read } from "../support/scratch.js";
import { edits } from "./retail-edits.js";

const solver = new Solver();

function diff(before, after, files, options) {
  const [a, b] = [before, after].map((rules) => {
    const { ir, diagnostics } = check(rules, files);
    return ir ?? expect.unreachable(diagnostics[0].message);
  });
  return diffRuleSets(a, b, { solver, ...options });
}

async function diffTool(before, after, options) {
  return (await diff({ tools: { t: before } }, { tools: { t: after } }, {}, options))[0];
}

describe("an edit of the retail rules", () => {
  const rules = read("examples/retail/retail.yaml");
  const files = { "tools.json": read("examples/retail/tools.json") };
  test.each(edits)("%s", async (_, from, to, verdicts) => {
    expect(rules).toContain(from);
    const changed = (await diff(rules, rules.replace(from, to), files)).filter(
      ({ verdict }) => verdict !== "same",
    );
    expect(Object.fromEntries(changed.map(({ tool, verdict }) => [tool, verdict]))).toEqual(
      verdicts,
    );
    for (const { verdict, examples, reason } of changed)
      expect([examples.length > 0, reason !== undefined]).toEqual([
        verdict !== "unknown",
        verdict === "unknown",
      ]);
  });
});

const args = {
  n: { type: "number" },
  i: { type: "integer" },
  s: { type: "string" },
  xs: { type: "list" },
  o: { type: "object" },
};
const policy = (text) => ({ policy: text, args });
const blocking = (expr) => policy({ expr, on_fail: "block" });

test.each([
  ["n <= 200", "n <= 250", "looser"],
  ["n <= 200", "n < 200.01", "looser"],
  ["i <= 200", "i < 201", "same"],
  ["n * 100 <= 20000", "n <= 200", "same"],
  ["n / 100 <= 2", "n / 100 <= 1.5", "stricter"],
  ["n <= 9007199254740993", "n <= 9007199254740992", "stricter"],
  ["abs(n) <= 5", "-5 <= n <= 5", "same"],
  ["i > 0", "i > 0 && i % 2 == 0", "stricter"],
  ["n <= ctx.max", "n <= ctx.max * 2", "mixed"],
  ["n > 0 || ctx.admin", "ctx.admin || n > 0", "mixed"],
  [
    'n <= {"gold": 500, "basic": 200}[ctx.tier]',
    'n <= {"gold": 600, "basic": 200}[ctx.tier]',
    "looser",
  ],
  ['n <= (s == "EUR" ? 200 : 100)', 'n <= 100 && s != "" || s == "EUR" && n <= 200', "stricter"],
  ["size(s) <= 500", "size(s) <= 5000", "looser"],
  ['s.startsWith("ORD")', 's.startsWith("ORD-")', "stricter"],
  ['s.endsWith("@a.com")', 's.endsWith("a.com")', "looser"],
  ['s.matches("^[A-Z]{2,3}$")', 's.matches("^[A-Z]{3}$")', "stricter"],
  ['s.matches("^(a|b)$")', 's in ["a", "b"]', "same"],
  ['s.lowerAscii() in ["eur", "usd"]', 's.lowerAscii() == "eur"', "stricter"],
  ['s >= "2026-01-01"', 's >= "2026-02-01"', "stricter"],
  ['host(s) == "a.com"', 'host(s) in ["a.com", "b.com"]', "looser"],
  ['domain(s) in ["a.com", "b.com"]', 'domain(s) == "a.com"', "stricter"],
  ['under(s, "/srv")', 'under(s, "/srv/public/")', "stricter"],
  ['under(s, "/srv/a")', 'under(s, "/srv/b")', "mixed"],
  ['timestamp(s) > now - duration("30d")', 'timestamp(s) > now - duration("60d")', "looser"],
  ['timestamp(s) > now - duration("1d")', 'now - duration("24h") < timestamp(s)', "same"],
  // A duration cannot span three centuries.
  ["timestamp(s) > now", 'timestamp(s) - now > duration("0s")', "stricter"],
  ['now.getHours("Europe/Berlin") < 17', 'now.getHours("Europe/Berlin") < 18', "looser"],
  ["xs.all(x, x <= 10)", "xs.all(x, x <= 5)", "stricter"],
  ["n < 5 && i > 0", "n < 5 && i > 1", "stricter"],
  ["xs.all(x, x > 0)", "!xs.exists(x, x <= 0)", "same"],
  ["xs.all(x, x.tags.all(t, t > 0))", "xs.all(x, x.tags.all(t, t > 1))", "stricter"],
  ["size(xs) <= 100 && xs.all(x, x > 0)", "size(xs) <= 50 && xs.all(x, x > 0)", "stricter"],
  ["sum(xs.map(x, x.price)) <= 100", "sum(xs.map(x, x.price)) <= 90", "stricter"],
  ["max(xs) <= 100", "max(xs) <= 110", "looser"],
  ["size(xs.filter(x, x > 0)) <= 1", "size(xs.filter(x, x > 0)) <= 3", "looser"],
  ["size(xs) > 0", "size(xs) > 0 && unique(xs)", "stricter"],
  ['xs == ["a"]', 'xs == ["a", "b"]', "mixed"],
  ["!has(o.a) || o.a > 0", "o.a > 0", "stricter"],
  ['s.reverse() == "ab"', 's == "ba"', "unknown"],
])("`%s` to `%s` is %s", async (before, after, verdict) => {
  const found = await diffTool(blocking(before), blocking(after));
  expect(found).toMatchObject({
    verdict,
    reason: verdict === "unknown" ? expect.stringContaining("`reverse()`") : undefined,
  });
});

test("an example is the edge of what changed, and nothing more", async () => {
  const { examples } = await diffTool(policy("n <= 200"), policy("n <= 250"));
  expect(examples).toMatchObject([{ before: "hold", after: "allow" }]);
  expect(examples[0]).toMatchObject({ args: { n: 250 }, ctx: {}, rows: [] });
});

test("a clause that now stops first lets a malformed call be held, and so approved", async () => {
  const { examples } = await diffTool(policy("n <= 200 && i > 0"), policy("n <= 100 && i > 0"));
  expect(examples.map(({ before, after }) => `${before} ${after}`)).toEqual([
    "block hold",
    "allow hold",
  ]);
  const apart = await diffTool(policy(["n <= 200", "i > 0"]), policy(["n <= 100", "i > 0"]));
  expect(apart.verdict).toBe("stricter");
});

test("each loosened rule gets an example", async () => {
  const { examples } = await diffTool(policy(["n <= 1", "i <= 1"]), policy(["n <= 2", "i <= 2"]));
  expect(new Set(examples.flatMap(({ reasons }) => reasons.map(({ rule }) => rule)))).toEqual(
    new Set(["t/policy", "t/policy-2"]),
  );
});

test("without time for a proof, the verdict is unknown", async () => {
  const cubes = "i * i * i + o.a * o.a * o.a != o.b * o.b * o.b";
  const whole = "i > 0 && o.a > 0 && o.b > 0 && int(o.a) == o.a && int(o.b) == o.b";
  const found = await diffTool(policy(`${whole} && ${cubes}`), policy(whole), { timeoutMs: 400 });
  expect(found).toMatchObject({
    verdict: "unknown",
    reason: expect.stringContaining("out of time"),
  });
});

describe("checks", () => {
  const query = "SELECT * FROM orders WHERE id = %(value)s";
  const grounded = (...checks) => ({
    args: { id: { ground: { checks: checks.map((one) => ({ source: "db", query, ...one })) } } },
  });
  const recent = (now) => ({ match: [{ column: "at", op: "gte", now }] });
  test.each([
    [
      "a new check",
      [{}],
      [{}, { query: "SELECT 1 FROM bans WHERE id = %(value)s", expect: "absent" }],
      "stricter",
    ],
    [
      "a removed check",
      [{}, { query: "SELECT 1 FROM bans WHERE id = %(value)s", expect: "absent" }],
      [{}],
      "looser",
    ],
    ["a longer window", [recent("-30d")], [recent("-60d")], "looser"],
    ["a check that is now conditional", [{}], [{ when: 'id != "x"' }], "mixed"],
    [
      "another placeholder for the same value",
      [{}],
      [{ query: query.replace("value", "id") }],
      "same",
    ],
    ["more retries", [{}], [{ retries: 2 }], "same"],
    ["loose keys", [{}], [{ exact: false }], "unknown"],
    ["another Source", [{}], [{ source: "replica" }], "unknown"],
    [
      "a space inside a literal",
      [{ query: `${query} AND a = 'x y'` }],
      [{ query: `${query} AND a = 'x  y'` }],
      "unknown",
    ],
    [
      "a line break that ends a comment",
      [{ query: `${query} -- a\nAND b` }],
      [{ query: `${query} -- a AND b\n` }],
      "unknown",
    ],
  ])("%s", async (_, before, after, verdict) => {
    expect(await diffTool(grounded(...before), grounded(...after))).toMatchObject({ verdict });
  });

  test("a Source at another address is another Source", async () => {
    const file = (path) => ({
      sources: { db: { adapter: "sqlite", path } },
      tools: { t: grounded({}) },
    });
    expect(await diff(file("live.db"), file("test.db"))).toMatchObject([{ verdict: "unknown" }]);
  });
});

describe("what no single call shows", () => {
  const limited = (...limits) => ({
    args,
    limits: limits.map((one) => ({ sum: "n", per: "ctx.user", window: "24h", max: 500, ...one })),
  });
  test.each([
    ["a higher limit", limited({}), limited({ max: 600 }), "looser"],
    ["a shorter window", limited({}), limited({ window: "1h" }), "looser"],
    ["a limit that only holds", limited({ on_fail: "block" }), limited({}), "looser"],
    [
      "a lower limit over a shorter window",
      limited({}),
      limited({ window: "1h", max: 100 }),
      "mixed",
    ],
    ["a second limit", limited({}), limited({}, { window: "1h", max: 100 }), "stricter"],
    ["a limit per something else", limited({}), limited({ per: "s" }), "unknown"],
    ["a lock given up", { ...policy("n > 0"), lock: ["s"] }, policy("n > 0"), "unknown"],
  ])("%s", async (_, before, after, verdict) => {
    expect(await diffTool(before, after)).toMatchObject({ verdict });
  });

  test("`unruled` bears on tools that neither file names", async () => {
    const tools = { t: policy("n > 0") };
    expect(await diff({ unruled: "block", tools }, { tools })).toMatchObject([
      { tool: "t", verdict: "same" },
      { tool: "*", verdict: "looser" },
    ]);
  });

  test("a context key that approvals were bound to is not dropped unseen", async () => {
    const file = (context) => ({ context, tools: { t: policy("n > 0") } });
    expect(await diff(file({ a: "string", b: "string" }), file({ a: "string" }))).toMatchObject([
      { verdict: "same" },
      { tool: "*", verdict: "unknown", changes: [{ text: expect.stringContaining("ctx.b") }] },
    ]);
  });

  test("a first `context` unbinds approvals from every key that it leaves out", async () => {
    const tools = { t: policy("n > 0") };
    const declaring = { context: { a: "string" }, tools };
    expect(await diff({ tools }, declaring)).toMatchObject([
      { verdict: "same" },
      { tool: "*", verdict: "unknown" },
    ]);
    expect(await diff(declaring, { tools })).toMatchObject([{ verdict: "same" }]);
  });

  test("tools that took turns at a lookup without a key no longer do once its texts differ", async () => {
    const spending = (query) => ({
      let: { budget: { source: "db", query } },
      policy: "budget[0].left > 0",
    });
    const file = (query) => ({
      tools: { t: spending("SELECT * FROM budget"), u: spending(query) },
    });
    const changedTo = (query) => diff(file("SELECT * FROM budget"), file(query));
    expect(await changedTo("SELECT *\n  FROM budget")).toMatchObject(
      Array(2).fill({ verdict: "same" }),
    );
    expect(await changedTo("SELECT * FROM/**/budget")).toMatchObject([
      { verdict: "same" },
      {
        verdict: "unknown",
        changes: expect.arrayContaining([expect.objectContaining({ kind: "lock" })]),
      },
    ]);
  });

  test("a tool that loses its rules, or is marked `read`, is looser", async () => {
    const before = { unruled: "block", tools: { t: policy("n > 0"), u: {} } };
    expect(
      await diff(before, { unruled: "block", tools: { t: {}, u: { kind: "read" } } }),
    ).toMatchObject([
      { verdict: "stricter" },
      { verdict: "looser", examples: [{ before: "block", after: "allow" }] },
    ]);
    expect(await diff({ tools: { t: policy("n > 0") } }, { tools: {} })).toMatchObject([
      { verdict: "looser", changes: [{ text: "Removed t/policy: n > 0" }] },
    ]);
  });
});

test("verdicts agree with trying every call of a small domain", { timeout: 600_000 }, async () => {
  const bound = fc.constantFrom(0, 1, 2);
  const operator = fc.constantFrom("<", "<=", "==", "!=", ">");
  const spell = (template, ...parts) => fc.tuple(...parts).map((values) => template(...values));
  const atom = fc.oneof(
    spell((op, k) => `a ${op} ${k}`, operator, bound),
    spell((op, k) => `ctx.b ${op} ${k}`, operator, bound),
    spell((s) => `s in ${JSON.stringify(s)}`, fc.subarray(["x", "y"], { minLength: 1 })),
    spell(
      (macro, op, k) => `xs.${macro}(e, e ${op} ${k})`,
      fc.constantFrom("all", "exists"),
      fc.constantFrom("<", ">="),
      fc.constantFrom(1, 2),
    ),
    spell((k) => `found.exists(r, r.paid == ${k})`, fc.boolean()),
  );
  const condition = fc.oneof(
    atom,
    spell(
      (a, op, b) => `${a} ${op} ${b}`,
      atom,
      fc.constantFrom("&&", "||", "&& !", "|| !"),
      atom.map((one) => `(${one})`),
    ),
  );
  const rule = fc.record({ expr: condition, on_fail: fc.constantFrom("hold", "block") });
  const pairs = await fc.sample(
    fc
      .tuple(
        fc.array(rule, { maxLength: 1 }),
        rule,
        rule,
        fc.constantFrom("replace", "add", "remove", "join"),
      )
      .map(([kept, one, other, edit]) => {
        const joined = { ...one, expr: `(${one.expr}) || (${other.expr})` };
        const [before, after] = {
          replace: [[one], [other]],
          add: [[one], [one, other]],
          remove: [[one, other], [one]],
          join: [[one], [joined]],
        }[edit];
        return [
          [...kept, ...before],
          [...kept, ...after],
        ];
      }),
    { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RULES ?? 40) },
  );
  const types = { a: { type: "integer" }, s: { type: "string" }, xs: { type: "list" } };
  const found = { source: "db", query: "SELECT paid FROM t" };
  const files = [0, 1].map((side) => ({
    context: { b: "integer" },
    tools: Object.fromEntries(
      pairs.map((pair, i) => [
        `t${i}`,
        { let: { found }, args: types, policy: pair[side], lock: [] },
      ]),
    ),
  }));

  // A value of each class that the conditions can tell apart, errors included.
  const numbers = [undefined, -1, 0, 1, 2, 3];
  const sequences = (values, bad) => [
    undefined,
    [],
    [bad],
    ...values.flatMap((one) => [[one], [one, bad], ...values.map((other) => [one, other])]),
  ];
  const domains = {
    a: numbers,
    "ctx.b": numbers,
    s: [undefined, "x", "y", "z"],
    xs: sequences([0, 1, 2], null).concat(
      [0, 1, 2].flatMap((x) => [0, 1, 2].map((y) => [x, y, null])),
    ),
    found: sequences([{ paid: true }, { paid: false }], {}),
  };
  let rows;
  const rails = await Promise.all(
    files.map((file) => railOf(file, { sources: { db: () => rows } })),
  );
  const rank = async (rail, tool, call) =>
    ["allow", "hold", "block"].indexOf(
      (await rail.decide(tool, call, { b: call["ctx.b"] })).outcome,
    );

  const [verdicts, expected] = [await diff(...files), []];
  for (const [i, pair] of pairs.entries()) {
    const text = pair
      .flat()
      .map(({ expr }) => expr)
      .join(" ");
    const calls = Object.entries(domains)
      .filter(([name]) => new RegExp(`\\b${name}\\b`).test(text))
      .reduce(
        (all, [name, values]) =>
          all.flatMap((call) => values.map((value) => ({ ...call, [name]: value }))),
        [{}],
      );
    const moves = new Set();
    for (const call of calls) {
      rows = call.found;
      moves.add(
        Math.sign((await rank(rails[1], `t${i}`, call)) - (await rank(rails[0], `t${i}`, call))),
      );
    }
    expected.push([
      JSON.stringify(pair),
      ["same", "looser", "stricter", "mixed"][moves.has(-1) + 2 * moves.has(1)],
    ]);
  }
  expect(verdicts.map(({ verdict }, i) => [expected[i][0], verdict])).toEqual(expected);
  expect(new Set(expected.map(([, verdict]) => verdict)).size).toBe(4);
});

test("unedited rules on text do not hide a raised amount", async () => {
  const payout = (most) => ({
    let: { invoice: { source: "db", query: "SELECT * FROM t WHERE id = %(args.id)s" } },
    args: {
      id: {
        ground: {
          checks: [
            {
              source: "db",
              query: "SELECT * FROM t WHERE id = %(value)s",
              match: [
                { column: "company", ctx: "company" },
                { column: "status", value: "approved" },
                { column: "iban", arg: "iban" },
                { column: "currency", arg: "currency" },
              ],
            },
          ],
        },
      },
      iban: { type: "string" },
      currency: { type: "string" },
      amount: {
        policy: [`amount <= ${most}`, { expr: "0 < amount <= invoice[0].total", on_fail: "block" }],
      },
      memo: { type: "string", policy: "size(memo) <= 140" },
      "notify[]": { policy: 'domain(value) in ["acme.example"]' },
    },
  });
  expect(await diffTool(payout(1000), payout(2000))).toMatchObject({
    verdict: "looser",
    examples: [{ args: { notify: ["someone@acme.example"] }, before: "hold", after: "allow" }],
  });
});

describe("an edit of addresses or paths, beside other rules on text and a lookup", () => {
  const suppressed = { source: "db", query: "SELECT 1 FROM t WHERE a = :value", expect: "absent" };
  const mail = (key, policy) => {
    const args = {
      "to[]": { policy: 'domain(value) == "a.example"', ground: { checks: [suppressed] } },
      "cc[]": { optional: true, policy: 'domain(value) == "a.example"' },
      subject: { type: "string", policy: "size(value) <= 200" },
      body: { policy: '!value.matches("AKIA[0-9A-Z]{16}")' },
      url: { policy: 'host(value) != "bad.example"' },
      "files[].path": { optional: true, policy: 'under(value, "/srv/reports")' },
    };
    return { args: { ...args, [key]: { ...args[key], policy } } };
  };
  const domains = ['["a.example"]', '["a.example", "b.example"]'];
  const folders = ['"/srv/reports"', '"/srv"'];
  const file = (path) => ({ files: [{ path }] });

  test.each([
    ["to[]", "domain(value) in X", domains, { to: ["someone@b.example"] }],
    ["cc[]", "domain(value) in X", domains, { cc: ["someone@b.example"] }],
    ["to[]", "domain(value) not in X", domains.toReversed(), { to: ["someone@b.example"] }],
    ["url", "host(value) in X", domains, { url: "https://b.example" }],
    [
      "url",
      "host(value) not in X",
      ['["localhost", "a.example"]', domains[0]],
      { url: "https://localhost" },
    ],
    [
      "url",
      'host(value).endsWith(".a.example") || X',
      ["false", 'host(value).endsWith(".b.example")'],
      { url: "https://other.b.example" },
    ],
    ["files[].path", "under(value, X)", folders, file("/srv/file")],
    ["files[].path", "!under(value, X)", folders.toReversed(), file("/srv/file")],
    ["files[].path", 'under(value, X); value.endsWith(".pdf")', folders, file("/srv/file.pdf")],
    [
      "files[].path",
      'under(value, X); value.matches("[.](pdf|csv)$")',
      folders,
      file(expect.stringMatching(/^.srv.file\./)),
    ],
  ])("%s: %s with %j", async (key, policies, [tight, loose], args) => {
    const [before, after] = [tight, loose].map((x) =>
      mail(key, policies.replace("X", x).split("; ")),
    );
    expect(await diffTool(before, after)).toMatchObject({
      verdict: "looser",
      reason: undefined,
      examples: [{ args, before: "hold", after: "allow" }],
    });
    expect(await diffTool(after, before)).toMatchObject({ verdict: "stricter" });
  });

  test("that no sample shows is not taken for the same", async () => {
    const [before, after] = folders.map((x) => policy([`under(s, ${x})`, 's.endsWith("/q")']));
    expect(["looser", "unknown"]).toContain(
      (await diffTool(before, after, { timeoutMs: 2000 })).verdict,
    );
  });
});

test("a search that runs out of time starts again with the time that is left", async () => {
  const given = [];
  const stuck = { load() {}, check: (_, ms) => (given.push(ms), "unknown") };
  const options = { solver: stuck, timeoutMs: 1e9 };
  expect(await diffTool(policy("n <= 1"), policy("n <= 2"), options)).toMatchObject({
    verdict: "unknown",
  });
  expect(Math.max(...given)).toBeGreaterThan(0.9e9);
});

test("a changed Source is named as the cause", async () => {
  const file = (path) => ({
    sources: { db: { adapter: "sqlite", path } },
    tools: {
      t: { args: { id: { ground: { checks: [{ source: "db", query: "SELECT %(value)s" }] } } } },
    },
  });
  const [{ changes }] = await diff(file("a.db"), file("b.db"));
  expect(changes.map(({ text }) => text)).toEqual([
    "Changed t/id/check: in a lookup, or the settings of its Source",
  ]);
});
