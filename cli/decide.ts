import { pipeline } from "node:stream/promises";
import { ActionRuntime } from "../runtime/action-runtime.js";
import { refused, type Decision } from "../runtime/decision.js";
import { inProcess } from "../runtime/execute/in-process.js";
import { fixedClock } from "./fixed-clock.js";
import { linesOf } from "./lines.js";
import { loadRules } from "./load-rules.js";
import { MAX_CALL_BYTES, readCall, type ReadCall } from "./read-call.js";

/** Calls that wait for their Sources at one time. */
const CONCURRENCY = 32;

export interface DecideCommandOptions {
  readonly source?: readonly string[];
  readonly now?: string;
}

export async function decide(file: string, options: DecideCommandOptions): Promise<number> {
  const now = options.now === undefined ? undefined : fixedClock(options.now);
  const loaded = await loadRules(file, options.source);
  if (!loaded) return 1;
  // Deciding applies no limit, so none needs a store.
  const rail = new ActionRuntime(loaded.rules, { ...loaded.options, now, store: inProcess });
  try {
    await pipeline(process.stdin, (input) => decideLines(rail, input), process.stdout);
  } catch (error) {
    // The reader has seen enough, as `head` does.
    if ((error as NodeJS.ErrnoException).code !== "EPIPE") throw error;
  } finally {
    await rail.close();
  }
  return 0;
}

/** Answers all that has arrived before it reads on, so that a caller may wait for each answer. */
async function* decideLines(
  rail: ActionRuntime,
  input: AsyncIterable<Buffer>,
): AsyncGenerator<string> {
  const decideCall = async (call: ReadCall): Promise<string> =>
    toLine(
      "problem" in call
        ? refused(call.tool, "invalid_argument", call.problem)
        : await rail.decide(call.tool, call.args, call.ctx),
    );
  for await (const lines of linesOf(input, MAX_CALL_BYTES)) {
    const calls = lines.flatMap((line) => readCall(line) ?? []);
    for (let i = 0; i < calls.length; i += CONCURRENCY) {
      yield (await Promise.all(calls.slice(i, i + CONCURRENCY).map(decideCall))).join("");
    }
  }
}

function toLine({
  tool,
  outcome,
  covered,
  reasons,
  preview,
  modelMessage,
  report,
}: Decision): string {
  return `${JSON.stringify({ tool, outcome, covered, reasons, preview, modelMessage, report })}\n`;
}
