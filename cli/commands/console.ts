import { Option, type Command } from "commander";
import type { ConsoleOptions } from "../console.js";
import type { TokensOptions } from "../tokens.js";
import { nonNegative, storeOption } from "./options.js";

export function addConsole(program: Command): void {
  program
    .command("console")
    .description("serve the web Console: review, Activity, coverage and agent health")
    .addOption(storeOption)
    .option("--port <port>", "where to listen", nonNegative, 8020)
    .option("--host <address>", "where to listen", "127.0.0.1")
    .option("--url <URL>", "where people reach it, if that is another address")
    .option("--notify <URL>", "post a webhook for each new hold; it may hold ${env:NAME}")
    .action(async (options: ConsoleOptions) => {
      process.exitCode = await (await import("../console.js")).serveConsole(options);
    });

  const tokens = program.command("tokens").description("manage sign-ins to the Console");
  tokens
    .command("create")
    .description("print a new token, once")
    .argument("<name>", "whose it is; reviews are recorded under it")
    .addOption(
      new Option("--role <role>", "only a reviewer can change anything")
        .choices(["viewer", "reviewer"])
        .default("viewer"),
    )
    .addOption(storeOption)
    .action(async (name: string, options: TokensOptions) => {
      process.exitCode = await (await import("../tokens.js")).createToken(name, options);
    });
  tokens
    .command("list")
    .description("show who has a token")
    .addOption(storeOption)
    .action(async (options: TokensOptions) => {
      process.exitCode = await (await import("../tokens.js")).listTokens(options);
    });
  tokens
    .command("revoke")
    .description("end a token, and every sign-in with it")
    .argument("<name>", "whose it is")
    .addOption(storeOption)
    .action(async (name: string, options: TokensOptions) => {
      process.exitCode = await (await import("../tokens.js")).revokeToken(name, options);
    });
}
