import { countdown, OutOfTime } from "../countdown.js";
import { TooLarge } from "./problem.js";

interface Wasm {
  readonly HEAPU8: Uint8Array;
  readonly _async_Z3_eval_smtlib2_string: unknown;
  _malloc(bytes: number): number;
  _free(address: number): void;
  async_call(work: unknown, ...parameters: unknown[]): Promise<string>;
}

/** Runs a script. Past the limit of time or memory, Z3 is killed, and cannot be used again. */
export type Z3 = (script: string, limitMs: number) => Promise<string>;

/** Z3 has 2 GB, and takes the process down when it asks for more. */
const MAX_BYTES = 400_000_000;
const WATCH_MS = 100;

export class SolverMissing extends Error {}

export async function startZ3(): Promise<Z3> {
  const { init, killThreads } = await import("z3-solver").catch((cause: NodeJS.ErrnoException) => {
    throw cause.code === "ERR_MODULE_NOT_FOUND" ? new SolverMissing() : cause;
  });
  const loaded = await init();
  const [{ Z3 }, wasm] = [loaded, loaded.em as Wasm];
  const context = Z3.mk_context(Z3.mk_config());
  // Z3.eval_smtlib2_string leaves its text on the stack, where it is overwritten while a thread reads it.
  return async (script, limitMs) => {
    const bytes = new TextEncoder().encode(`${script}\0`);
    const address = wasm._malloc(bytes.length);
    wasm.HEAPU8.set(bytes, address);
    const remainingMs = countdown(limitMs);
    let watch: NodeJS.Timeout | undefined;
    const output = await new Promise<string | Error>((resolve, reject) => {
      wasm.async_call(wasm._async_Z3_eval_smtlib2_string, context, address).then(resolve, reject);
      watch = setInterval(() => {
        if (Z3.get_estimated_alloc_size() > MAX_BYTES) resolve(new TooLarge());
        if (remainingMs() <= 0) resolve(new OutOfTime());
      }, WATCH_MS);
    }).finally(() => clearInterval(watch));
    if (output instanceof Error) {
      await killThreads(wasm);
      throw output;
    }
    wasm._free(address);
    return output;
  };
}
