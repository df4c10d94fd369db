import type { Command } from "commander";
import type { VerifyOptions } from "../verify.js";
import { formatOption, sourceOption } from "./options.js";

export function addVerify(program: Command): void {
  program
    .command("verify")
    .description("prepare every lookup against the real Sources")
    .argument("[rules]", "the rule file", "actionrail.yaml")
    .addOption(sourceOption)
    .addOption(formatOption)
    .action(async (rules: string, options: VerifyOptions) => {
      process.exitCode = await (await import("../verify.js")).verify(rules, options);
    });
}
