import type { Command } from "commander";
import type { DecideCommandOptions } from "../decide.js";
import { sourceOption } from "./options.js";

export function addDecide(program: Command): void {
  program
    .command("decide")
    .description("decide the calls on standard input, one JSON object a line: {tool, args, ctx}")
    .argument("[rules]", "the rule file", "actionrail.yaml")
    .addOption(sourceOption)
    .option("--now <time>", "a fixed clock, such as 2026-03-31T00:00:00Z")
    .action(async (rules: string, options: DecideCommandOptions) => {
      process.exitCode = await (await import("../decide.js")).decide(rules, options);
    });
}
