// The checks run in a user's project: the working directory, where the package is installed.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { URL } from "node:url";

/** Commands are taken from it, so that those which it gives are the ones that are tried. */
export const manual = readFileSync(new URL("../../../docs/install.md", import.meta.url), "utf8");

export const OUTCOMES = "allow ran\nhold held\nblock blocked\n";

/** Runs a shell command, and fails unless it ends with `status`. */
export function sh(command, status = 0) {
  const result = spawnSync(command, { shell: true, encoding: "utf8" });
  assert.equal(result.status, status, `${command}\n${result.stdout}${result.stderr}`);
  return result;
}

/** Without `skipLibCheck`, so that a type which we do not ship is an error. */
export function tsc(flags) {
  return sh(`tsc --strict --target es2025 ${flags}`);
}
