// Recorded calls, through both versions and their real Sources.
import { createReadStream } from "node:fs";
import { OTHER_TOOLS } from "../../compiler/analyze/diff/index.js";
import { lookupKey } from "../../compiler/analyze/diff/lookup-key.js";
import { verdictOf, type ToolDiff } from "../../compiler/analyze/diff/report.js";
import { RANKS } from "../../compiler/analyze/diff/version.js";
import type { RuleSetIr } from "../../compiler/check/ir.js";
import { ActionRuntime } from "../../runtime/action-runtime.js";
import { inProcess } from "../../runtime/execute/in-process.js";
import type { Outcome } from "../../runtime/reason.js";
import type { Answer, SourceAdapter } from "../../runtime/source.js";
import { fixedClock } from "../fixed-clock.js";
import { linesOf } from "../lines.js";
import { loadChecked } from "../load-rules.js";
import { MAX_CALL_BYTES, readCall } from "../read-call.js";
import { describeFileError } from "../read-text.js";
import { UsageError } from "../usage-error.js";

const MAX_LISTED = 20;
const MALFORMED = ["invalid_argument", "missing_context", "unknown_tool"];

export interface ReplayOptions {
  readonly source?: readonly string[];
  readonly now?: string;
}

/** Recorded values may be private, so a call is known only by its line. */
export interface Replayed {
  calls: number;
  /** Those for which a Source failed, and which therefore show little. */
  unavailable: number;
  /** Those that both versions refuse for their tool, or a missing or mistyped value. They show as little. */
  malformed: number;
  readonly changed: { before: Outcome; after: Outcome; count: number; lines: number[] }[];
}

export interface Reviewed extends ToolDiff {
  readonly replay?: Replayed | undefined;
}

export async function withReplay(
  diffs: readonly ToolDiff[],
  before: RuleSetIr,
  after: RuleSetIr,
  file: string,
  options: ReplayOptions,
): Promise<Reviewed[]> {
  const started = new Date();
  const now = options.now === undefined ? () => started : fixedClock(options.now);
  // Live data can change between the two decisions, so they share the answer to a lookup.
  const answers = new Map<string, Answer | Promise<Answer>>();
  const rails: ActionRuntime[] = [];
  const replays = new Map<string, Replayed>();
  const known = new Set(diffs.map(({ tool }) => tool));
  try {
    for (const ir of [before, after]) {
      const { rules, options: loaded } = await loadChecked(ir, options.source);
      const sources = Object.fromEntries(
        Object.entries(loaded.sources).map(([name, source]) => [
          name,
          sharing(source, ir, answers),
        ]),
      );
      rails.push(new ActionRuntime(rules, { ...loaded, sources, now, store: inProcess }));
    }
    for await (const { line, tool, args, ctx } of callsIn(file)) {
      answers.clear();
      const decisions = await Promise.all(rails.map(async (rail) => rail.decide(tool, args, ctx)));
      const name = known.has(tool) ? tool : OTHER_TOOLS;
      const replay = replays.getOrInsert(name, {
        calls: 0,
        unavailable: 0,
        malformed: 0,
        changed: [],
      });
      replay.calls++;
      if (
        decisions.some(({ reasons }) => reasons.some(({ code }) => code === "source_unavailable"))
      )
        replay.unavailable++;
      if (decisions.every(({ reasons }) => reasons.some(({ code }) => MALFORMED.includes(code))))
        replay.malformed++;
      const [old, current] = decisions.map(({ outcome }) => outcome) as [Outcome, Outcome];
      if (old !== current) count(replay, old, current, line);
    }
  } finally {
    await Promise.all(rails.map((rail) => rail.close()));
  }
  if (replays.size === 0) throw new UsageError(`cannot replay ${file}: it holds no call`);
  const others: ToolDiff[] =
    replays.has(OTHER_TOOLS) && !known.has(OTHER_TOOLS)
      ? [{ tool: OTHER_TOOLS, verdict: "same", examples: [], changes: [] }]
      : [];
  return [...diffs, ...others].map((one) => settled(one, replays.get(one.tool)));
}

async function* callsIn(
  file: string,
): AsyncGenerator<{ line: number; tool: string; args: unknown; ctx: object }> {
  let line = 0;
  try {
    for await (const lines of linesOf(createReadStream(file), MAX_CALL_BYTES)) {
      for (const call of lines.map(readCall)) {
        line++;
        if (call && "problem" in call)
          throw new Error(
            `at line ${line}, ${call.problem}. Write one {"tool", "args", "ctx"} a line`,
          );
        if (call) yield { line, ...call };
      }
    }
  } catch (cause) {
    throw new UsageError(`cannot replay ${file}: ${describeFileError(cause)}`, { cause });
  }
}

function sharing(
  source: SourceAdapter,
  ir: RuleSetIr,
  answers: Map<string, Answer | Promise<Answer>>,
): SourceAdapter {
  return {
    lookup(lookup, values) {
      const key = lookupKey(lookup, ir) + JSON.stringify(values);
      return answers.getOrInsertComputed(key, () => source.lookup(lookup, values));
    },
    close: () => source.close(),
  };
}

function count({ changed }: Replayed, before: Outcome, after: Outcome, line: number): void {
  let group = changed.find((one) => one.before === before && one.after === after);
  if (!group) changed.push((group = { before, after, count: 0, lines: [] }));
  if (group.count++ < MAX_LISTED) group.lines.push(line);
}

/** A recorded call is an example. It can show what the solver could not, or what no proof covers. */
function settled(diff: ToolDiff, replay: Replayed | undefined): Reviewed {
  const moves = [...diff.examples, ...(replay?.changed ?? [])].map(({ before, after }) =>
    Math.sign(RANKS[after] - RANKS[before]),
  );
  const isLooser = moves.includes(-1) || ["looser", "mixed"].includes(diff.verdict);
  const isStricter = moves.includes(1) || ["stricter", "mixed"].includes(diff.verdict);
  if (diff.verdict === "unknown" && !isLooser) return { ...diff, replay };
  const verdict = verdictOf(isLooser, isStricter);
  return { ...diff, verdict, reason: verdict === diff.verdict ? diff.reason : undefined, replay };
}
