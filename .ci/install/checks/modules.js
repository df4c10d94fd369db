import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { test } from "node:test";
import { OUTCOMES, sh, tsc } from "./project.js";

const require = createRequire(resolve("package.json"));
const NEED_A_FRAMEWORK = ["./ai", "./openai-agents", "./langchain", "./mastra"];
const helpers = readdirSync("node_modules/actionrail/dist/runtime/language")
  .filter((name) => name.endsWith(".js"))
  .map((name) => `./runtime/${name.slice(0, -3)}`);
const entries = [...Object.keys(require("actionrail/package.json").exports), ...helpers]
  .filter((path) => !/\*|\.json$/.test(path) && !NEED_A_FRAMEWORK.includes(path))
  .map((path) => `actionrail${path.slice(1)}`);

test("every entry point can be required, with no optional peer", () => {
  const peers = Object.keys(require("actionrail/package.json").peerDependencies);
  // The MCP SDK brings that one.
  for (const peer of peers.filter((name) => name !== "@opentelemetry/api"))
    assert.throws(() => require.resolve(peer), { code: "MODULE_NOT_FOUND" });
  for (const entry of entries) assert.notDeepEqual(Object.keys(require(entry)), []);
});

test("types resolve as a bundler does, and need no @types but Node's", () => {
  const lines = entries.map((entry, i) => `export * as entry${i} from "${entry}";\n`);
  writeFileSync("entries.ts", lines.join(""));
  tsc("--module preserve --moduleResolution bundler --types node --noEmit entries.ts main.ts");
});

test("Node runs the generated module as it is", () => {
  sh("sed 's/actionrail.js/actionrail.ts/' main.ts > direct.ts");
  assert.equal(sh("node direct.ts").stdout, OUTCOMES);
});

test("a CommonJS project compiles and runs the generated module", () => {
  for (const path of ["main.ts", "generated"]) cpSync(path, `cjs/${path}`, { recursive: true });
  writeFileSync("cjs/package.json", '{ "type": "commonjs" }');
  tsc("--module nodenext cjs/main.ts");
  assert.match(readFileSync("cjs/generated/actionrail.js", "utf8"), /require\("actionrail/);
  assert.equal(sh("node cjs/main.js").stdout, OUTCOMES);
});
