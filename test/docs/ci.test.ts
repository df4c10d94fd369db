import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { cliPath, folderWith } from "../support/scratch.js";
import { blocksOf, read } from "./pages.js";

test("the CI recipe passes a stricter rule and fails a looser one", () => {
  const workflow = parse(blocksOf(read("docs/ci.md"), "yml")[0].text);
  const steps = workflow.jobs.rules.steps.flatMap(({ run }) => (run?.startsWith("npx") ? run : []));
  const cases = [
    [1, "allow"],
    [0, "hold"],
  ].map(([amount, outcome]) => ({ name: outcome, tool: "pay", args: { amount }, expect: outcome }));
  const cwd = folderWith({ "actionrail.cases.yaml": JSON.stringify({ schema_version: 1, cases }) });
  const run = (line) =>
    spawnSync("sh", ["-c", line.replace("npx actionrail", '"$NODE" "$CLI"')], {
      cwd,
      env: {
        ...process.env,
        NODE: process.execPath,
        CLI: cliPath,
        GITHUB_STEP_SUMMARY: "summary.md",
      },
    }).status;
  const commit = (most) => {
    writeFileSync(
      join(cwd, "actionrail.yaml"),
      `tools: { pay: { args: { amount: { policy: 0 < amount <= ${most} } } } }`,
    );
    run(
      "git init; npx actionrail compile; git add .; git -c user.name=t -c user.email=t@example.com commit -m rules",
    );
  };

  [200, 100].forEach(commit);
  expect(steps.map(run)).toEqual([0, 0, 0, 0]);
  commit(150);
  expect(run(steps.at(-1))).toBe(1);
  expect(readFileSync(join(cwd, "summary.md"), "utf8")).toContain(
    "amount 150 was held and is now allowed",
  );
});
