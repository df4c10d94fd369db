// Compares two versions of a rule file. Each tool is asked two questions: whether some call now
// fares better, and whether some call now fares worse. A no needs a proof, and a yes an example.
import type { RuleIr, RuleSetIr } from "../../check/ir.js";
import { requestsOf } from "../../check/lookup.js";
import { either } from "../../diagnostics/entry.js";
import { changesBetween, ownRules } from "./changes.js";
import { exampleOf, findExamples, type Search } from "./find-examples.js";
import { Fingerprints } from "./fingerprint.js";
import type { Change, Direction, Example, ToolDiff, Verdict } from "./report.js";
import { runnerOf, type Runner } from "./scenario.js";
import { encodeVersion, RANKS, worldOf } from "./solve/outcome.js";
import { Problem, TooLarge } from "./solve/problem.js";
import { Solver } from "./solve/solver.js";
import { versionsIn, type Version } from "./version.js";

export const OTHER_TOOLS = "*";

export interface DiffOptions {
  /** For each of a tool's two questions. */
  readonly timeoutMs?: number;
  readonly solver?: Solver;
}

/** No examples and no doubt is a proof that there are none. */
interface Finding {
  readonly examples: readonly Example[];
  readonly doubt?: string;
}

export async function diffRuleSets(
  before: RuleSetIr,
  after: RuleSetIr,
  { timeoutMs = 20_000, solver = new Solver() }: DiffOptions = {},
): Promise<ToolDiff[]> {
  const [oldOf, newOf] = [before, after].map((ir) => versionsIn(ir, new Fingerprints(ir))) as [
    (name: string) => Version,
    (name: string) => Version,
  ];
  const names = [after, before].flatMap((ir) => [
    ...ir.tools.map(({ name }) => name),
    ...ir.unmentioned,
  ]);
  const diffs: ToolDiff[] = [];
  for (const tool of new Set(names)) {
    const [old, now] = [oldOf(tool), newOf(tool)];
    const runners = new Map<Version, Promise<Runner>>();
    const run: Search["run"] = async (version, scenario) => {
      if (!runners.has(version)) runners.set(version, load(version, tool));
      return (await (runners.get(version) as Promise<Runner>))(tool, scenario);
    };
    const ask = (direction: Direction, harder: Version, softer: Version): Promise<Finding> => {
      const suspects = ownRules(harder, softer);
      return answer(direction, { harder, softer, suspects, run, solver }, timeoutMs);
    };
    const [looser, stricter] = [await ask("looser", old, now), await ask("stricter", now, old)];
    diffs.push(judged(tool, looser, stricter, changesBetween(old, now)));
  }
  const others = otherToolChanges(before, after);
  const none = { examples: [] };
  return others.length > 0 ? [...diffs, judged(OTHER_TOOLS, none, none, others)] : diffs;
}

async function load({ ir, tool }: Version, name: string): Promise<Runner> {
  const { loadRuleSet } = await import("../../load-module.js");
  const unmentioned = ir.unmentioned.filter((one) => one === name);
  return runnerOf(ir, await loadRuleSet({ ...ir, tools: tool ? [tool] : [], unmentioned }));
}

