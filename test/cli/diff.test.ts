import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli, folderWith, sqliteFile } from "../support/scratch.js";

const limit = (most, more = "") =>
  `tools:\n  refund:\n    args:\n      amount:\n        policy: 0 < amount <= ${most}\n${more}`;

function diffOf(before, after, flags = [], files = {}) {
  const cwd = folderWith({ "old.yaml": before, "new.yaml": after, ...files });
  return cli(["diff", "old.yaml", "new.yaml", ...flags], { cwd });
}

/** A git repository with these files in its one commit. */
function repositoryWith(files) {
  const cwd = folderWith(files);
  const git = (line) =>
    execFileSync("git", `-c user.name=t -c user.email=t@example.com ${line}`.split(" "), {
      cwd,
      encoding: "utf8",
      stdio: "pipe",
    });
  ["init", "add .", "commit -m rules"].forEach(git);
  return { cwd, git };
}

test("it says what is now let through, and fails only if asked to", async () => {
  expect(await diffOf(limit(200), limit(250))).toEqual({
    code: 0,
    stderr: "",
    stdout: `refund: looser
  Changed refund/amount/policy: 0 < amount <= 200 → 0 < amount <= 250

  amount 250 was held and is now allowed:
    rule  refund/amount/policy
    args  {"amount":250}

Tools: 1 looser.
`,
  });
});

test.each([
  ["looser", limit(250), 1],
  ["stricter", limit(100), 0],
  ["the same", limit("200.0"), 0],
  ["exporting more", limit(200, "    write: { preview: Refund, report_args: [amount] }"), 1],
  ["broken", limit("<"), 1],
])("--fail-on looser, on rules that are %s", async (_, after, code) => {
  expect(await diffOf(limit(200), after, ["--fail-on", "looser"])).toMatchObject({ code });
});

test("JSON keeps every digit", async () => {
  const { stdout } = await diffOf(limit("9007199254740992"), limit("9007199254740993"), [
    "--format",
    "json",
  ]);
  expect(stdout).toContain('"args":{"amount":9007199254740993},"ctx":{},"rows":[]');
  expect(JSON.parse(stdout)).toMatchObject([
    { tool: "refund", verdict: "looser", examples: [{ before: "hold", after: "allow" }] },
  ]);
});

test("in JSON, the errors of both files are one array on standard output", async () => {
  const { code, stdout, stderr } = await diffOf(limit("<"), limit("1 +"), ["--format", "json"]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: "" });
  expect(JSON.parse(stdout)).toMatchObject([
    { severity: "error", file: "old.yaml", line: 5 },
    { severity: "error", file: "new.yaml", line: 5 },
  ]);
});

test("in Markdown, rule text stays inside its code", async () => {
  const rules = (text) =>
    JSON.stringify({
      tools: { "a`\n# b": { args: { s: { policy: `s == ${JSON.stringify(text)}` } } } },
    });
  const { stdout } = await diffOf(rules("x"), rules("```\n<img src=x>\u202e"), [
    "--format",
    "markdown",
  ]);
  const outside = stdout.replace(/^````text\n[^]*\n````$/m, "");
  expect(outside).toBe(
    "### What this rule change does\n\nTools: 1 mixed.\n\n#### `` a`\\u{a}# b ``: mixed\n\n\n",
  );
  expect(stdout).not.toContain("\u202e");
});

test("--calls settles a changed query on real data, and shows no recorded value", async () => {
  const rules = (table) =>
    `tools:\n  t:\n    args:\n      id:\n        ground:\n          checks:\n            - source: db\n              query: SELECT 1 FROM ${table} WHERE id = :value\n`;
  const db = sqliteFile(
    "CREATE TABLE a (id); CREATE TABLE b (id); INSERT INTO a VALUES ('x'); INSERT INTO b VALUES ('x'), ('MARKER')",
  );
  const calls = ["x", "MARKER", "z"]
    .map((id) => JSON.stringify({ tool: "t", args: { id } }))
    .join("\r\n\r\n");
  const flags = ["--calls", "calls.jsonl", "--source", `db=sqlite:${db}`];
  const { stdout } = await diffOf(rules("a"), rules("b"), flags, { "calls.jsonl": calls });
  expect(stdout).toContain("t: looser");
  expect(stdout).toContain("Recorded calls: 3\n    1 blocked before and allowed now: line 3\n");
  expect(stdout).not.toContain("MARKER");
  const unreadable = await diffOf(rules("a"), rules("b"), flags, { "calls.jsonl": `${calls}\n{` });
  expect(unreadable).toMatchObject({ code: 2, stderr: expect.stringContaining("at line 6") });
});

