import { expect, test } from "vitest";
import { cli, folderWith } from "../support/scratch.js";

const tools = JSON.stringify([
  { name: "refund", inputSchema: { properties: { amount: {}, note: {} } } },
  { name: "wipe\u001b[2J\nall" },
]);
const rules = "tools:\n  refund:\n    args:\n      amount: { policy: amount <= 200 }\n";
const run = (text, ...flags) =>
  cli(["coverage", "r.yaml", ...flags], { cwd: folderWith({ "r.yaml": text, "t.json": tools }) });

test("prints a table, and fails on a gap only with --strict", async () => {
  const { code, stdout } = await run(`definitions: t.json\n${rules}`);
  expect(code).toBe(0);
  expect(stdout.split("\n").slice(0, 6)).toEqual([
    "Tool                   Argument  Protection",
    "refund                 amount    amount/policy",
    "                       note      UNPROTECTED",
    "wipe\\u{1b}[2J\\u{a}all            UNPROTECTED: no rule, so every call is allowed",
    "",
    "Found 2 gaps.",
  ]);
  const strict = await run(`definitions: t.json\n${rules}`, "--strict", "--format", "json");
  expect([strict.code, JSON.parse(strict.stdout).gaps]).toEqual([
    1,
    [{ tool: "refund", argument: "note" }, { tool: "wipe\u001b[2J\nall" }],
  ]);
  const closed = `definitions: t.json\nunruled: block\n${rules}      note: { policy: true }\n`;
  expect((await run(closed, "--strict")).code).toBe(0);
});

test("says what cannot be known", async () => {
  expect((await run(rules)).stdout).toMatch(/Without `definitions`[^]*any other tool is allowed/);
  const noSchema = 'definitions: t.json\ntools: { "wipe\\e[2J\\nall": { policy: ctx.on } }';
  expect((await run(noSchema)).stdout).toContain("may take arguments that its definition does not");
});

test("rules with an error give their diagnostics", async () => {
  const { code, stdout } = await run(rules.replace("amount <", "amout <"), "--format", "json");
  expect([code, JSON.parse(stdout)[0].code]).toEqual([1, "unknown_name"]);
});

test.each([
  ["\u00a0", "a no-break space"],
  ["\u200b", "the invisible character U+200B"],
])("a pasted %j in a policy is named", async (character, name) => {
  const cwd = folderWith({ "actionrail.yaml": `tools: { t: { policy: args.n${character}> 0 } }` });
  expect(await cli(["coverage"], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`but found ${name}.`),
  });
});
