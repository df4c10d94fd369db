import { createContext, Script } from "node:vm";

/** The milliseconds that are left. */
export type Countdown = () => number;

export class OutOfTime extends Error {}

const MAX_TIMEOUT_MS = 2 ** 31 - 1;
const [call, context] = [new Script("work()"), createContext()];

export function countdown(ms: number): Countdown {
  const until = performance.now() + ms;
  return () => until - performance.now();
}

/** Undefined if the work runs out of time. */
export async function inTime<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof OutOfTime) return undefined;
    throw error;
  }
}

/** Ends the work wherever it is when the time is up, but only until it first awaits. */
export function interrupted<T>(remainingMs: Countdown, work: () => T): T {
  const timeout = Math.min(Math.max(1, Math.ceil(remainingMs())), MAX_TIMEOUT_MS);
  try {
    return call.runInContext(Object.assign(context, { work }), { timeout }) as T;
  } catch (error) {
    const isLate = (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    throw isLate ? new OutOfTime() : error;
  }
}
