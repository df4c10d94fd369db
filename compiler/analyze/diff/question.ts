// Whether one version treats some call worse than the other. A no needs a proof, and a yes an example.
import type { RuleIr } from "../../check/ir.js";
import { requestsOf } from "../../check/lookup.js";
import { either } from "../../diagnostics/entry.js";
import { countdown, OutOfTime, type Countdown } from "./countdown.js";
import { exampleOf, findExamples, type Search } from "./find-examples.js";
import type { Direction, Example } from "./report.js";
import { encodeVersion, worldOf } from "./solve/outcome.js";
import { Problem, TooLarge, type Bounds } from "./solve/problem.js";
import { ownRules, RANKS, type Version } from "./version.js";

/** No examples and no doubt is a proof that there are none. */
export interface Finding {
  readonly examples: readonly Example[];
  readonly doubt?: string;
}

const DOUBTS = {
  "out of time": "the solver ran out of time, which --timeout raises",
  "too large": "the rules are too large to solve",
};

type Miss = "nothing" | keyof typeof DOUBTS;
type Step = (remainingMs: Countdown) => Promise<Finding | Miss>;

export async function answer(
  direction: Direction,
  search: Omit<Search, "remainingMs" | "onTimeout">,
  timeoutMs: number,
): Promise<Finding> {
  const { harder, softer, suspects, solver } = search;
  // All that can stop a call in the one version is in the other too.
  if (suspects.length === 0 && RANKS[harder.floor] <= RANKS[softer.floor]) return { examples: [] };
  const changed = changedLookup(harder, softer);

  const proves =
    (a: Version, b: Version): Step =>
    async (remainingMs) => {
      const world = worldOf(new Problem(undefined, remainingMs));
      const goal = `(> ${encodeVersion(world, a).rank} ${encodeVersion(world, b).rank})`;
      world.lists.stateFacts();
      solver.load(world.problem);
      const proof = await solver.check([goal], remainingMs());
      return proof === "unsat" ? { examples: [] } : proof === "sat" ? "nothing" : "out of time";
    };
  const shows =
    (bounds: Bounds): Step =>
    async (remainingMs) => {
      let miss: Miss = "nothing";
      if (changed) return miss;
      const onTimeout = (): void => void (miss = "out of time");
      const found = await findExamples({ ...search, remainingMs, onTimeout }, bounds);
      const examples = found.map((one) => exampleOf(one, direction === "looser"));
      return examples.length > 0 ? { examples } : miss;
    };
  const ifSampled =
    (step: Step): Step =>
    async (remainingMs) =>
      !changed && takesSamples([harder, softer], remainingMs) ? step(remainingMs) : "nothing";

  // The cheapest first. What holds between the edited rules alone holds with the others too.
  const steps = [
    shows({ width: 2, usesSamples: true }),
    proves({ ...harder, rules: suspects }, { ...softer, rules: ownRules(softer, harder) }),
    ...(harder.rules.length > suspects.length ? [proves(harder, softer)] : []),
    ifSampled(shows({ width: 5, usesSamples: true })),
    ifSampled(shows({ width: 2, usesSamples: false })),
    shows({ width: 5, usesSamples: false }),
  ];
  const result = await firstFinding(steps, timeoutMs);
  if (typeof result !== "string") return result;
  const doubt = changed ?? (result === "nothing" ? whyUnproved(harder, suspects) : DOUBTS[result]);
  return { examples: [], doubt };
}

/** Each step has a share of the time. Those that need more then share what the others have left. */
async function firstFinding(steps: readonly Step[], timeoutMs: number): Promise<Finding | Miss> {
  const remainingMs = countdown(timeoutMs);
  let [open, miss]: [readonly Step[], Miss] = [steps, "nothing"];
  for (const isRetry of [false, true]) {
    const unfinished: Step[] = [];
    for (const [i, step] of open.entries()) {
      const share = isRetry ? remainingMs() / (open.length - i) : timeoutMs / 5;
      const result = await step(countdown(Math.min(share, remainingMs()))).catch(missOf);
      if (typeof result !== "string") return result;
      if (result === "out of time") unfinished.push(step);
      if (result === "too large") miss = result;
    }
    open = unfinished;
  }
  return open.length > 0 ? "out of time" : miss;
}

function missOf(error: unknown): Miss {
  if (error instanceof OutOfTime) return "out of time";
  if (error instanceof TooLarge) return "too large";
  throw error;
}

function takesSamples(versions: readonly Version[], remainingMs: Countdown): boolean {
  const world = worldOf(new Problem({ width: 1, usesSamples: true }, remainingMs));
  for (const version of versions) encodeVersion(world, version);
  return world.problem.sampled.size > 0;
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
