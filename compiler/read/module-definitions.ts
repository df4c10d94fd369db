import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { extname } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Definition, Definitions } from "./definitions.js";

export type Answer = { readonly tools: readonly Definition[] } | { readonly problem: string };

const TIMEOUT_S = 60;

export function isModule(path: string): boolean {
  return /\.(?:[cm]?[jt]s|[jt]sx)$/.test(path);
}

/**
 * Runs the module in a process of its own, where what it prints, leaves open or caches cannot
 * reach the command. Throws what is wrong.
 */
export function loadModule(path: string): Definitions {
  const here = import.meta.url;
  const tsx = pathToFileURL(createRequire(here).resolve("tsx")).href;
  const program = fileURLToPath(new URL(`describe-module${extname(here)}`, here));
  const { output, error } = spawnSync(process.execPath, ["--import", tsx, program], {
    input: path,
    stdio: ["pipe", "ignore", "ignore", "pipe"],
    encoding: "utf8",
    maxBuffer: Infinity,
    timeout: TIMEOUT_S * 1000,
    killSignal: "SIGKILL",
  });
  if ((error as NodeJS.ErrnoException | undefined)?.code === "ETIMEDOUT")
    throw new Error(`the module did not load within ${TIMEOUT_S} seconds`);
  if (error) throw error;
  if (!output[3]) throw new Error("the module ended the process, or never finished loading");
  const answer = JSON.parse(output[3]) as Answer;
  if ("problem" in answer) throw new Error(answer.problem);
  return new Map(answer.tools.map((tool) => [tool.name, tool]));
}
