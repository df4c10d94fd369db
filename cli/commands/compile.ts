import { Option, type Command } from "commander";
import type { CompileOptions } from "../compile.js";
import { formatOption } from "./options.js";

export function addCompile(program: Command): void {
  program
    .command("compile")
    .description("turn rule files into typed TypeScript modules")
    .argument("[files...]", "rule files", ["actionrail.yaml"])
    .option("--out <folder>", "where the modules go", "generated")
    .option("--check", "write nothing; fail on stale, edited or orphaned modules")
    .addOption(
      new Option("--watch", "compile again when the rules or their definitions change").conflicts(
        "check",
      ),
    )
    .addOption(formatOption)
    .action(async (files: string[], options: CompileOptions & { watch?: boolean }) => {
      const run = options.watch
        ? (await import("../watch.js")).watch
        : (await import("../compile.js")).compile;
      process.exitCode = await run(files, options);
    });
}
