// Whether one version treats some call worse than the other. A no needs a proof, and a yes an example.
import type { RuleIr } from "../../check/ir.js";
import { requestsOf } from "../../check/lookup.js";
import { either } from "../../diagnostics/entry.js";
import { exampleOf, findExamples, type Search } from "./find-examples.js";
import type { Direction, Example } from "./report.js";
import { encodeVersion, worldOf } from "./solve/outcome.js";
import { Problem, TooLarge } from "./solve/problem.js";
import { ownRules, RANKS, type Version } from "./version.js";

/** No examples and no doubt is a proof that there are none. */
export interface Finding {
  readonly examples: readonly Example[];
  readonly doubt?: string;
}

export async function answer(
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
