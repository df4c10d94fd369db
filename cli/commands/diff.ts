import type { Command } from "commander";

export function addDiff(program: Command): void {
  program.command("diff");
}
