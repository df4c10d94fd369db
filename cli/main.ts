#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { addApprovals } from "./commands/approvals.js";
import { addCompile } from "./commands/compile.js";
import { addConsole } from "./commands/console.js";
import { addCoverage } from "./commands/coverage.js";
import { addDecide } from "./commands/decide.js";
import { addDiff } from "./commands/diff.js";
import { addInit } from "./commands/init.js";
import { addProxy } from "./commands/proxy.js";
import { addTest } from "./commands/test.js";
import { addVerify } from "./commands/verify.js";
import { UsageError } from "./usage-error.js";

const { version } = createRequire(import.meta.url)("actionrail/package.json") as {
  version: string;
};

const program = new Command("actionrail")
  .description("Checks an AI agent's tool calls against rules and live data.")
  .version(version)
  .exitOverride();

// These hold only flags. Each command is imported when it runs, so that none pays for another's libraries.
addInit(program);
addCompile(program);
addTest(program);
addCoverage(program);
addDiff(program);
addVerify(program);
addDecide(program);
addProxy(program);
addConsole(program);
addApprovals(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof UsageError) console.error(`error: ${error.message}`);
  else if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}
