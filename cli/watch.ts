import { setTimeout as sleep } from "node:timers/promises";
import { isModule } from "../compiler/read/module-definitions.js";
import { compile, type CompileOptions } from "./compile.js";
import { readText } from "./read-text.js";
import { UsageError } from "./usage-error.js";
import { noteImports } from "./watch/module-imports.js";
import { Snapshot } from "./watch/snapshot.js";

const POLL_MS = 150;

/** Compiles, and again whenever a file that the last compile read has changed, until it is stopped. */
export async function watch(files: readonly string[], options: CompileOptions): Promise<number> {
  // A signal is handled between writes, which are synchronous, so it leaves no temporary file.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(0));
  for (let first = true; ; first = false) {
    const snapshot = new Snapshot();
    try {
      await compile(files, options, (path) => {
        snapshot.add(path);
        if (isModule(path)) noteImports(path, (imported) => snapshot.add(imported));
        return readText(path);
      });
    } catch (error) {
      if (first || !(error instanceof UsageError)) throw error;
      console.error(`error: ${error.message}`);
    }
    console.error("Watching for changes. Ctrl-C ends it.");
    do await sleep(POLL_MS);
    while (!snapshot.refresh());
    // An editor may save in several steps.
    do await sleep(POLL_MS);
    while (snapshot.refresh());
  }
}
