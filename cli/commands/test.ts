import type { Command } from "commander";
import type { TestOptions } from "../test.js";
import { formatOption, sourceOption } from "./options.js";

export function addTest(program: Command): void {
  program
    .command("test")
    .description("decide the calls in a case file, and compare with what each expects")
    .argument("[rules]", "the rule file", "actionrail.yaml")
    .option("--cases <file>", "the case file (default: NAME.cases.yaml beside NAME.yaml)")
    .option("--live-sources", "ask the real Sources in place of the fixtures")
    .addOption(sourceOption)
    .option("--strict", "fail unless the cases make each rule both pass and fail")
    .option("--junit <file>", "also write the results as JUnit XML")
    .addOption(formatOption)
    .action(async (rules: string, options: TestOptions) => {
      process.exitCode = await (await import("../test.js")).test(rules, options);
    });
}
