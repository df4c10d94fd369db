import { ActionRuntime } from "actionrail";
import { expect, test } from "vitest";
import { renderGithub, renderText } from "../../compiler/diagnostics/render.js";
import { generateModule } from "../../compiler/index.js";
import { loadRuleSet } from "../../compiler/load-module.js";
import { findKeys } from "../../grammar/sql/keys.js";
import { findPlaceholders } from "../../grammar/sql/placeholders.js";
import { findProblems } from "../../grammar/sql/problems.js";
import { tokenize } from "../../grammar/sql/tokens.js";
import { check, codesOf } from "../support/rules.js";
import { read } from "../support/scratch.js";
import { typeErrors } from "../support/type-check.js";
import { mutantsOf } from "./mutate.js";

const everyFeature = read("test/robustness/every-feature.yaml");
const [refunds, refundTools] = ["refunds.yaml", "tools.json"].map((name) =>
  read(`examples/refunds/${name}`),
);
const [retail, retailTools] = ["retail.yaml", "tools.json"].map((name) =>
  read(`examples/retail/${name}`),
);

const expressions = [
  '0 < n <= 200 && s in ["a", "b"] or not b',
  "xs.all(x, x.price > 0) && xs.map(x, x.price).sum() == n",
  'xs.exists(i, x, i > 0 && x == xs[0]) ? s != "a" : s == "b"',
  '{"a": 1, s: -2.5e3}[s] % 0x10 >= round(n / 3, 2)',
  "has(o.k) && o.k.`a-b` != null && ctx.role not in [null, s]",
  'now - timestamp(s) < duration("1h") + -duration(s) || now.getHours("UTC") == n',
  's.matches(r"^\\d+$") && "%s\\u00e9".format([s]) == """x""" + string(n) // why',
  "size(xs.filter(x, x in o) + [n, dyn(s)]) > max(n, 1, int(b ? s : '2'))",
  "xs.find(x, !x).k[n] == o[s] && unique(xs) && value != rows[0].k && row.k",
  '(b ? "a" : "b") == s && (b || true) != false && [[], {}] != [xs, o]',
];

const queries = [
  "SELECT a, 'it''s', \"b\" FROM t -- why\nWHERE id = %(value)s AND n BETWEEN 1 AND :n",
  "WITH x AS (SELECT E'\\'', $q$ ; $q$ /* a /* b */ */) SELECT j #>> '{a}' FROM x WHERE k = :s::int",
  "SELECT `a`, [b], 5 %% 2 FROM t WHERE (t.id) IN (%(s)s, CAST(%(n)s AS CHAR(9))) # why",
  "SELECT 1 FROM t WHERE id NOT IN %(xs[].k)s AND %(ctx.role)s = role;",
];

function withCheck(check) {
  const ground = { checks: [{ source: "db", ...check }] };
  return { tools: { t: { args: { n: {}, s: {}, b: {}, xs: {}, o: {}, id: { ground } } } } };
}

const args = { n: 1, s: "a", b: true, xs: [{ price: 1 }], o: {}, id: "a", order_id: "a" };
const source = async () => [{ k: 1 }];

/** Each file must give diagnostics that point into it, or a module. The first modules are run. */
async function survive(files, modulesToRun) {
  const modules = new Map();
  let refused = 0;
  for (const [rules, definitions] of files) {
    const { ir, diagnostics } = check(rules, { "tools.json": definitions });
    for (const diagnostic of diagnostics) {
      const { at, file, code } = diagnostic;
      const { start, end } = at ?? { start: 0, end: 0 };
      expect(0 <= start && start <= end && end <= file.text.length, file.text).toBe(true);
      expect(renderText(diagnostic)).toContain(`[${code}]`);
      expect(renderGithub(diagnostic)).not.toMatch(/[\r\n]|NaN/);
    }
    if (!ir) refused++;
    else if (modules.size < modulesToRun * Number(process.env.FUZZ_SCALE ?? 1)) {
      modules.set(await generateModule(ir, "rules.yaml"), ir);
    }
  }
  expect(refused).toBeGreaterThan(0);
  expect(modules.size).toBeGreaterThan(0);

  for (const ir of modules.values()) {
    const rules = await loadRuleSet(ir);
    const named = ir.tools.flatMap((tool) => tool.sources.map((name) => [name, source]));
    const rail = new ActionRuntime(rules, { sources: Object.fromEntries(named) });
    for (const { name } of ir.tools) {
      // The runtime turns a slip in generated code into a block, but can give it no detail.
      const { reasons } = await rail.decide(name, args, { role: "a" });
      expect(reasons.filter(({ code, detail }) => code === "evaluation_error" && !detail)).toEqual(
        [],
      );
    }
  }
  const texts = [...modules.keys()];
  const errors = typeErrors(Object.fromEntries(texts.map((text, i) => [`${i}.ts`, text])));
  expect(errors, texts[parseInt(errors[0])]).toEqual([]);
}

test("mutated rule files", async () => {
  expect(codesOf(everyFeature)).toEqual([]);
  await survive(
    (await mutantsOf([everyFeature, refunds], 150)).map((text) => [text, refundTools]),
    4,
  );
});

test("mutants of a long rule file", async () =>
  survive(
    (await mutantsOf([retail], 12)).map((text) => [text, retailTools]),
    1,
  ));

test("mutated definitions", async () =>
  survive(
    (await mutantsOf([refundTools], 200)).map((text) => [refunds, text]),
    4,
  ));

test("mutated expressions", async () =>
  survive(
    (await mutantsOf(expressions, 600)).map((expr) => [withCheck({ match: [{ expr }] })]),
    30,
  ));

test("mutated queries", async () =>
  survive(
    (await mutantsOf(queries, 300)).map((query) => [withCheck({ query })]),
    8,
  ));

test.each(["postgres", "mysql", "sqlite", "any"])("the %s lexer loses no text", async (dialect) => {
  for (const sql of await mutantsOf(queries, 500)) {
    const tokens = tokenize(sql, dialect);
    expect(tokens.map(({ start, end }) => sql.slice(start, end)).join("")).toBe(sql);
    const found = [findProblems(tokens, dialect), findPlaceholders(tokens), findKeys(sql, tokens)];
    const astray = found.flat().filter(({ start, end }) => !(start <= end && end <= sql.length));
    expect(astray, sql).toEqual([]);
  }
});
