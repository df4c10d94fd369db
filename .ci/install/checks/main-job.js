import assert from "node:assert/strict";
import { test } from "node:test";
import { OUTCOMES, sh, tsc } from "./project.js";

test("init, test and compile", () => {
  sh("actionrail init && actionrail test && actionrail compile");
});

test("a typed program allows, holds and blocks", () => {
  tsc("--module nodenext --outDir out main.ts on-sqlite.ts");
  assert.equal(sh("node out/main.js").stdout, OUTCOMES);
});
