/* global fetch */
// In order: the driver's install script has not run at first, and has by the end.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { URL } from "node:url";
import { manual, OUTCOMES, sh } from "./project.js";

const [advice] = /^npm pkg set allowScripts\.better-sqlite3.*/m.exec(manual);
const message = `SQLite's driver is not built. Run \`${advice}\``;

test("without the driver, calls are blocked and the Source and the store say what to run", () => {
  writeFileSync("billing.db", "");
  const { stdout, stderr } = sh("node out/on-sqlite.js");
  assert.equal(stdout, "block blocked\n".repeat(3));
  for (const part of ["Source", "Store"]) assert.ok(stderr.includes(`${part}: ${message}`), stderr);
});

test("so do the commands", () => {
  const rules = "actionrail.yaml --source billing=sqlite:billing.db";
  const call = { tool: "issue_refund", args: { order_id: "ORD-1" }, ctx: { customer_id: "C-1" } };
  for (const [command, status] of [
    [`echo '${JSON.stringify(call)}' | actionrail decide ${rules}`, 0],
    [`actionrail verify ${rules}`, 1],
    ["actionrail console --port 0", 1],
    ["actionrail approvals list", 1],
    ["actionrail tokens list", 1],
  ]) {
    const { stderr } = sh(command, status);
    assert.ok(stderr.includes(message), `${command}\n${stderr}`);
  }
});

test("after that command, SQLite allows, holds and blocks", () => {
  sh(advice);
  const Sqlite = createRequire(resolve("package.json"))("better-sqlite3");
  new Sqlite("billing.db")
    .exec("CREATE TABLE orders (order_id TEXT PRIMARY KEY, customer_id TEXT, status TEXT)")
    .exec("INSERT INTO orders VALUES ('ORD-1', 'C-1', 'delivered'), ('ORD-2', 'C-2', 'delivered')")
    .close();
  assert.equal(sh("node out/on-sqlite.js").stdout, OUTCOMES);
  assert.match(sh("actionrail approvals list").stdout, /held by issue_refund\/amount/);
});

test("so does a bundle that leaves the driver outside", () => {
  sh(
    "esbuild on-sqlite.ts --bundle --platform=node --format=esm --external:better-sqlite3 --outfile=out/app.js",
  );
  assert.equal(sh("node out/app.js").stdout, OUTCOMES);
});

test("a CommonJS bundle finds the driver for a slow query, which runs in a child process", () => {
  const query = "SELECT count(*) AS n FROM orders a, orders b";
  writeFileSync(
    "slow.js",
    `import { sqlite } from "actionrail/sqlite";
     const source = sqlite("billing.db");
     source.lookup({ query: "${query}", params: [] }, []).then(({ rows }) => console.log(rows[0].n));`,
  );
  sh("esbuild slow.js --bundle --platform=node --external:better-sqlite3 --outfile=out/slow.cjs");
  assert.equal(sh("node out/slow.cjs").stdout, "4\n");
});

test("the Console serves its page and all that the page loads", async (t) => {
  const child = spawn("actionrail", ["console", "--port", "0"]);
  t.after(() => child.kill());
  let link;
  for await (const line of createInterface(child.stdout))
    if ((link = /http:\S+/.exec(line)?.[0])) break;
  const page = await (await fetch(new URL("/", link))).text();
  const assets = [...page.matchAll(/(?:href|src)="(.+?)"/g)].map(([, path]) => path);
  assert.ok(assets.includes("/main.js"), page);
  for (const path of assets)
    assert.equal(
      await (await fetch(new URL(path, link))).text(),
      readFileSync(`node_modules/actionrail/dist/console/web${path}`, "utf8"),
    );
});
