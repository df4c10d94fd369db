// Looks for calls that one version treats worse than the other, and tries each on the real code.
import type { RuleIr } from "../../check/ir.js";
import type { Example } from "./report.js";
import type { Run, Scenario } from "./scenario.js";
import type { World } from "./solve/encoder.js";
import { scenarioFrom } from "./solve/model.js";
import { encodeVersion, RANKS, worldOf, type EncodedVersion } from "./solve/outcome.js";
import { Problem } from "./solve/problem.js";
import { and, implies, int, ite, not, or, type Term } from "./solve/smt.js";
import type { Solver } from "./solve/solver.js";
import { tidied } from "./tidy.js";
import type { Version } from "./version.js";

const NOW = new Date("2030-01-07T12:00:00Z");
const MAX_SPELLED_LENGTH = 40;
const MAX_EXAMPLES = 4;
const HOUR_MS = 3_600_000;

export interface Search {
  /** The version that is to give the worse outcome. */
  readonly harder: Version;
  readonly softer: Version;
  /** The rules that only the harder one has. Each gets an example of its own. */
  readonly suspects: readonly RuleIr[];
  readonly run: (version: Version, scenario: Scenario) => Promise<Run>;
  readonly solver: Solver;
  readonly remainingMs: () => number;
}

export interface Found {
  readonly scenario: Scenario;
  readonly harder: Run;
  readonly softer: Run;
}

/** `width` is how many different elements a list may have. */
export async function findExamples(search: Search, width: number): Promise<Found[]> {
  const world = worldOf(new Problem(width));
  const harder = encodeVersion(world, search.harder);
  const softer = encodeVersion(world, search.softer);
  world.lists.stateFacts();
  keepTextsReal(world);
  await search.solver.load(world.problem);
  const found: Found[] = [];
  const hasWorseFloor = RANKS[search.harder.floor] > RANKS[search.softer.floor];
  for (const suspect of hasWorseFloor ? [undefined] : search.suspects) {
    const isShown = found.some(({ harder }) =>
      harder.reasons.some(({ rule }) => rule === suspect?.id),
    );
    if (isShown || found.length === MAX_EXAMPLES) continue;
    const example = await findOne(search, world, harder, softer, suspect);
    if (example) found.push(example);
  }
  return found;
}

/** The clock is fixed, and each text is one that can be written. */
function keepTextsReal({ problem }: World): void {
  problem.narrow(`(= now ${BigInt(NOW.getTime()) * 1_000_000n})`);
  for (const id of problem.shapedTexts) {
    const [time, number] = [`(spells-time ${id})`, `(spells-number ${id})`];
    const isLiteral = or(...[...problem.shapedLiterals].map((literal) => `(= ${id} ${literal})`));
    problem.narrow(not(and(time, number)));
    problem.narrow(
      implies(time, `(<= ${int(-(10n ** 19n))} (spelled-time ${id}) ${2n * 10n ** 20n})`),
    );
    problem.plain.texts.add(or(isLiteral, not(number)));
    problem.plain.times.add(or(isLiteral, not(time)));
    problem.plain.seconds.add(implies(time, `(= (mod (spelled-time ${id}) 1000000000) 0)`));
  }
  for (const id of problem.measuredTexts) problem.narrow(`(<= (text-size ${id}) 1000000)`);
  for (const id of problem.orderedTexts)
    problem.narrow(or(...[...problem.literals.values()].map((literal) => `(= ${id} ${literal})`)));
  // Long text is slow to solve for, so it is padded afterwards.
  for (const id of problem.measuredTexts.size > 0 ? problem.spelledTexts : []) {
    const [size, length] = [`(text-size ${id})`, `(str.len (characters ${id}))`];
    problem.narrow(
      ite(`(<= ${size} ${MAX_SPELLED_LENGTH})`, `(= ${size} ${length})`, `(<= ${length} ${size})`),
    );
  }
}

