import { Option, type Command } from "commander";
import type { CoverageOptions } from "../coverage.js";

export function addCoverage(program: Command): void {
  program
    .command("coverage")
    .description("list the consequential tools and arguments that no rule protects")
    .argument("[rules]", "the rule file", "actionrail.yaml")
    .option("--strict", "fail if there is a gap")
    .addOption(
      new Option("--format <format>", "a table, or JSON").choices(["text", "json"]).default("text"),
    )
    .action(async (rules: string, options: CoverageOptions) => {
      process.exitCode = await (await import("../coverage.js")).coverage(rules, options);
    });
}
