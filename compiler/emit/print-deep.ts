import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type { Printing } from "./print.js";

/** A rule at the limit of depth takes about 1 MB in either parser, which is all of Node's stack. */
const STACK_MB = 8;

/** As `print`, on a thread with a larger stack. Starting it takes too long for every module. */
export async function printDeep(printing: Printing): Promise<string> {
  const worker = new Worker(createRequire(import.meta.url).resolve("#print-worker"), {
    workerData: printing,
    resourceLimits: { stackSizeMb: STACK_MB },
  });
  const [text] = (await once(worker, "message")) as [string];
  return text;
}
