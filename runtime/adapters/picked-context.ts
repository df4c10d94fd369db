import type { AdapterOptions, Stopped } from "./gate.js";

export interface GuardOptions<Context = unknown> extends AdapterOptions {
  /** Picks the trusted context from the framework's. By default it is all of it. */
  readonly context?: ((context: Context) => object | undefined | Promise<object>) | undefined;
}

const UNCHECKED: Stopped = {
  status: "blocked",
  message: "Blocked, and not carried out: the call could not be checked.",
};

/** Gives `decide` the trusted context, or undefined where that of `trustedContext` applies. */
export async function withContext<Context, Outcome>(
  { context: pick }: GuardOptions<Context>,
  given: unknown,
  decide: (ctx: object | undefined) => Promise<Outcome>,
): Promise<Outcome | Stopped> {
  let ctx: object | undefined;
  try {
    ctx = pick ? await pick(given as Context) : unlessEmpty(given);
  } catch {
    // The error would reach the model, or end the run.
    return UNCHECKED;
  }
  return decide(ctx);
}

/** A framework that was given no context makes an empty one. */
function unlessEmpty(given: unknown): object | undefined {
  if (typeof given !== "object" || given === null) return undefined;
  const isPlain = Object.getPrototypeOf(given) === Object.prototype;
  return isPlain && Object.keys(given).length === 0 ? undefined : given;
}
