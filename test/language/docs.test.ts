import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { check, railOf } from "../support/rules.js";

const page = readFileSync(new URL("../../docs/language.md", import.meta.url), "utf8");
const RESULTS = { allow: "true", hold: "false", block: "error" };

function examplesIn(block) {
  const given = { args: {}, ctx: {} };
  return block
    .trim()
    .split("\n")
    .flatMap((line) => {
      const [, name, json] = /^\/\/ (args|ctx): (.*)$/.exec(line) ?? [];
      if (name) given[name] = JSON.parse(json);
      const [, policy = line, result] = /^(.*?) +\/\/ (true|false|error|refused)$/.exec(line) ?? [];
      return name ? [] : [{ policy, result, ...given }];
    });
}

const examples = [...page.matchAll(/^```cel\n(.*?)^```/gms)].flatMap(([, block]) =>
  examplesIn(block),
);

async function resultOf({ policy, args, ctx }) {
  const declared = Object.fromEntries(Object.keys(args).map((name) => [name, {}]));
  const rules = { tools: { t: { policy, args: declared } } };
  if (!check(rules).ir) return "refused";
  const rail = await railOf(rules, { now: () => new Date("2026-03-31T12:00:00Z") });
  return RESULTS[(await rail.decide("t", args, ctx)).outcome];
}

test("the page has examples of every result", () => {
  expect(new Set(examples.map(({ result }) => result))).toEqual(
    new Set(["true", "false", "error", "refused"]),
  );
});

test.for(examples)("$policy is $result", async (example) => {
  expect(await resultOf(example)).toBe(example.result);
});
