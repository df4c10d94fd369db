// For frameworks that are guarded by replacing each tool's `execute`: the AI SDK and Mastra.
import type { Stopped } from "./gate.js";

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

/** A generator's body runs only as it is read, so it is read while the call still has its locks. */
export async function finalOutput(result: unknown): Promise<unknown> {
  if (typeof result !== "object" || result === null || !(Symbol.asyncIterator in result))
    return result;
  let last: unknown;
  for await (last of result as AsyncIterable<unknown>);
  return last;
}
