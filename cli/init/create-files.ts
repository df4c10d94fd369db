import { closeSync, lstatSync, openSync, rmSync, writeFileSync } from "node:fs";
import { describeFileError } from "../read-text.js";
import { UsageError } from "../usage-error.js";
import type { Files } from "./starter-files.js";

/** A link that leads nowhere counts too. */
export function refuseExisting(names: readonly string[]): void {
  const taken = names.filter((name) => lstatSync(name, { throwIfNoEntry: false }));
  if (taken.length > 0)
    throw new UsageError(
      `init overwrites nothing, and this folder already has ${taken.join(", ")}.`,
    );
}

/** All of them or none, and none in place of a file that has appeared meanwhile. */
export function createFiles(files: Files): void {
  const created: string[] = [];
  for (const [name, text] of Object.entries(files)) {
    try {
      closeSync(openSync(name, "wx"));
      created.push(name);
      writeFileSync(name, text);
    } catch (cause) {
      for (const own of created) rmSync(own, { force: true });
      throw new UsageError(
        `cannot create ${name}: ${describeFileError(cause)}. Nothing was written.`,
        { cause },
      );
    }
  }
}
