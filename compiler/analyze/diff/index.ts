// Compares two versions of a rule file. Each tool is asked two questions: whether some call now
// fares better, and whether some call now fares worse.
import type { RuleSetIr } from "../../check/ir.js";
import { changesBetween, otherToolChanges } from "./changes.js";
import { answer, type Finding } from "./question.js";
import { verdictOf, type Change, type Direction, type ToolDiff } from "./report.js";
import { loadRunner, type Runner } from "./scenario.js";
import { Solver } from "./solve/solver.js";
import { ownRules, versionsIn, type Version } from "./version.js";

export const OTHER_TOOLS = "*";

export interface DiffOptions {
  /** For each of a tool's two questions. */
  readonly timeoutMs?: number;
  readonly solver?: Solver;
}

export async function diffRuleSets(
  before: RuleSetIr,
  after: RuleSetIr,
  { timeoutMs = 20_000, solver = new Solver() }: DiffOptions = {},
): Promise<ToolDiff[]> {
  const [oldOf, newOf] = [versionsIn(before), versionsIn(after)];
  const names = [after, before].flatMap((ir) => [
    ...ir.tools.map(({ name }) => name),
    ...ir.unmentioned,
  ]);
  const diffs: ToolDiff[] = [];
  for (const tool of new Set(names)) {
    const [old, now] = [oldOf(tool), newOf(tool)];
    const runners = new Map<Version, Promise<Runner>>();
    const runnerOf = (version: Version): Promise<Runner> =>
      runners.getOrInsertComputed(version, () => loadRunner(version, tool));
    const ask = (direction: Direction, harder: Version, softer: Version): Promise<Finding> => {
      const suspects = ownRules(harder, softer);
      return answer(direction, { harder, softer, suspects, runnerOf, solver }, timeoutMs);
    };
    const [looser, stricter] = [await ask("looser", old, now), await ask("stricter", now, old)];
    diffs.push(judged(tool, looser, stricter, changesBetween(old, now)));
  }
  const others = otherToolChanges(before, after);
  const none = { examples: [] };
  return others.length > 0 ? [...diffs, judged(OTHER_TOOLS, none, none, others)] : diffs;
}

function judged(
  tool: string,
  looser: Finding,
  stricter: Finding,
  changes: readonly Change[],
): ToolDiff {
  const has = (effect: Change["effect"]): boolean =>
    changes.some((change) => change.effect === effect);
  const isLooser = looser.examples.length > 0 || has("looser");
  const isStricter = stricter.examples.length > 0 || has("stricter");
  const looserDoubt = isLooser
    ? undefined
    : (looser.doubt ??
      (has("unknown") ? "a change below has an effect that no single call shows" : undefined));
  const stricterDoubt = isStricter ? undefined : stricter.doubt;

  const isOpen = !isLooser && (looserDoubt ?? stricterDoubt) !== undefined;
  const verdict = isOpen ? "unknown" : verdictOf(isLooser, isStricter);
  const reason = looserDoubt
    ? `It may let more calls through: ${looserDoubt}.`
    : stricterDoubt &&
      `It may ${isLooser ? "also stop calls" : "stop more calls, though it lets no more through"}: ${stricterDoubt}.`;
  return { tool, verdict, reason, examples: [...looser.examples, ...stricter.examples], changes };
}
