import { pipeline } from "node:stream/promises";
import { checkFile } from "../compiler/index.js";
import { ActionRuntime } from "../runtime/action-runtime.js";
import { refused, type Decision } from "../runtime/decision.js";
import { inProcess } from "../runtime/execute/in-process.js";
import type { DecideOptions } from "../runtime/options.js";
import { NANOS_PER_MILLI, toInstant } from "../runtime/values/instant.js";
import { linesOf } from "./lines.js";
import { sourceOpener, sourcesOf } from "./open-sources.js";
import { printDiagnostics } from "./print-diagnostics.js";
import { MAX_CALL_BYTES, readCall, type ReadCall } from "./read-call.js";
import { readText } from "./read-text.js";
import { UsageError } from "./usage-error.js";

/** Calls that wait for their Sources at one time. */
const CONCURRENCY = 32;

export interface DecideCommandOptions {
  readonly source?: readonly string[];
  readonly now?: string;
}

export async function decide(file: string, options: DecideCommandOptions): Promise<number> {
  const now = options.now === undefined ? undefined : fixedClock(options.now);
  const { ir, diagnostics } = await checkFile(file, readText);
  printDiagnostics(diagnostics, "text");
  if (!ir) return 1;
  const open = sourceOpener(ir, options.source);
  const opened = await Promise.all(
    sourcesOf(ir).map(async (name) => [name, await open(name)] as const),
  );
  const rules = await (await import("../compiler/load-module.js")).loadRuleSet(ir);
  const rail = new ActionRuntime(rules, {
    // Deciding applies no limit, so none needs a store.
    store: inProcess,
    sources: Object.fromEntries(opened),
    now,
    onSourceError: warnOnce(),
  });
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

function fixedClock(text: string): () => Date {
  const instant = toInstant(text);
  if (!instant) throw new UsageError("--now takes a time such as 2026-03-31T00:00:00Z");
  return () => new Date(Number(instant.epochNanos / NANOS_PER_MILLI));
}

/** Prints our own message, never the driver's, which may quote a value. */
function warnOnce(): DecideOptions["onSourceError"] {
  const printed = new Set<string>();
  return ({ message }, { source }) => {
    const line = `warning: the Source \`${source}\` failed: ${message}`;
    if (printed.size < printed.add(line).size) console.error(line);
  };
}
