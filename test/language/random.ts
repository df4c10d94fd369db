// `FUZZ_RULES=20000 FUZZ_SEED=7 npx vitest run test/language/random` runs a longer search.
import { inspect } from "node:util";
import * as fc from "fast-check";
import { argumentSchema } from "../reference/calls.js";
import { NOW, written } from "../reference/rules.js";
import { diagnosticsOf, railOf } from "../support/rules.js";

const BATCH = 100;
const seed = Number(process.env.FUZZ_SEED ?? 1);
const ruleCount = Number(process.env.FUZZ_RULES ?? BATCH);

const CALLS_PER_RULE = 50;
export const timeout = 240 * ruleCount;

/** Yields `{rules, calls}`, few enough to compile as one file. */
export async function* batches(rules, calls, salt) {
  for (let done = 0; done < ruleCount; done += BATCH) {
    const options = { seed: seed * 1_000_003 + done + salt };
    yield {
      rules: await fc.sample(fc.noBias(rules), { ...options, numRuns: BATCH }),
      calls: await fc.sample(fc.noBias(calls), { ...options, numRuns: CALLS_PER_RULE }),
    };
  }
}

const toolsOf = (rules, write) =>
  Object.fromEntries(rules.map((rule, i) => [`t${i}`, write(rule)]));

/** Gives the rule file and its neighbours, with every type declared. */
export function withSchema(rules) {
  const tools = toolsOf(rules, written);
  const definitions = Object.keys(tools).map((name) => ({ name, inputSchema: argumentSchema }));
  const context = { limit: "number", role: "string", admin: "boolean" };
  return [
    { definitions: "tools.json", context, tools },
    { "tools.json": JSON.stringify(definitions) },
  ];
}

/** The same with no type declared. */
export function withoutSchema(rules) {
  const args = Object.fromEntries(Object.keys(argumentSchema.properties).map((name) => [name, {}]));
  const write = (rule) => ({ ...written(rule), args: { ...args, ...written(rule).args } });
  return [{ tools: toolsOf(rules, write) }];
}

/** A `let` that no rule reads still tells the compiler how each value is used. */
const USES = `n * m * ctx.limit * sum(ns) > 0 && b && ctx.admin && ss.join(s) + expectedList.join(t) != ""
  && ${["unit", "numeral", "when", "wait", "zone", "path", "expected", "ctx.role"].map((one) => `${one} != ""`).join(" && ")}
  && ${["item", "items[0]", "more[0]"].map((x) => `${x}.price > 0 && ${x}.tags.join(${x}.sku) != ${x}.unit + ""`).join(" && ")}`;

/** The same with every type inferred from use, but for `integer`, which no use tells. */
export function withUses(rules) {
  const [file] = withoutSchema(rules);
  for (const tool of Object.values(file.tools)) {
    tool.let = { ...tool.let, uses: USES };
    tool.args.i = { type: "integer" };
  }
  return [file];
}

/** The same file with each policy as the `expr` of a check, whose Source always has a row. */
export function asChecks([file, files]) {
  const moved = ({ policy, ...rest }) => {
    const check = { source: "one", query: "SELECT 1", on_fail: "hold", match: [{ expr: policy }] };
    return { ...rest, ground: { checks: [check] } };
  };
  const write = ({ policy, args = { s: { policy } }, ...rest }) => ({
    ...rest,
    args: Object.fromEntries(Object.entries(args).map(([key, rule]) => [key, moved(rule)])),
  });
  const tools = Object.entries(file.tools).map(([name, tool]) => [name, write(tool)]);
  return [{ ...file, tools: Object.fromEntries(tools) }, files];
}

/** Sorts rules by whether the compiler takes them. */
export function accepted(rules, fileOf) {
  const errorsOf = (rule) =>
    diagnosticsOf(...fileOf([rule])).filter(({ severity }) => severity === "error");
  const checked = rules.map((rule) => ({ rule, errors: errorsOf(rule) }));
  return {
    taken: checked.filter(({ errors }) => errors.length === 0).map(({ rule }) => rule),
    refused: checked.flatMap(({ rule, errors }) =>
      errors.map(({ code, message }) => ({ code, message, rule: written(rule) })),
    ),
  };
}

/** Gives a function from a rule's position and a call to the compiled code's decision. */
export async function compiled([file, files]) {
  let found;
  const rail = await railOf(file, {
    files,
    now: () => new Date(NOW),
    sources: { db: async () => found, one: async () => [{}] },
  });
  return (i, { args, ctx, rows }) => {
    found = rows;
    return rail.decide(`t${i}`, args, ctx);
  };
}

/** In place of shrinking, which would compile each candidate: the shortest few, in full. */
export function shortest(cases) {
  const length = ({ rule }) => JSON.stringify(rule).length;
  const byRule = new Map(cases.map((one) => [JSON.stringify(one.rule), one]));
  return [...byRule.values()]
    .sort((a, b) => length(a) - length(b))
    .slice(0, 12)
    .map((one) => inspect(one, { depth: 9, breakLength: Infinity, compact: true }));
}
