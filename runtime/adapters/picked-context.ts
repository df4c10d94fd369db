import { UNCHECKED, type AdapterOptions, type Stopped } from "./gate.js";

export interface GuardOptions<Context = unknown> extends AdapterOptions {
  /** Picks the trusted context from the framework's. If it gives undefined, that of `trustedContext` applies. */
  readonly context?:
    ((context: Context) => object | undefined | PromiseLike<object | undefined>) | undefined;
}

/** The trusted context, or undefined where that of `trustedContext` applies. */
export async function contextOf<Context>(
  { context: pick }: GuardOptions<Context>,
  given: unknown,
  byDefault: unknown = given,
): Promise<{ readonly ctx: object | undefined } | Stopped> {
  try {
    return { ctx: pick ? await pick(given as Context) : unlessEmpty(byDefault) };
  } catch {
    return UNCHECKED;
  }
}

export async function withContext<Context, Outcome>(
  options: GuardOptions<Context>,
  given: unknown,
  decide: (ctx: object | undefined) => Promise<Outcome>,
): Promise<Outcome | Stopped> {
  const picked = await contextOf(options, given);
  return "ctx" in picked ? decide(picked.ctx) : picked;
}

/** A framework that was given no context makes an empty one. */
function unlessEmpty(given: unknown): object | undefined {
  if (typeof given !== "object" || given === null) return undefined;
  const isPlain = Object.getPrototypeOf(given) === Object.prototype;
  return isPlain && Object.keys(given).length === 0 ? undefined : given;
}
