import type { Command } from "commander";
import type { InitOptions } from "../init.js";
import { repeatable } from "./options.js";

export function addInit(program: Command): void {
  program
    .command("init")
    .description("write starter rules and cases for your tools, or a sample")
    .usage("[file | -- <command...> | --upstream <URL>]")
    .argument("[input...]", "a definitions file or module; or, after --, an MCP server's command")
    .option("--upstream <URL>", "an MCP server's Streamable HTTP URL")
    .addOption(
      repeatable("--header <NAME: VALUE>", "a header for --upstream; it may hold ${env:NAME}"),
    )
    .action(async (input: string[], options: InitOptions) => {
      // Commander drops the `--`, which alone tells a command from a file.
      const dashes = process.argv.indexOf("--");
      const command = dashes < 0 ? undefined : process.argv.slice(dashes + 1);
      const files = input.slice(0, input.length - (command?.length ?? 0));
      process.exitCode = await (await import("../init.js")).init(files, command, options);
    });
}
