import { Option, type Command } from "commander";
import type { ProxyOptions } from "../proxy.js";
import { nonNegative, repeatable, sourceOption, storeOption } from "./options.js";

export function addProxy(program: Command): void {
  program
    .command("proxy")
    .description("guard the tools of an MCP server, for a client in any language")
    .usage("[options] <rules> -- <command...>")
    .argument("<rules>", "the rule file")
    .argument("[command...]", "the command that starts the server, after --")
    .option("--upstream <URL>", "in place of a command: the server's Streamable HTTP URL")
    .addOption(
      repeatable("--header <NAME: VALUE>", "a header for --upstream; it may hold ${env:NAME}"),
    )
    .addOption(repeatable("--ctx <KEY=VALUE>", "a context value; give it once for each"))
    .addOption(sourceOption)
    .addOption(storeOption)
    .addOption(
      new Option("--mode <mode>", "monitor only records")
        .choices(["enforce", "monitor"])
        .default("enforce"),
    )
    .option("--agent <name>", "the name in the store", "proxy")
    .option("--wait <seconds>", "how long a held call waits for a reviewer", nonNegative, 0)
    .option("--linger <seconds>", "how long an unanswered call keeps its locks", nonNegative, 300)
    .option("--elicit", "let the client's user settle a hold")
    .addOption(repeatable("--prefix <text>", "what stands before a rule's name in a tool's"))
    .addOption(
      repeatable("--without <tool>", "a tool in the rules that the server is meant not to have"),
    )
    .option("--port <port>", "serve Streamable HTTP in place of stdio", nonNegative)
    .option("--host <address>", "where to listen", "127.0.0.1")
    .action(async (rules: string, command: string[], options: ProxyOptions) => {
      process.exitCode = await (await import("../proxy.js")).proxy(rules, command, options);
    });
}