test.each([
  [
    "tools.json",
    (type) =>
      JSON.stringify([
        { name: "refund", inputSchema: { type: "object", properties: { amount: { type } } } },
      ]),
    "tools.json",
  ],
  ["tools.ts", (type) => `export default "${type}";`, "type.ts"],
])(
  "--base reads the rules and %s as they were, and leaves the repository alone",
  async (definitions, typed, changing) => {
    const { cwd, git } = repositoryWith({
      "rules/actionrail.yaml": `definitions: ${definitions}\n${limit(200)}`,
      "rules/tools.ts":
        'import type from "./type.ts";\nexport const refund = { name: "refund", inputSchema: { type: "object", properties: { amount: { type } } } };',
      [`rules/${changing}`]: typed("integer"),
    });
    writeFileSync(join(cwd, "rules", changing), typed("number"));
    writeFileSync(join(cwd, "rules/new.yaml"), limit(200));
    const status = git("status --short");
    const run = (...args) => cli(["diff", "--base", ...args], { cwd: join(cwd, "rules") });

    expect((await run("HEAD")).stdout).toContain("refund: looser");
    expect((await run("HEAD", "new.yaml")).stdout).toContain("refund: stricter");
    expect(await run("nope")).toMatchObject({
      code: 2,
      stderr: "error: git has no revision `nope`\n",
    });
    expect(git("status --short")).toBe(status);
  },
);

test("--base follows a file that was moved, and says when it has nothing to compare with", async () => {
  const { cwd, git } = repositoryWith({
    "old/a.yaml": limit(200),
    "new/other.yaml": "job:\n  tools: [make]\n",
  });
  ["mv old/a.yaml new/b.yaml", "rm new/other.yaml"].forEach(git);
  for (const name of ["b", "c"]) writeFileSync(join(cwd, `new/${name}.yaml`), limit(250));
  const diff = (file) => cli(["diff", "--base", "HEAD", file, "--fail-on", "looser"], { cwd });

  expect(await diff("new/b.yaml")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("refund: looser"),
  });
  expect(await diff("new/c.yaml")).toMatchObject({
    code: 0,
    stderr: "warning: new/c.yaml is not in HEAD, so it is compared with no rules\n",
  });
});

test.each([
  ["untracked", limit(200), []],
  [
    "rewritten",
    '\ufeff{ "tools": { "refund": { "args": { "amount": { "policy": "0 < amount <= 200" } } } } }',
    ["add --all"],
  ],
])("--base refuses a move that git misses, as the file is %s", async (_, before, steps) => {
  const { cwd, git } = repositoryWith({ "old/a.yml": before, "new/README.md": "" });
  rmSync(join(cwd, "old"), { recursive: true });
  writeFileSync(join(cwd, "new/b.yaml"), limit(250));
  steps.forEach(git);
  const diff = (...files) =>
    cli(["diff", "--base", "HEAD", ...files, "--fail-on", "looser"], { cwd: join(cwd, "new") });

  expect(await diff("b.yaml")).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(
      /deleted since.*: actionrail diff --base HEAD \.\.\/old\/a\.yml b\.yaml\n$/,
    ),
  });
  expect(await diff("../old/a.yml", "b.yaml")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("refund: looser"),
  });
  expect(await diff("a.yml", "b.yaml")).toMatchObject({
    code: 2,
    stderr: "error: a.yml is not in HEAD\n",
  });
});

test("recorded calls that no rule could judge are counted, and an empty file is refused", async () => {
  const replay = (calls) => diffOf(limit(200), limit(200), ["--calls", "calls"], { calls });
  const { stdout } = await replay('{"tool": "refund", "args": {"amount": "250"}}');
  expect(stdout).toContain("1 had an unknown tool, or a missing or mistyped value");
  expect(await replay("\n")).toMatchObject({
    code: 2,
    stderr: "error: cannot replay calls: it holds no call\n",
  });
});

test("a new field is listed, and needs review where it is exported", async () => {
  const tools = (...names) => {
    const properties = Object.fromEntries(names.map((name) => [name, { type: "string" }]));
    const inputSchema = { properties: { ...properties, payee: { properties } } };
    return JSON.stringify([{ name: "pay", inputSchema }]);
  };
  const rules = (file) =>
    `definitions: ${file}\ntools: { pay: { policy: name != "", write: { report_args: [payee] } } }`;
  const { code, stdout } = await diffOf(rules("a.json"), rules("b.json"), ["--fail-on", "looser"], {
    "a.json": tools("name"),
    "b.json": tools("name", "iban"),
  });
  expect(code).toBe(1);
  expect(stdout).toContain("Now takes iban.");
  expect(stdout).toContain("Now exports payee.iban to");
});

test.each([
  ["n * n >= 0", "abs(n) >= 0", "looser"],
  ["abs(n) >= 0", "n * n >= 0", "stricter"],
])("a recorded call beyond what a proof covers outweighs it: %s to %s", async (a, b, verdict) => {
  const rules = (policy) => `tools: { t: { args: { n: { policy: "${policy}" } } } }`;
  const calls = '{"tool": "t", "args": {"n": 1e200}}';
  const flags = ["--calls", "calls", "--format", "json"];
  const { stdout } = await diffOf(rules(a), rules(b), flags, { calls });
  expect(JSON.parse(stdout)).toMatchObject([{ verdict }]);
});