async function answer(
  direction: Direction,
  search: Omit<Search, "remainingMs" | "onTimeout">,
  timeoutMs: number,
): Promise<Finding> {
  const { harder, softer, suspects, solver } = search;
  // All that can stop a call in the one version is in the other too.
  if (suspects.length === 0 && RANKS[harder.floor] <= RANKS[softer.floor]) return { examples: [] };
  const changed = changedLookup(harder, softer);
  let timedOut = false;

  const proves = async (a: Version, b: Version): Promise<Finding | undefined> => {
    const world = worldOf(new Problem());
    const goal = `(> ${encodeVersion(world, a).rank} ${encodeVersion(world, b).rank})`;
    world.lists.stateFacts();
    await solver.load(world.problem);
    const proof = await solver.check([goal], timeoutMs / 4);
    timedOut ||= proof === "unknown";
    return proof === "unsat" ? { examples: [] } : undefined;
  };
  const shows = async (width: number): Promise<Finding | undefined> => {
    if (changed) return undefined;
    const until = performance.now() + timeoutMs / 4;
    const remainingMs = (): number => until - performance.now();
    const found = await findExamples(
      { ...search, remainingMs, onTimeout: () => (timedOut = true) },
      width,
    );
    return found[0] && { examples: found.map((one) => exampleOf(one, direction === "looser")) };
  };

  try {
    // The cheapest first. What holds between the edited rules alone holds with the others too.
    const finding =
      (await shows(2)) ??
      (await proves(
        { ...harder, rules: suspects },
        { ...softer, rules: ownRules(softer, harder) },
      )) ??
      (harder.rules.length > suspects.length ? await proves(harder, softer) : undefined) ??
      (await shows(5));
    const doubt = (): string =>
      changed ??
      (timedOut
        ? "the solver ran out of time, which --timeout raises"
        : whyUnproved(harder, suspects));
    return finding ?? { examples: [], doubt: doubt() };
  } catch (error) {
    if (error instanceof TooLarge)
      return { examples: [], doubt: "the rules are too large to solve" };
    throw error;
  }
}

/** Rows that are made up for two different lookups would show nothing about real data. */
function changedLookup(a: Version, b: Version): string | undefined {
  const lookupsOf = ({ rules, fingerprints }: Version): Map<string, RuleIr> =>
    new Map(
      rules.flatMap((rule) => requestsOf(rule).map((one) => [fingerprints.ofLookup(one), rule])),
    );
  const [ours, theirs] = [lookupsOf(a), lookupsOf(b)];
  const own = [...ours].find(([key]) => !theirs.has(key));
  if (!own || [...theirs.keys()].every((key) => ours.has(key))) return undefined;
  return `the lookup of ${own[1].id} has changed, and only the data can tell what that does`;
}

function whyUnproved(version: Version, rules: readonly RuleIr[]): string {
  const world = worldOf(new Problem());
  encodeVersion(world, { ...version, rules });
  const parts = [...world.problem.approximated];
  return parts.length > 0
    ? `the solver cannot see into ${either(parts)}`
    : "the solver found neither a proof nor an example";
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

  let verdict: Verdict = isStricter ? "stricter" : "same";
  if (isLooser) verdict = isStricter ? "mixed" : "looser";
  else if (looserDoubt ?? stricterDoubt) verdict = "unknown";
  const reason = looserDoubt
    ? `It may let more calls through: ${looserDoubt}.`
    : stricterDoubt &&
      `It may ${isLooser ? "also stop calls" : "stop more calls, though it lets no more through"}: ${stricterDoubt}.`;
  return { tool, verdict, reason, examples: [...looser.examples, ...stricter.examples], changes };
}

/** A name that neither file has is blocked if there are definitions, unless an adapter discovers it. */
function otherToolChanges(before: RuleSetIr, after: RuleSetIr): Change[] {
  const change = (text: string, isLooser: boolean): Change => ({
    kind: "tool",
    text,
    effect: isLooser ? "looser" : "stricter",
  });
  const changes: Change[] = [];
  if (before.unruled !== after.unruled) {
    const text = `unruled: ${before.unruled} → ${after.unruled}`;
    changes.push(change(text, RANKS[after.unruled] < RANKS[before.unruled]));
  }
  const undefinedIn = after.hasDefinitions ? before : after;
  if (before.hasDefinitions !== after.hasDefinitions && undefinedIn.unruled !== "block") {
    const text = `A name outside the definitions is ${after.hasDefinitions ? "now" : "no longer"} blocked.`;
    changes.push(change(text, before.hasDefinitions));
  }
  const dropped = [...before.context.keys()].filter((key) => !after.context.has(key));
  if (before.declaresContext && after.declaresContext && dropped.length > 0) {
    const text = `An approval is no longer bound to ctx.${dropped.join(", ctx.")}, so more calls can spend it.`;
    changes.push({ kind: "tool", text, effect: "unknown" });
  }
  return changes;
}
