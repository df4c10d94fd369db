// Each of these takes minutes or years where the timeout is not kept, which the test's own limit shows.
import { expect, test } from "vitest";
import { diffRuleSets } from "../../compiler/analyze/diff/index.js";
import { countdown, OutOfTime } from "../../compiler/analyze/diff/countdown.js";
import { loadRunner } from "../../compiler/analyze/diff/scenario.js";
import { Problem, TooLarge } from "../../compiler/analyze/diff/solve/problem.js";
import { Solver } from "../../compiler/analyze/diff/solve/solver.js";
import { versionsIn } from "../../compiler/analyze/diff/version.js";
import { deep, times, withPolicy } from "../robustness/shapes.js";
import { check } from "../support/rules.js";

const solver = new Solver();

async function raised({ tools: { t } }, timeoutMs) {
  const [before, after] = [5, 6].map(
    (most) => check({ tools: { t: { ...t, policy: `n <= ${most} || (${t.policy})` } } }).ir,
  );
  return (await diffRuleSets(before, after, { solver, timeoutMs }))[0];
}

const nested = (depth, list, core) =>
  times(depth, (i) => `${list}.exists(x${i}, `) + core + ")".repeat(depth);
const lets = (count, first, next) =>
  Object.fromEntries(
    Array.from({ length: count + 1 }, (_, i) => [`v${i}`, i ? next(`v${i - 1}`) : first]),
  );

test("nested macros that read only the innermost element are solved", async () => {
  expect(await raised(withPolicy(nested(20, "xs", "x19 > 1")))).toMatchObject({
    verdict: "looser",
    examples: [{ before: "hold", after: "allow" }],
  });
});

test.each([
  ["macros that map", deep["macros that map"](190)],
  ["chained maps", deep["chained maps"](190)],
  ["has", deep.has(190)],
  [
    "macros that read every element",
    withPolicy(
      nested(
        40,
        "[1, 1]",
        times(40, (i) => `x${i} > n`, " && "),
      ),
    ),
  ],
])("%s: a short timeout gives an answer, and not a safe one", async (_, rules) => {
  expect(["looser", "unknown"]).toContain((await raised(rules, 1000)).verdict);
});

test.each([99_999_999_000, 1e30, Infinity])("a timeout of %d ms is no limit", async (timeoutMs) => {
  expect((await raised(withPolicy("n < 0"), timeoutMs)).verdict).toBe("looser");
});

test("a search that is too large does not stand in the way of a proof", async () => {
  const rules = withPolicy("size(v20) >= 0", { let: lets(20, "xs", (v) => `${v} + ${v}`) });
  const [before, after] = ["n <= 5", "!(n > 5)"].map((policy) => {
    const { t } = rules.tools;
    return check({ tools: { t: { ...t, policy: [t.policy, policy] } } }).ir;
  });
  expect(await diffRuleSets(before, after, { solver })).toMatchObject([{ verdict: "same" }]);
});

test.each([
  ["nested macros", nested(60, "xs", "b"), {}],
  [
    "nested macros after a lookup",
    `size(r) == 0 && ${nested(60, "[1, 2]", "b")}`,
    { r: { source: "db", query: "SELECT a FROM t" } },
  ],
  [
    "a comparison of shared lists",
    "v60 == w",
    { ...lets(60, "[n]", (v) => `[${v}, ${v}]`), w: "[v59, v59]" },
  ],
])("an example's run is stopped in %s", async (_, policy, bound) => {
  const { ir } = check(withPolicy(policy, { let: bound }));
  const run = await loadRunner(versionsIn(ir)("t"), "t");
  const scenario = { args: { n: 1, b: false, xs: [1, 2] }, ctx: {}, now: new Date(), answers: [] };
  await expect(run(scenario, countdown(200))).rejects.toThrow(OutOfTime);
});

test("Z3 is killed where it ignores its timeout or fills its memory, and then starts anew", async () => {
  const problem = new Problem();
  let power = problem.unknown("Real", "base");
  for (let i = 0; i < 90; i++) power = problem.name("Real", `(* ${power} ${power})`);
  solver.load(problem);
  expect(await solver.check([`(< ${power} 3.0)`], 1)).toBe("unknown");
  await expect(solver.check([`(< ${power} 3.0)`], 1e9)).rejects.toThrow(TooLarge);
  solver.load(new Problem());
  expect(await solver.check(["false"], 10_000)).toBe("unsat");
});
