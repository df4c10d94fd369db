import assert from "node:assert/strict";
import { test } from "node:test";
import { sh } from "./project.js";

test("diff names the solver to install, and works with it", () => {
  sh("sed 's/amount <= 200/amount <= 250/' actionrail.yaml > looser.yaml");
  const diff = "actionrail diff actionrail.yaml looser.yaml";
  const [advice] = /npm install .*/.exec(sh(diff, 2).stderr);
  sh(`${advice} --ignore-scripts`);
  assert.match(sh(diff).stdout, /issue_refund: looser/);
});
