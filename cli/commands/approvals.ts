import { Option, type Command } from "commander";
import type { ApprovalsOptions } from "../approvals.js";
import { storeOption } from "./options.js";

export function addApprovals(program: Command): void {
  const approvals = program.command("approvals").description("review held calls");

  approvals
    .command("list")
    .description("show the calls that wait for review")
    .addOption(storeOption)
    .addOption(
      new Option("--format <format>", "how to print them")
        .choices(["text", "json"])
        .default("text"),
    )
    .action(async (options: ApprovalsOptions) => {
      process.exitCode = await (await import("../approvals.js")).listApprovals(options);
    });

  for (const [verb, status] of [
    ["approve", "approved"],
    ["reject", "rejected"],
  ] as const) {
    approvals
      .command(verb)
      .description(`${verb} a held call`)
      .argument("<id>", "the request's id")
      .option("--by <name>", "the reviewer (default: your user name)")
      .option("--note <text>", "a note for the record")
      .addOption(storeOption)
      .action(async (id: string, options: ApprovalsOptions) => {
        process.exitCode = await (
          await import("../approvals.js")
        ).settleApproval(id, status, options);
      });
  }
}
