import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ActionRuntime } from "actionrail";
import { describe, expect, test } from "vitest";
import { toPlain } from "../../compiler/diagnostics/render.js";
import { checkFile, generateModule } from "../../compiler/index.js";
import { loadRuleSet } from "../../compiler/load-module.js";
import { codesOf, diagnosticsOf, verdict } from "../support/rules.js";
import { cli, folderWith, jsonLines, root } from "../support/scratch.js";

function project(source, rules = {}, { file = "tools.ts", type = "module" } = {}) {
  const folder = folderWith({
    "package.json": JSON.stringify({ type }),
    "rules.yaml": JSON.stringify({ definitions: file, tools: {}, ...rules }),
    [file]: source,
  });
  symlinkSync(join(root, "node_modules"), join(folder, "node_modules"));
  return folder;
}

async function compile(...given) {
  const path = join(project(...given), "rules.yaml");
  const { ir, diagnostics } = await checkFile(path, (file) => readFileSync(file, "utf8"));
  return { ir, problems: diagnostics.map(toPlain) };
}

const ZOD = 'import { z } from "zod";\n';
const PLAIN = '{ name: "refund", schema: { properties: { amount: { type: "number" } } } }';
const refund = { tools: { refund: { policy: "0 < amount <= 200" } } };

describe("a module", () => {
  test("gives each framework's tools under the names that the model sees, with their arguments", async () => {
    const source = `${ZOD}
      import { tool as ai, jsonSchema } from "ai";
      import { tool as openai, webSearchTool } from "@openai/agents";
      import { tool as langchain } from "@langchain/core/tools";
      import { createTool } from "@mastra/core/tools";
      const shape = { amount: z.number(), note: z.string().optional() };
      export const schema = z.object(shape);
      export const settings = { name: "db", schema: "public" };
      const [description, execute] = ["", async () => ""];
      export const aiTool = ai({ inputSchema: schema, execute });
      export const mastra = createTool({ id: "other", description, inputSchema: schema, execute });
      export const record = { ai: aiTool, wrapped: ai({ inputSchema: jsonSchema(z.toJSONSchema(schema)) }) };
      export const definition = { name: "action", schema };
      export default [
        definition,
        openai({ name: "open-ai", description, parameters: schema, execute }),
        webSearchTool(),
        langchain(execute, { name: "langchain", schema }),
        createTool({ id: "listed", description, inputSchema: schema, execute }),
        { name: "claude", description, inputSchema: shape, handler: execute },
      ];`;
    const names = "action ai claude langchain listed mastra open_ai wrapped".split(" ");
    const tools = Object.fromEntries(names.map((name) => [name, { policy: "0 < amount < total" }]));
    const { problems } = await compile(source, { tools: { ...tools, aiTool: {}, web_search: {} } });
    expect(
      problems.filter(({ severity }) => severity === "error").map(({ message }) => message),
    ).toEqual([
      ...names.map(() => expect.stringContaining("`total`")),
      expect.stringContaining("no tool `aiTool`"),
    ]);
  });

  test("breaks the build when a field is renamed", async () => {
    const source = (field) =>
      `${ZOD}export default { name: "refund", schema: z.object({ ${field}: z.number() }) };`;
    expect((await compile(source("amount"), refund)).problems).toEqual([]);
    expect((await compile(source("cents"), refund)).problems).toMatchObject([
      { code: "unknown_name" },
    ]);
  });

  test("keeps optional and recursive fields of a shape", async () => {
    const { ir } = await compile(
      `${ZOD}const part = z.object({ size: z.number(), get inner() { return part.optional(); } });
      export default { name: "t", inputSchema: { part, note: z.string().optional() }, handler() {} };`,
      { tools: { t: { policy: "part.inner.size < 5" } } },
    );
    const module = await generateModule(ir, "rules.yaml");
    expect(module).toMatch(/note\?: string/);
    expect(module).toMatch(/part: /);
    const rail = new ActionRuntime(await loadRuleSet(ir));
    expect(verdict(await rail.decide("t", { part: { size: 9, inner: { size: 1 } } }))).toBe(
      "allow",
    );
  });

  test.each([
    ["tools.ts", `export default ${PLAIN} as object;`],
    ["tools.cjs", `module.exports = { refund: ${PLAIN} };`],
    ["tools.mjs", `export const refund = await ${PLAIN};`],
  ])("%s loads in a CommonJS package", async (file, source) => {
    expect((await compile(source, refund, { file, type: "commonjs" })).problems).toEqual([]);
  });

  test("gives a tool its kind, unless the rules do", async () => {
    const { ir } = await compile(
      `export default [
        ...["unwritten", "written", "overruled"].map((name) => ({ name, kind: "read", schema: {} })),
        { name: "other", schema: {} },
      ];`,
      { unruled: "block", tools: { written: {}, overruled: { kind: "consequential" } } },
    );
    const rail = new ActionRuntime(await loadRuleSet(ir));
    const outcomes = ["unwritten", "written", "overruled", "other"].map(
      async (name) => (await rail.decide(name, {})).outcome,
    );
    expect(await Promise.all(outcomes)).toEqual(["allow", "allow", "block", "block"]);
  });

  test.each([
    ['throw new Error("KEY is not set")', "loading the module failed: KEY is not set"],
    ["export const = 1", "tools.ts:1:13"],
    ["process.exit(0)", "ended the process"],
    ["export const limit = 5", "exports no tool"],
    [`export default [${PLAIN}, ${PLAIN}]`, "two tools are named `refund`"],
    ["export default [{ inputSchema: {} }]", "has no name"],
    ['export default { name: "t", kind: "write", schema: {} }', "the `kind` of `t`"],
    [`${ZOD}export const t = { inputSchema: z.object({ on: z.date() }) }`, "schema of `t` cannot"],
    [`${ZOD}export const t = { inputSchema: { on: z.date() } }`, "schema of `t` cannot"],
    ['import { z } from "zod/v3"; export const t = { inputSchema: z.object({}) }', "`t` cannot"],
  ])("is refused: %s", async (source, words) => {
    expect((await compile(source)).problems).toMatchObject([
      { code: "invalid_definitions", message: expect.stringContaining(words) },
    ]);
  });

  test("that prints and leaves handles open neither spoils the output nor keeps the command alive", async () => {
    const cwd = project(
      `import { writeSync } from "node:fs";
      console.log("noise"); writeSync(1, "noise"); setInterval(() => console.log("noise"), 1);
      process.stdin.resume();
      export default ${PLAIN};`,
      refund,
    );
    const input = '{"tool":"refund","args":{"amount":5}}\n';
    const decided = await cli(["decide", "rules.yaml"], { cwd, input });
    expect(jsonLines(decided.stdout)).toMatchObject([{ outcome: "allow" }]);
    const compiled = await cli(["compile", "rules.yaml", "--format", "json"], { cwd });
    expect(compiled.code).toBe(0);
    expect(compiled.stdout + compiled.stderr).not.toContain("noise");
  });
});

describe("JSON", () => {
  const problemsOf = (text) =>
    diagnosticsOf({ definitions: "tools.json", tools: {} }, { "tools.json": text });

  test.each(['"name": "b"', '"n\\u0061me" : "a"'])("may not repeat a key: %s", (again) => {
    expect(problemsOf(`[{"name": "a", "inputSchema": {},\n${again}}]`)).toMatchObject([
      { message: expect.stringContaining("the key `name` is repeated on line 2") },
    ]);
  });

  test("may have one key in several objects, and in text", () => {
    const tool = (name) => ({ inputSchema: { name }, title: '}"name": {\\', name });
    expect(problemsOf(JSON.stringify([tool("name"), tool("b")]))).toEqual([]);
  });
});

test("missing definitions hide no syntax error, and make no name unknown", () => {
  const rules = { definitions: "gone.json", tools: { t: { policy: ["a >", "b > 1"] } } };
  expect(codesOf(rules)).toEqual(["invalid_definitions", "syntax"]);
});
