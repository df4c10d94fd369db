import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { caseEntries } from "../../compiler/diagnostics/case-entries.js";
import { Diagnostics } from "../../compiler/diagnostics/diagnostics.js";
import { toPlain } from "../../compiler/diagnostics/render.js";
import { readCases } from "../../compiler/read/read-cases.js";
import { SourceFile } from "../../compiler/source-file.js";
import { caseFile, runCases } from "../support/cases.js";
import { root } from "../support/scratch.js";

const fixtures = join(root, "test/fixtures/diagnostics");
const RULES = `sources:
  billing: { adapter: sqlite, path: missing.db }
tools:
  refund:
    args:
      amount: { policy: amount <= 200 }
      note: { type: string, optional: true }
  cancel:
    args:
      order_id:
        ground: { checks: [{ source: billing, query: "SELECT 1 FROM orders WHERE id = :value" }] }
  redeem:
    args:
      expires: { policy: timestamp(expires) > now }
`;

test.each(Object.keys(caseEntries))("%s", async (code) => {
  const cases = readFileSync(join(fixtures, `${code}.cases.yaml`));
  const flags = code === "live_source_failed" ? ["--live-sources"] : [];
  const { stdout, stderr } = await runCases(RULES, cases, ...flags);
  const shown =
    code === "untested_rule"
      ? stdout.match(/^.*`refund\/.*$/gm)
      : stderr.split("\n\n").filter((text) => text.includes("--> actionrail.cases.yaml"));
  expect(shown).toEqual([expect.stringContaining(code === "untested_rule" ? "fail" : `[${code}]`)]);
  await expect(`${shown[0]}\n`).toMatchFileSnapshot(join(fixtures, `${code}.txt`));
});

const call = (more) => caseFile(`tool: t, expect: allow, ${more}`);

test.each([
  ["", "`cases` is missing"],
  ["cases: []", "`schema_version` is missing"],
  ["schema_version: 2\ncases: []", "must be `1`"],
  ["schema_version: 1\ncases: { name: a }", "Start each item with `-`"],
  [caseFile("tool: t, expect: deny"), "Did you mean `block`?"],
  [caseFile("tool: t, expected: block"), "Did you mean `expect`?"],
  [call("ctx: {}"), "Did you mean `context`?"],
  [call("now: 31/03/2026"), "a time such as"],
  [call("args: { zip: 01234 }"), "lose its spelling"],
  [call(`args: { n: 1${"0".repeat(400)} }`), "within the range"],
  [call("args: { amount: 1,000, note: }"), "a comma ends the value"],
  ["schema_version: 1\ncases: []\ncontext:\n  none:\n  ids:\n    - #12\n", "`#` in quotes"],
  [call("reasons: [policy_faild]"), "Did you mean `policy_failed`?"],
  [call("reasons: [t/amount/policy]"), "write `rule:` before its id"],
  [call("fixtures: { db: { ORD-1: { a: 1 } } }"), "put it under `by_value`"],
  [call("fixtures: { db: { by_value: { ORD-1: paid } } }"), "Or write a row"],
  [call("fixtures: { db: { rows: [1] } }"), "must be a map"],
  [call("fixtures: { db: { by_value: { 1: [], '1': [] } } }"), "appears twice"],
  ["schema_version: 1\ncases: []\ncontext:\n  order: #12\n", "reads this `#` as a comment"],
])("a slip gives one error, with its fix: %s", (text, fix) => {
  const diagnostics = new Diagnostics(new SourceFile("cases.yaml", text));
  readCases(diagnostics);
  expect(diagnostics.list().map((one) => toPlain(one).message)).toEqual([
    expect.stringContaining(fix),
  ]);
});
