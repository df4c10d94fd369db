#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, CommanderError, Option } from "commander";
import { FORMATS } from "./print-diagnostics.js";
import { UsageError } from "./usage-error.js";
import type { CompileOptions } from "./compile.js";
import type { DecideCommandOptions } from "./decide.js";
import type { VerifyOptions } from "./verify.js";

const { version } = createRequire(import.meta.url)("actionrail/package.json") as {
  version: string;
};

const program = new Command("actionrail")
  .description("Checks an AI agent's tool calls against rules and live data.")
  .version(version)
  .exitOverride();

const formatOption = new Option("--format <format>", "how to print diagnostics")
  .choices(FORMATS)
  .default("text");

const sourceOption = new Option(
  "--source <NAME=URL>",
  "where a Source is; give it once for each",
).argParser((one, all: string[] = []) => [...all, one]);

// Each command is imported when it runs, so that none pays for another's libraries.

program
  .command("compile")
  .description("turn rule files into typed TypeScript modules")
  .argument("[files...]", "rule files", ["actionrail.yaml"])
  .option("--out <folder>", "where the modules go", "generated")
  .option("--check", "write nothing; fail on stale, edited or orphaned modules")
  .addOption(formatOption)
  .action(async (files: string[], options: CompileOptions) => {
    process.exitCode = await (await import("./compile.js")).compile(files, options);
  });

program
  .command("decide")
  .description("decide the calls on standard input, one JSON object a line: {tool, args, ctx}")
  .argument("<rules>", "the rule file")
  .addOption(sourceOption)
  .option("--now <time>", "a fixed clock, such as 2026-03-31T00:00:00Z")
  .action(async (rules: string, options: DecideCommandOptions) => {
    process.exitCode = await (await import("./decide.js")).decide(rules, options);
  });

program
  .command("verify")
  .description("prepare every lookup against the real Sources")
  .argument("<rules>", "the rule file")
  .addOption(sourceOption)
  .addOption(formatOption)
  .action(async (rules: string, options: VerifyOptions) => {
    process.exitCode = await (await import("./verify.js")).verify(rules, options);
  });

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof UsageError) console.error(`error: ${error.message}`);
  else if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}
