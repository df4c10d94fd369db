import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli, folderWith } from "../support/scratch.js";

const rules = (policy) => `tools:\n  t:\n    args:\n      n:\n        policy: ${policy}\n`;

test("--base follows a file that was moved, and says when it has nothing to compare with", async () => {
  const cwd = folderWith({ "old/a.yaml": rules("0 < n <= 200"), "new/c.yaml": rules("n > 0") });
  const git = (line) =>
    execFileSync("git", `-c user.name=t -c user.email=t@example.com ${line}`.split(" "), {
      cwd,
      stdio: "pipe",
    });
  ["init", "add old", "commit -m rules", "mv old/a.yaml new/b.yaml"].forEach(git);
  writeFileSync(join(cwd, "new/b.yaml"), rules("0 < n <= 250"));
  const diff = (file) => cli(["diff", "--base", "HEAD", file, "--fail-on", "looser"], { cwd });

  expect(await diff("new/b.yaml")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("t: looser"),
  });
  expect(await diff("new/c.yaml")).toMatchObject({
    code: 0,
    stderr: "warning: new/c.yaml is not in HEAD, so it is compared with no rules\n",
  });
});

test.each([
  ["n * n >= 0", "abs(n) >= 0", "looser"],
  ["abs(n) >= 0", "n * n >= 0", "stricter"],
])("a recorded call beyond what a proof covers outweighs it: %s to %s", async (a, b, verdict) => {
  const cwd = folderWith({
    "a.yaml": rules(a),
    "b.yaml": rules(b),
    calls: '{"tool": "t", "args": {"n": 1e200}}',
  });
  const flags = ["--calls", "calls", "--format", "json"];
  const { stdout } = await cli(["diff", "a.yaml", "b.yaml", ...flags], { cwd });
  expect(JSON.parse(stdout)).toMatchObject([{ verdict }]);
});
