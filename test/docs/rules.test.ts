// Runs the examples of docs/rules.md against the sample data at the end of that page.
import { http } from "actionrail/http";
import { sqlite } from "actionrail/sqlite";
import { expect, onTestFinished, test } from "vitest";
import { COLUMN_OPS, rulesSchema } from "../../compiler/read/rules-schema.js";
import { check, railOf, verdict } from "../support/rules.js";
import { serve, sqliteFile } from "../support/scratch.js";
import { blocksOf, read } from "./pages.js";

const page = read("docs/rules.md");
const blocks = blocksOf(page);
const sample = (language) => blocksOf(page, language)[0].text;
const headingAbove = (index) =>
  page
    .slice(0, index)
    .match(/^#+ .*/gm)
    .at(-1);
const examples = blocks.flatMap(({ language, text, index }, i) =>
  language === "yaml" ? [{ text, heading: headingAbove(index), calls: blocks[i + 1] }] : [],
);

const files = { "tools.json": read("examples/refunds/tools.json") };
const context = JSON.parse(/with the context\s+`(.*?)`/.exec(page)[1]);

async function railFor(rules) {
  const answers = JSON.parse(sample("json"));
  const { url } = await serve(({ url }) => (url in answers ? [200, answers[url]] : [404, {}]));
  const sources = { shop: sqlite(sqliteFile(sample("sql"))), ledger: http(url) };
  const rail = await railOf(rules, { files, sources, now: () => new Date("2026-03-31T12:00:00Z") });
  onTestFinished(() => rail.close());
  return rail;
}

test.each(examples)("the example under $heading", async ({ text, calls }) => {
  expect(check(text, files).diagnostics.map(({ code }) => code)).toEqual([]);
  expect(calls.language).toBe("text");
  const rail = await railFor(text);
  for (const entry of calls.text.trimEnd().split(/\n(?! )/)) {
    const [line, ...views] = entry.split("\n  ");
    const [, tool, args, outcome] = /^(\w+) (\{.*\}) +→ (.*)$/.exec(line);
    const decision = await rail.decide(tool, JSON.parse(args), context);
    expect(verdict(decision) + (decision.covered ? "" : " (not covered)"), line).toBe(outcome);
    if (views.length === 0) continue;
    expect(views).toEqual([
      `preview: ${decision.preview}`,
      `report: ${decision.report.preview}`,
      `model: ${decision.modelMessage}`,
    ]);
  }
});

test("the rule ids are those that the compiler gives", () => {
  const rules = `checks: { own_order: { source: shop } }
tools:
  refund:
    policy: false
    args:
      amount: { policy: [amount > 0, amount < 5] }
      item_ids[]: { ground: { checks: [source: shop] } }
      order_id: { ground: { checks: [use: own_order] } }`;
  const listed = [...page.matchAll(/^\| `(refund\/.*?)`/gm)].map(([, id]) => id);
  const ids = check(rules).ir.tools[0].rules.map(({ id }) => id);
  expect(listed).toEqual(ids.filter((id) => id !== "refund/amount/policy"));
});

test("the manual names every key and operator", () => {
  const keysOf = (schema) =>
    typeof schema === "object"
      ? [...Object.keys(schema.properties ?? {}), ...Object.values(schema).flatMap(keysOf)]
      : [];
  const named = new Set(
    [page, read("docs/sources.md"), read("docs/execute.md")]
      .join("")
      .replace(/^```[^]*?^```/gm, "")
      .match(/`.*?`/g)
      .join(" ")
      .match(/\w+/g),
  );
  expect([...keysOf(rulesSchema), ...COLUMN_OPS].filter((word) => !named.has(word))).toEqual([]);
});
