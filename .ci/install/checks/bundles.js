import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { manual, OUTCOMES, sh } from "./project.js";

/** Gives the paths of the files whose code is in the bundle, and of the packages that it imports. */
function bundle(entry, flags) {
  sh(`esbuild ${entry} --bundle --platform=node --metafile=meta.json ${flags}`);
  const [{ inputs, imports }] = Object.values(JSON.parse(readFileSync("meta.json")).outputs);
  return [...Object.keys(inputs), ...imports.map(({ path }) => `node_modules/${path}/`)];
}

for (const [format, file] of [
  ["esm", "../bundled/main.mjs"],
  ["cjs", "../bundled/main.cjs"],
]) {
  test(`a bundle in ${format} holds only the runtime, and runs away from node_modules`, () => {
    const paths = bundle("main.ts", `--format=${format} --outfile=${file}`);
    const others = paths.filter((path) => !/node:|actionrail\/dist\/runtime\//.test(path));
    assert.deepEqual(others.sort(), ["generated/actionrail.ts", "main.ts"]);
    assert.equal(sh(`node ${file}`).stdout, OUTCOMES);
  });
}

const [banner] = /--banner:js=.*/.exec(manual);
// Not `node:sqlite`, which undici names too.
const SQLITE = "actionrail/dist/runtime/sources/sqlite";
const DRIVERS = [SQLITE, "pg", "mysql2", "undici", "@modelcontextprotocol/client"];

for (const [entry, name, driver] of [
  ["sqlite", "sqlite", SQLITE],
  ["postgres", "postgres", "pg"],
  ["mysql", "mysql", "mysql2"],
  ["http", "http", "undici"],
  ["store", "sqliteStore", SQLITE],
  ["store", "postgresStore", "pg"],
]) {
  test(`a bundle with ${name} has no compiler, and no driver but ${driver}`, () => {
    writeFileSync("one.js", `export { ${name} } from "actionrail/${entry}";`);
    const paths = bundle("one.js", `--format=esm --outfile=out/one.js ${banner}`);
    const has = (folder) => paths.some((path) => path.includes(`node_modules/${folder}/`));
    const unwanted = ["actionrail/dist/compiler", "actionrail/dist/cli", "ts-morph", "yaml"];
    assert.deepEqual([...DRIVERS, ...unwanted].filter(has), [driver]);
    sh("node out/one.js");
  });
}
