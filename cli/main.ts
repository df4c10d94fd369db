#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { FORMATS } from "./print-diagnostics.js";
import { UsageError } from "./usage-error.js";
import type { ApprovalsOptions } from "./approvals.js";
import type { CompileOptions } from "./compile.js";
import type { DecideCommandOptions } from "./decide.js";
import type { ProxyOptions } from "./proxy.js";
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

function repeatable(flags: string, description: string): Option {
  return new Option(flags, description).argParser((one, all: string[] = []) => [...all, one]);
}

function nonNegative(text: string): number {
  if (!/^\d+(?:\.\d+)?$/.test(text)) throw new InvalidArgumentError("It must be a number.");
  return Number(text);
}

const sourceOption = repeatable("--source <NAME=URL>", "where a Source is; give it once for each");

const storeOption = new Option(
  "--store <URL>",
  "sqlite:PATH or postgres://… (default: .actionrail/store.db)",
);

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
  .option("--elicit", "let the client's user settle a hold")
  .addOption(repeatable("--prefix <text>", "what stands before a rule's name in a tool's"))
  .addOption(
    repeatable("--without <tool>", "a tool in the rules that the server is meant not to have"),
  )
  .option("--port <port>", "serve Streamable HTTP in place of stdio", nonNegative)
  .option("--host <address>", "where to listen", "127.0.0.1")
  .action(async (rules: string, command: string[], options: ProxyOptions) => {
    process.exitCode = await (await import("./proxy.js")).proxy(rules, command, options);
  });

const approvals = program.command("approvals").description("review held calls");

approvals
  .command("list")
  .description("show the calls that wait for review")
  .addOption(storeOption)
  .addOption(
    new Option("--format <format>", "how to print them").choices(["text", "json"]).default("text"),
  )
  .action(async (options: ApprovalsOptions) => {
    process.exitCode = await (await import("./approvals.js")).listApprovals(options);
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
      process.exitCode = await (await import("./approvals.js")).settleApproval(id, status, options);
    });
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof UsageError) console.error(`error: ${error.message}`);
  else if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}
