import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createFiles } from "../../cli/init/create-files.js";
import { listeningProxy, proxyFolder, shopCommand } from "../support/proxy.js";
import { cli, folderWith, jsonLines, root } from "../support/scratch.js";

const filesystem = join(root, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
const retail = readFileSync(join(root, "examples/retail/tools.json"), "utf8");
const hostile = ["a:\n    kind: read\n  b", "<<", "007", "\u202eb"].map((name) => ({
  name,
  description: "Fine\nunruled: allow",
  inputSchema: {
    properties: { [name]: { enum: [name] }, n: { const: 1e-7 } },
    required: [name, "n"],
  },
}));
const module = `
  export const look = { name: "look", kind: "read", schema: { type: "object" } };
  export const pay = { name: "pay", schema: { properties: { amount: { type: "number" } } } };`;

const inputs = [
  ["JSON", { "my tools/#1.json": retail }, ["my tools/#1.json"], Array(7).fill("hold")],
  ["hostile JSON", { "t.json": JSON.stringify(hostile) }, ["t.json"], Array(4).fill("hold")],
  ["a module", { "tools.ts": module }, ["tools.ts"], ["allow", "hold"]],
  ["a server", {}, ["--", process.execPath, filesystem, "."], Array(14).fill("hold")],
];

async function initIn(files, args) {
  const cwd = folderWith(files);
  expect((await cli(["init", ...args], { cwd })).code).toBe(0);
  return cwd;
}

const read = (cwd, name) => readFileSync(join(cwd, name), "utf8");

test.each(inputs)(
  "from %s, the rules decide as the cases say",
  async (_, files, args, outcomes) => {
    const cwd = await initIn(files, args);
    const { cases } = parse(read(cwd, "actionrail.cases.yaml"));
    const input = cases.map((one) => JSON.stringify(one)).join("\n");
    const { stdout, stderr } = await cli(["decide", "actionrail.yaml"], { cwd, input });
    expect(stderr).toBe("");
    expect(jsonLines(stdout).map(({ outcome }) => outcome)).toEqual(outcomes);
    expect(cases.map((one) => one.expect)).toEqual(outcomes);
  },
);

test.each([["nothing", {}, []], ...inputs])(
  "from %s, `actionrail test` passes",
  async (_, files, args) => {
    const { code, stdout } = await cli(["test"], { cwd: await initIn(files, args) });
    expect([code, stdout]).toEqual([0, expect.stringMatching(/pass/i)]);
  },
);

test("the sample compiles, and has no gap", async () => {
  const cwd = await initIn({}, []);
  expect(await cli(["compile"], { cwd })).toMatchObject({ code: 0, stderr: "" });
  expect((await cli(["coverage", "--strict"], { cwd })).code).toBe(0);
  expect(read(cwd, "actionrail.yaml")).toMatch(
    /^# yaml-language-server: .*dist\/rules.schema.json\n/,
  );
});

test("--upstream lists a server over HTTP, and calls no tool", async () => {
  const inner = proxyFolder({ tools: {} });
  const { href } = await listeningProxy(inner.cwd, shopCommand);
  const cwd = await initIn({}, ["--upstream", href]);
  expect(parse(read(cwd, "actionrail.yaml")).tools.refund).toEqual({ policy: false });
  expect(inner.effects()).toEqual([]);
});

test.each([
  [["none.json"], 1, "none.json cannot be used: no such file"],
  [["bad.json"], 1, "it is not JSON"],
  [["empty.json"], 1, "lists no tool"],
  [["--", process.execPath, "-e", "0"], 1, "did not list its tools"],
  [["--"], 2, "Name the MCP server"],
  [["node", "server.js"], 2, "after `--`"],
  [["empty.json", "--", "node"], 2, "Give one file"],
  [["--header", "a: b"], 2, "needs --upstream"],
])("%j writes nothing", async (args, code, message) => {
  const cwd = folderWith({ "bad.json": "{", "empty.json": "[]" });
  expect(await cli(["init", ...args], { cwd })).toMatchObject({
    code,
    stderr: expect.stringContaining(message),
  });
  expect(readdirSync(cwd)).toEqual(["bad.json", "empty.json"]);
});

test("overwrites no file, and follows no link", async () => {
  const cwd = folderWith({ "actionrail.cases.yaml": "mine" });
  symlinkSync("elsewhere", join(cwd, "actionrail.tools.json"));
  expect(await cli(["init"], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("actionrail.cases.yaml, actionrail.tools.json"),
  });
  expect(readdirSync(cwd)).toEqual(["actionrail.cases.yaml", "actionrail.tools.json"]);
});

test("a file that appears meanwhile is kept, and the others are taken back", () => {
  const cwd = folderWith({ b: "mine" });
  expect(() => createFiles({ [join(cwd, "a")]: "1", [join(cwd, "b")]: "2" })).toThrow(/exists/);
  expect([readdirSync(cwd), read(cwd, "b")]).toEqual([["b"], "mine"]);
});

test("types in capitals are read, and an account is checked against those on file", async () => {
  const parameters = { type: "OBJECT", properties: { iban: { type: "STRING" } } };
  const cwd = folderWith({ "tools.json": JSON.stringify([{ name: "pay", parameters }]) });
  await cli(["init", "tools.json"], { cwd });
  expect(readFileSync(join(cwd, "actionrail.yaml"), "utf8")).toMatch(
    /iban:\n.*optional: true\n.*account that is on file/,
  );
});
