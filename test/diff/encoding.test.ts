// A proof is worth something only if every real call is among the solver's models.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { encodeVersion, worldOf } from "../../compiler/analyze/diff/solve/outcome.js";
import { regularLanguage } from "../../compiler/analyze/diff/solve/pattern.js";
import { Problem } from "../../compiler/analyze/diff/solve/problem.js";
import { int, real, string } from "../../compiler/analyze/diff/solve/smt.js";
import { Solver } from "../../compiler/analyze/diff/solve/solver.js";
import { RANKS, versionsIn } from "../../compiler/analyze/diff/version.js";
import { compile } from "../../runtime/language/pattern.js";
import { toInstant } from "../../runtime/values/instant.js";
import { numberText } from "../../runtime/values/number.js";
import { isObject, kindOf, known, number } from "../../runtime/values/read.js";
import { accepted, batches, compiled, withoutSchema, withSchema } from "../language/random.js";
import { calls } from "../reference/calls.js";
import { NOW, rules, written } from "../reference/rules.js";
import { check } from "../support/rules.js";

const CALLS_PER_RULE = 3;
const solver = new Solver();

function succeeds(read, value) {
  try {
    return (read(value), true);
  } catch {
    return false;
  }
}

/** The facts that make `term` this very value. */
function pinned(world, term, value) {
  const { problem, lists } = world;
  const equals = (other) => [`(= ${term} ${other})`];
  if (value === undefined || value === null) return equals(value === null ? "Null" : "Absent");
  if (typeof value === "string") return equals(`(Text ${problem.text(value)})`);
  if (typeof value === "boolean") return equals(`(Flag ${value})`);
  if (succeeds(number, value))
    return equals(
      `(${succeeds(known, value) ? "Num" : "Rounded"} ${real(numberText(number(value)))})`,
    );
  if (toInstant(value)) return equals(`(Time ${int(toInstant(value).epochNanos)})`);
  if (kindOf(value) === "list") {
    const items = [...value].flatMap((one, i) => pinned(world, lists.item(term, String(i)), one));
    return [`((_ is Items) ${term})`, `(= ${lists.length(term)} ${value.length})`, ...items];
  }
  if (!isObject(value)) return [`((_ is Other) ${term})`];
  const names = new Set([...Object.keys(value), ...world.names]);
  const fields = [...names].flatMap((name) =>
    pinned(
      world,
      problem.field(term, problem.text(name)),
      Object.hasOwn(value, name) ? value[name] : undefined,
    ),
  );
  return [`((_ is Fields) ${term})`, ...fields];
}

test.each([
  ["declared types", withSchema],
  ["no types", withoutSchema],
])(
  "with %s, the solver never rules out what the generated code does",
  { timeout: 3_600_000 },
  async (_, fileOf) => {
    const tally = { wrong: [], decided: 0, all: 0 };
    for await (const batch of batches(rules, calls, 7)) {
      const { taken } = accepted(batch.rules, fileOf);
      const [decide, { ir }] = [await compiled(fileOf(taken)), check(...fileOf(taken))];
      const versionOf = versionsIn(ir);
      for (const [i, rule] of taken.entries()) {
        for (let n = 0; n < CALLS_PER_RULE; n++) {
          const call = batch.calls[(i * CALLS_PER_RULE + n) % batch.calls.length];
          const world = worldOf(new Problem());
          const { rank } = encodeVersion(world, versionOf(`t${i}`));
          const pinning = { ...world, names: [...world.problem.literals.keys()] };
          const facts = [
            `(= now ${toInstant(NOW).epochNanos})`,
            ...["args", "ctx"].flatMap((root) => {
              const read = Object.entries(call[root]).filter(([name]) =>
                pinning.names.includes(name),
              );
              return pinned(pinning, `(Fields ${root})`, Object.fromEntries(read));
            }),
            ...[...world.asked.values()].flatMap(({ rows, fails }) => [
              `(not ${fails})`,
              ...pinned(pinning, rows, call.rows),
            ]),
          ];
          world.lists.stateFacts();
          solver.load(world.problem);
          const { outcome } = await decide(i, call);
          const asking = (relation) =>
            solver.check([...facts, `(${relation} ${rank} ${RANKS[outcome]})`], 300);
          if ((await asking("=")) === "unsat")
            tally.wrong.push({ rule: written(rule), call, outcome });
          if ((await asking("distinct")) === "unsat") tally.decided++;
          tally.all++;
        }
      }
    }
    expect(tally.wrong.slice(0, 5)).toEqual([]);
    // A solver that knew nothing would pass the above.
    expect(tally.decided / tally.all).toBeGreaterThan(0.5);
  },
);

test("a pattern's language is what RE2 matches", async () => {
  const atoms = [
    "a",
    "b",
    "[ab]",
    "[^a]",
    ".",
    "\\d",
    "\\w",
    "\\S",
    "\\s",
    "(a|b1)",
    "(?:a*)",
    "\\.",
    "[]a]",
    "[[:alpha:]]",
    "😀",
    "\\b",
  ];
  const piece = fc.tuple(
    fc.constantFrom(...atoms),
    fc.constantFrom("", "", "*", "+", "?", "{2}", "{0}", "{0,1}", "{1,}", "{01}", "*?"),
  );
  const branch = fc.tuple(
    fc.constantFrom("", "^"),
    fc.array(piece, { maxLength: 3 }),
    fc.constantFrom("", "$"),
  );
  const patterns = fc
    .array(branch, { minLength: 1, maxLength: 2 })
    .map((all) => all.map((one) => one.flat(2).join("")).join("|"));
  const texts = fc.string({
    unit: fc.constantFrom("a", "a", "b", "1", " ", "\n", "\v", ".", "😀"),
    maxLength: 4,
  });
  const samples = (await fc.sample(fc.tuple(patterns, texts), { seed: 1, numRuns: 2_000 })).flatMap(
    ([pattern, text]) => {
      const language = succeeds(compile, pattern) && regularLanguage(pattern);
      return language?.exact
        ? { pattern, text, term: `(str.in_re ${string(text)} ${language.term})` }
        : [];
    },
  );
  solver.load(new Problem());
  await solver.check([], 1_000);
  const found = await solver.values(samples.map(({ term }) => term));
  expect(samples.length).toBeGreaterThan(300);
  expect(
    samples.filter(
      ({ pattern, text, term }) => found.get(term) !== String(compile(pattern).test(text)),
    ),
  ).toEqual([]);
});
