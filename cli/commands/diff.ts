import { Option, type Command } from "commander";
import type { DiffCommandOptions } from "../diff.js";
import { nonNegative, sourceOption } from "./options.js";

export function addDiff(program: Command): void {
  program
    .command("diff")
    .description("prove what a rule change lets through or stops, with example calls")
    .usage("[options] <old> <new>\n       actionrail diff [options] --base <ref> [[old] new]")
    .argument(
      "[files...]",
      "the old and the new rule file; with --base, the old only if it had another name",
    )
    .option("--base <ref>", "take the old version from git")
    .addOption(
      new Option("--fail-on <verdict>", "exit 1 unless nothing is looser").choices(["looser"]),
    )
    .addOption(
      new Option("--format <format>", "how to print it")
        .choices(["text", "markdown", "json"])
        .default("text"),
    )
    .option(
      "--timeout <seconds>",
      "the solver's time for each question about a tool",
      nonNegative,
      20,
    )
    .option("--calls <file>", "also replay recorded calls, one JSON object a line")
    .addOption(sourceOption)
    .option("--now <time>", "a fixed clock for --calls")
    .action(async (files: string[], options: DiffCommandOptions) => {
      process.exitCode = await (await import("../diff.js")).diff(files, options);
    });
}
