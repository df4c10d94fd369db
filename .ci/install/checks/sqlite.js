/* global fetch */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { URL } from "node:url";
import { OUTCOMES, sh } from "./project.js";

test("with no install script run, SQLite allows, holds and blocks, and warns of nothing", () => {
  using billing = new DatabaseSync("billing.db");
  billing.exec(`CREATE TABLE orders (order_id TEXT PRIMARY KEY, customer_id TEXT, status TEXT);
    INSERT INTO orders VALUES ('ORD-1', 'C-1', 'delivered'), ('ORD-2', 'C-2', 'delivered')`);
  const { stdout, stderr } = sh("node out/on-sqlite.js");
  assert.deepEqual([stdout, stderr], [OUTCOMES, ""]);
  assert.match(sh("actionrail approvals list").stdout, /held by issue_refund\/amount/);
});

test("so does a minified bundle, away from node_modules", () => {
  const file = "../bundled/on-sqlite.mjs";
  sh(
    `esbuild on-sqlite.ts --bundle --minify --keep-names --platform=node --format=esm --outfile=${file}`,
  );
  assert.equal(sh(`node ${file}`).stdout, OUTCOMES);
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
