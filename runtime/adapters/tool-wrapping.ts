// For frameworks that are guarded by replacing each tool's `execute`: the AI SDK and Mastra.
import { internalsOf } from "../action-runtime.js";
import type { Review } from "../execute/ledger.js";
import type { AdapterOptions, Rail, Stopped } from "./gate.js";

export interface GuardOptions<RequestContext> extends AdapterOptions {
  /** Picks the trusted context. If it gives undefined, that of `trustedContext` applies. */
  readonly context?:
    ((request: RequestContext) => object | undefined | PromiseLike<object | undefined>) | undefined;
}

/** The reviewer's note is for the record, and not for the model. */
export const REJECTED = "Blocked, and not carried out: a reviewer has rejected this call.";

const NO_CONTEXT: Stopped = {
  status: "blocked",
  message: "Blocked, and not carried out: the call could not be checked.",
};

/** Thrown in place of a result, which would have to fit the tool's output type and `toModelOutput`. */
export class CallStopped extends Error {
  override readonly name = "CallStopped";
  readonly status: Stopped["status"];
  readonly approvalId: string | undefined;

  constructor(stop: Stopped) {
    super(stop.message);
    this.status = stop.status;
    this.approvalId = stop.status === "held" ? stop.approvalId : undefined;
  }

  /** A framework may show the model this rather than `message`. */
  override toString(): string {
    return this.message;
  }
}

/** An empty request context counts as none, since frameworks make one up when none is passed. */
export async function contextOf<RequestContext>(
  { context }: GuardOptions<RequestContext>,
  request: unknown,
  byDefault: unknown = request,
): Promise<{ readonly ctx: object | undefined } | Stopped> {
  try {
    if (context) return { ctx: await context(request as RequestContext) };
    const isEmpty =
      typeof byDefault !== "object" ||
      byDefault === null ||
      (Object.getPrototypeOf(byDefault) === Object.prototype &&
        Object.keys(byDefault).length === 0);
    return { ctx: isEmpty ? undefined : byDefault };
  } catch {
    return NO_CONTEXT;
  }
}

/** A generator's body runs only as it is read, so it is read while the call still has its locks. */
export async function finalOutput(result: unknown): Promise<unknown> {
  if (typeof result !== "object" || result === null || !(Symbol.asyncIterator in result))
    return result;
  let last: unknown;
  for await (last of result as AsyncIterable<unknown>);
  return last;
}

/** The same answer may be given again: identical calls share a request, and others can settle it too. */
export async function settle(
  rail: Rail,
  approvalId: string | undefined,
  answer: "approved" | "rejected",
  review: Review,
): Promise<void> {
  if (approvalId === undefined) return;
  try {
    await rail[answer === "approved" ? "approve" : "reject"](approvalId, review);
  } catch (error) {
    if ((await internalsOf(rail).host.ledger.statusOf(approvalId)) !== answer) throw error;
  }
}
