// Looks for calls that one version treats worse than the other, and tries each on the real code.
import type { RuleIr } from "../../check/ir.js";
import { countdown, inTime, type Countdown } from "./countdown.js";
import type { Example } from "./report.js";
import type { Run, Runner, Scenario } from "./scenario.js";
import type { World } from "./solve/encoder.js";
import { scenarioFrom } from "./solve/model.js";
import { encodeVersion, worldOf, type EncodedVersion } from "./solve/outcome.js";
import { Problem, type Bounds } from "./solve/problem.js";
import { sampledTerms, stateSamples } from "./solve/samples.js";
import { and, implies, int, ite, not, or, type Term } from "./solve/smt.js";
import type { Solver } from "./solve/solver.js";
import { tidyUp } from "./tidy.js";
import { ownRules, RANKS, type Version } from "./version.js";

const NOW = new Date("2030-01-07T12:00:00Z");
const MAX_SPELLED_LENGTH = 40;
const MAX_EXAMPLES = 4;
const HOUR_MS = 3_600_000;
/** A call that the solver found at the last moment is still tried. */
const MIN_TRIAL_MS = 1_000;

export interface Search {
  /** The version that is to give the worse outcome. */
  readonly harder: Version;
  readonly softer: Version;
  /** The rules that only the harder one has. Each gets an example of its own. */
  readonly suspects: readonly RuleIr[];
  readonly runnerOf: (version: Version) => Promise<Runner>;
  readonly solver: Solver;
  readonly remainingMs: Countdown;
  readonly onTimeout: () => void;
}

export interface Found {
  readonly scenario: Scenario;
  readonly harder: Run;
  readonly softer: Run;
}

export async function findExamples(search: Search, bounds: Bounds): Promise<Found[]> {
  const { harder, softer, remainingMs } = search;
  // The characters of any text slow the whole problem down. So unedited rules that look into text
  // are first passed on their own, and the real code says whether the two halves fit together.
  const ours = textRules(harder, softer, new Problem(bounds, remainingMs));
  const theirs = textRules(softer, harder, new Problem(bounds, remainingMs));
  const rest = ours.length > 0 && (await passing(search, { ...harder, rules: ours }, bounds));
  if (rest) {
    const parts = { harder: without(harder, ours), softer: without(softer, theirs) };
    const found = await findAmong(search, parts, bounds, rest);
    if (found.length > 0) return found;
  }
  return findAmong(search, search, bounds);
}

/** A test of a sample is not among them, as it is cheap and bears on which one to pick. */
function textRules(version: Version, other: Version, problem: Problem): RuleIr[] {
  const world = worldOf(problem);
  const { spelledTexts, tests } = problem;
  encodeVersion(world, version);
  encodeVersion(world, other);
  const samples = sampledTerms(problem);
  return without(version, ownRules(version, other)).rules.filter((rule) => {
    spelledTexts.clear();
    tests.clear();
    encodeVersion(world, { ...version, rules: [rule] });
    return spelledTexts.size > 0 || [...tests.values()].some(({ text }) => !samples.has(text));
  });
}

function without(version: Version, rules: readonly RuleIr[]): Version {
  return { ...version, rules: version.rules.filter((rule) => !rules.includes(rule)) };
}

/** A call that passes all of these rules. */
async function passing(
  { solver, remainingMs }: Search,
  version: Version,
  bounds: Bounds,
): Promise<Scenario | undefined> {
  const world = worldOf(new Problem(bounds, remainingMs));
  const { rank } = encodeVersion(world, { ...version, floor: "allow" });
  world.lists.stateFacts();
  keepTextsReal(world);
  solver.load(world.problem);
  const goals = [`(= ${rank} 0)`, and(...world.problem.plain.lengths)];
  const answer = await solver.check(goals, remainingMs() * 0.3);
  return answer === "sat" ? scenarioFrom(solver, world, NOW) : undefined;
}

function joined(scenario: Scenario, rest: Scenario | undefined): Scenario {
  return {
    args: { ...rest?.args, ...scenario.args },
    ctx: { ...rest?.ctx, ...scenario.ctx },
    now: scenario.now,
    answers: [...scenario.answers, ...(rest?.answers ?? [])],
  };
}

