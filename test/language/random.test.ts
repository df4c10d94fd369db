import { expect, test } from "vitest";
import { argumentSchema, calls, wellTypedCalls } from "../reference/calls.js";
import { aimed, decide, rules, written } from "../reference/rules.js";
import { moduleOf } from "../support/rules.js";
import { typeErrors } from "../support/type-check.js";
import {
  accepted,
  asChecks,
  batches,
  compiled,
  shortest,
  timeout,
  withoutSchema,
  withSchema,
  withUses,
} from "./random.js";

async function compare(fileOf, samples, schema = argumentSchema) {
  const found = { total: 0, allow: 0, hold: 0, block: 0, refused: [], differences: [] };
  for await (const batch of samples) {
    const { taken, refused } = accepted(batch.rules, fileOf);
    found.refused.push(...refused);
    const guard = await compiled(fileOf(taken));
    for (const [i, rule] of taken.entries()) {
      for (const call of batch.calls) {
        const sent = aimed(rule, call, schema);
        const expected = decide(rule, sent, schema);
        const { outcome, reasons } = await guard(i, sent);
        // A check on each element may give several, where the reference stops at the first.
        const codes = reasons.filter((one) => one.outcome === "block").map((one) => one.code);
        const code = codes.find((one) => expected.codes?.includes(one)) ?? codes[0];
        found.total++;
        found[outcome]++;
        if (outcome !== expected.outcome || (code && !expected.codes.includes(code))) {
          found.differences.push({ rule: written(rule), expected, outcome, code, call: sent });
        }
      }
    }
  }
  for (const outcome of ["allow", "hold", "block"]) {
    expect(found[outcome] / found.total, `the share of ${outcome}`).toBeGreaterThan(0.05);
  }
  return found;
}

test("with a schema, compiled rules decide as the reference does", { timeout }, async () => {
  const { refused, differences } = await compare(withSchema, batches(rules, calls, 0));
  expect(shortest([...refused, ...differences])).toEqual([]);
});

test("so they do under a check's `match`", { timeout }, async () => {
  const fileOf = (sample) => asChecks(withSchema(sample));
  const { refused, differences } = await compare(fileOf, batches(rules, calls, 4));
  expect(shortest([...refused, ...differences])).toEqual([]);
});

test("so they do with types inferred from use", { timeout }, async () => {
  const schema = JSON.parse(JSON.stringify(argumentSchema), (key, value) =>
    key === "enum" ? undefined : value,
  );
  const { refused, differences } = await compare(withUses, batches(rules, calls, 1), schema);
  expect(shortest([...refused, ...differences])).toEqual([]);
});

test("where a type has to be guessed, a wrong guess blocks", { timeout }, async () => {
  const { total, refused, differences } = await compare(
    withoutSchema,
    batches(rules, wellTypedCalls, 2),
  );
  expect(shortest(differences.filter(({ outcome }) => outcome !== "block"))).toEqual([]);
  expect(differences.length / total).toBeLessThan(0.03);
  expect(refused.length / total).toBeLessThan(0.001);
});

test("random modules pass strict tsc", { timeout }, async () => {
  for await (const batch of batches(rules, calls, 3)) {
    const sample = batch.rules.slice(0, 30);
    const modules = {
      "typed.ts": await moduleOf(...withSchema(sample)),
      "checks.ts": await moduleOf(...asChecks(withSchema(sample))),
      "untyped.ts": await moduleOf(...withoutSchema(accepted(sample, withoutSchema).taken)),
    };
    expect(typeErrors(modules)).toEqual([]);
  }
});
