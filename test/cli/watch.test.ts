import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { cli, folderWith, startCli } from "../support/scratch.js";

const rules = (most) => `definitions: tools.json\ntools:\n  t: { policy: amount <= ${most} }\n`;
const tools = (name) =>
  JSON.stringify([{ name: "t", inputSchema: { properties: { [name]: {} } } }]);

function watching(files, path) {
  const cwd = folderWith(files);
  const child = startCli(["compile", path, "--watch"], { cwd });
  let printed = "";
  child.stderr.on("data", (chunk) => (printed += chunk));
  return {
    child,
    at: (name) => join(cwd, name),
    output: () => readFileSync(join(cwd, "generated/r.ts"), "utf8"),
    /** Makes a change, and gives what the next compile prints. */
    async after(change = () => {}) {
      printed = "";
      change();
      await vi.waitFor(() => expect(printed).toContain("Watching"), { timeout: 30_000 });
      return printed;
    },
  };
}

test("follows saves, errors and deletions, and ends on Ctrl-C", async () => {
  const files = { "in/r.yaml": rules(111), "in/tools.json": tools("amount") };
  const { child, at, output, after } = watching(files, "in/r.yaml");
  await after();
  expect(output()).toContain("111");
  for (const most of [222, 333]) {
    writeFileSync(at("in/new"), rules(most));
    await after(() => renameSync(at("in/new"), at("in/r.yaml")));
    expect(output()).toContain(String(most));
  }
  const good = output();
  expect(await after(() => writeFileSync(at("in/tools.json"), tools("sum")))).toContain("amount");
  expect(await after(() => rmSync(at("in"), { recursive: true }))).toContain("no such file");
  mkdirSync(at("in"));
  expect(await after(() => writeFileSync(at("in/r.yaml"), rules(444)))).toContain("no such file");
  expect(output()).toBe(good);
  await after(() => writeFileSync(at("in/tools.json"), tools("amount")));
  expect(output()).toContain("444");
  child.kill("SIGINT");
  expect(await once(child, "close")).toEqual([0, null]);
}, 90_000);

test("follows what a module imports, also by alias and while it is missing", async () => {
  const { at, output, after } = watching(
    {
      "r.yaml": rules(1).replace(".json", ".ts"),
      "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./lib/*"] } } }',
      "tools.ts":
        'import { schema } from "./lib/schema.js"; export const t = { name: "t", schema };',
      "lib/schema.ts":
        'import { properties } from "@/fields"; export const schema = { properties };',
    },
    "r.yaml",
  );
  const fields = (name) => () =>
    writeFileSync(at("lib/fields.ts"), `export const properties = { amount: {}, ${name}: {} };`);
  expect(await after()).toContain("loading the module failed");
  await after(fields("first"));
  expect(output()).toContain("first");
  await after(fields("second"));
  expect(output()).toContain("second");
}, 90_000);

test("is refused with --check", async () => {
  expect(await cli(["compile", "--watch", "--check"], { cwd: folderWith() })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("cannot be used with option '--check'"),
  });
});