/** Solves for the rules of `parts`. `rest` supplies the values that those do not read. */
async function findAmong(
  search: Search,
  parts: Pick<Search, "harder" | "softer">,
  bounds: Bounds,
  rest?: Scenario,
): Promise<Found[]> {
  const world = worldOf(new Problem(bounds, search.remainingMs));
  const harder = encodeVersion(world, parts.harder);
  const softer = encodeVersion(world, parts.softer);
  world.lists.stateFacts();
  keepTextsReal(world);
  search.solver.load(world.problem);
  const found: Found[] = [];
  const hasWorseFloor = RANKS[search.harder.floor] > RANKS[search.softer.floor];
  const suspects = hasWorseFloor ? [undefined] : search.suspects;
  for (const [i, suspect] of suspects.entries()) {
    const isShown = found.some(({ harder }) =>
      harder.reasons.some(({ rule }) => rule === suspect?.id),
    );
    if (isShown || found.length === MAX_EXAMPLES) continue;
    // One that is hard to solve for must leave time for the others.
    const remainingMs = (): number => search.remainingMs() / Math.min(suspects.length - i, 2);
    const example = await findOne({ ...search, remainingMs }, world, harder, softer, suspect, rest);
    if (example) found.push(example);
  }
  return found;
}

/** The clock is fixed, and each text is one that can be written. */
function keepTextsReal({ problem }: World): void {
  stateSamples(problem);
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
  rest: Scenario | undefined,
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
    and(...plain.hosts),
    and(...plain.times),
    or(...newBoundaries),
    and(...plain.seconds),
    and(...plain.small),
  ].filter((wish) => wish !== "true" && wish !== "false");

  let best: Found | undefined;
  const isSolved = async (more: readonly Term[], shareOfTime: number): Promise<boolean> => {
    const answer = await solver.check([...goals, ...more], remainingMs() * shareOfTime);
    if (answer === "unknown" && more.length === 0) search.onTimeout();
    if (answer !== "sat") return false;
    const tried = await inTime(
      scenarioFrom(solver, world, NOW).then((one) => confirmed(search, joined(one, rest))),
    );
    if (tried === undefined) search.onTimeout();
    best = tried || best;
    return true;
  };
  let granted = wishes;
  if (!(await isSolved(wishes, 0.3)) || !best) {
    if (!(await isSolved([], 1))) return undefined;
    granted = [];
    for (const wish of wishes) if (await isSolved([...granted, wish], 0.2)) granted.push(wish);
  }
  // Whole numbers are slow to solve for, so they are asked for only where a fraction is in the way.
  if (!best || /\d\.\d{3}/.test(JSON.stringify([best.scenario.args, best.scenario.answers])))
    await isSolved([...granted, ...plain.numbers], 0.1);
  return best && tidy(search, best, new Set(world.problem.literals.keys()));
}

/** The solver knows nothing of calendars, so a rule on the hour or the day is tried through a year. */
async function confirmed(search: Search, scenario: Scenario): Promise<Found | false> {
  const runBoth = await trialOf(search);
  for (let hours = 0; hours < 366 * 24; hours += hours < 7 * 24 ? 1 : 23) {
    const found = await runBoth({
      ...scenario,
      now: new Date(scenario.now.getTime() + hours * HOUR_MS),
    });
    if (RANKS[found.harder.outcome] > RANKS[found.softer.outcome]) return found;
    if (!found.harder.readsClock && !found.softer.readsClock) break;
  }
  return false;
}

/** Runs scenarios through both versions, until its time is up. */
async function trialOf(search: Search): Promise<(scenario: Scenario) => Promise<Found>> {
  const harder = await search.runnerOf(search.harder);
  const softer = await search.runnerOf(search.softer);
  const remainingMs = countdown(Math.max(search.remainingMs(), MIN_TRIAL_MS));
  return async (scenario) => ({
    scenario,
    harder: await harder(scenario, remainingMs),
    softer: await softer(scenario, remainingMs),
  });
}

async function tidy(search: Search, found: Found, literals: ReadonlySet<string>): Promise<Found> {
  const decisionsOf = ({ harder, softer }: Found): string =>
    JSON.stringify([harder.outcome, harder.reasons, softer.outcome, softer.reasons]);
  const runBoth = await trialOf(search);
  const answers = askedIn(found).map(({ key, values, rows }) => ({ key, values, rows }));
  let best = found;
  await inTime(
    tidyUp({ ...found.scenario, answers }, literals, async (candidate) => {
      const tried = await runBoth(candidate);
      if (decisionsOf(tried) === decisionsOf(found)) best = tried;
      return best === tried;
    }),
  );
  return best;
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