async function findOne(
  search: Search,
  world: World,
  harder: EncodedVersion,
  softer: EncodedVersion,
  suspect: RuleIr | undefined,
): Promise<Found | undefined> {
  const { solver, remainingMs } = search;
  const rule = suspect && harder.rules.get(suspect);
  const goals = [
    `(> ${harder.rank} ${softer.rank})`,
    rule ? `(> ${rule.rank} ${softer.rank})` : "true",
  ];
  const rules = [...harder.rules.values(), ...softer.rules.values()];
  const sharedBoundaries = new Set(
    [...harder.rules.values()].flatMap(({ boundaries }) => boundaries),
  );
  const newBoundaries = [...softer.rules.values()].flatMap(({ boundaries }) =>
    boundaries.filter((one) => !sharedBoundaries.has(one)),
  );
  const { plain } = world.problem;
  /** From the most telling to the most cosmetic. Each is kept if the earlier ones allow it. */
  const wishes = [
    and(...plain.lengths),
    not(or(...rules.map(({ faults }) => faults))),
    `(= ${softer.rank} 0)`,
    and(...plain.texts),
    and(...plain.times),
    or(...newBoundaries),
    and(...plain.seconds),
    and(...plain.small),
  ].filter((wish) => wish !== "true" && wish !== "false");

  let best: Found | undefined;
  const isSolved = async (more: readonly Term[], shareOfTime: number): Promise<boolean> => {
    const answer = await solver.check([...goals, ...more], remainingMs() * shareOfTime);
    if (answer !== "sat") return false;
    best = (await confirmed(search, await scenarioFrom(solver, world, NOW))) ?? best;
    return true;
  };
  let granted = wishes;
  if (!(await isSolved(wishes, 0.3)) || !best) {
    if (!(await isSolved([], 0.5))) return undefined;
    granted = [];
    for (const wish of wishes) if (await isSolved([...granted, wish], 0.2)) granted.push(wish);
  }
  // Whole numbers are slow to solve for, so they are asked for only where a fraction is in the way.
  if (!best || /\d\.\d{3}/.test(JSON.stringify([best.scenario.args, best.scenario.answers])))
    await isSolved([...granted, ...plain.numbers], 0.1);
  return best && tidy(search, best, new Set(world.problem.literals.keys()));
}

/** The solver knows nothing of calendars, so a rule on the hour or the day is tried through a year. */
async function confirmed(search: Search, scenario: Scenario): Promise<Found | undefined> {
  for (let hours = 0; hours < 366 * 24; hours += hours < 7 * 24 ? 1 : 23) {
    const found = await runBoth(search, {
      ...scenario,
      now: new Date(scenario.now.getTime() + hours * HOUR_MS),
    });
    if (RANKS[found.harder.outcome] > RANKS[found.softer.outcome]) return found;
    if (!found.harder.readsClock && !found.softer.readsClock) break;
  }
  return undefined;
}

async function runBoth({ run, harder, softer }: Search, scenario: Scenario): Promise<Found> {
  return { scenario, harder: await run(harder, scenario), softer: await run(softer, scenario) };
}

async function tidy(search: Search, found: Found, literals: ReadonlySet<string>): Promise<Found> {
  const decisionsOf = ({ harder, softer }: Found): string =>
    JSON.stringify([harder.outcome, harder.reasons, softer.outcome, softer.reasons]);
  const scenario = await tidied(
    {
      ...found.scenario,
      answers: askedIn(found).map(({ key, values, rows }) => ({ key, values, rows })),
    },
    literals,
    async (candidate) => decisionsOf(await runBoth(search, candidate)) === decisionsOf(found),
  );
  return runBoth(search, scenario);
}

function askedIn({ harder, softer }: Found): Run["asked"] {
  const all = [...harder.asked, ...softer.asked];
  return [...new Map(all.map((one) => [one.key + JSON.stringify(one.values), one])).values()];
}

export function exampleOf(found: Found, isLooser: boolean): Example {
  const { scenario, harder, softer } = found;
  const [before, after] = isLooser ? [harder, softer] : [softer, harder];
  return {
    args: scenario.args,
    ctx: scenario.ctx,
    rows: askedIn(found).map(({ lookup: { source, query, path, params }, values, rows }) => ({
      source,
      query,
      path,
      params: Object.fromEntries(params.map((name, i) => [name, values[i]])),
      rows: rows ?? null,
    })),
    now: harder.readsClock || softer.readsClock ? scenario.now.toISOString() : undefined,
    before: before.outcome,
    after: after.outcome,
    reasons: harder.reasons,
  };
}
