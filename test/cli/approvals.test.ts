import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sqliteStore } from "../../runtime/store/index.js";
import { cli, folderWith } from "../support/scratch.js";

async function folderWithStore() {
  const cwd = folderWith();
  const store = sqliteStore(join(cwd, ".actionrail/store.db"));
  await store.approvals({ pending: true });
  await store.close();
  return cwd;
}

test.each([
  ["approvals", "list"],
  ["approvals", "approve", "1"],
  ["approvals", "list", "--store", "sqlite:typo.db"],
  ["tokens", "list"],
  ["tokens", "revoke", "ada"],
])("%s %s does not take a missing store for an empty one", async (...args) => {
  const cwd = folderWith();
  expect(await cli(args, { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("there is no store at"),
  });
  expect(readdirSync(cwd)).toEqual([]);
});

test("an unknown id is named as such", async () => {
  const cwd = await folderWithStore();
  expect(await cli(["approvals", "approve", "b4e1c911"], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no request has this id"),
  });
});

test("git sees nothing of the default store", async () => {
  const cwd = await folderWithStore();
  const git = (...args) => execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe" });
  git("init");
  expect(git("status", "--short")).toBe("");
});
