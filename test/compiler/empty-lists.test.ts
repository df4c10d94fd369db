import { expect, test } from "vitest";
import { guardOf } from "../support/rules.js";

const INVALID = "block: invalid_argument";

test.each([
  { optional: true, policy: "value == false" },
  { optional: true, type: "boolean", policy: false },
  { type: "boolean", policy: "!has(args.force)" },
])("an empty list does not pass for an absent flag: %j", async (force) => {
  const decide = await guardOf({ args: { force } });
  const calls = [{}, { force: null }, { force: [] }];
  expect(await Promise.all(calls.map((args) => decide(args)))).toEqual(["allow", "allow", INVALID]);
});

test("nor for text that is demanded", async () => {
  const decide = await guardOf({ args: { why: { type: "string", policy: "has(args.why)" } } });
  expect([await decide({ why: "a" }), await decide({ why: [] })]).toEqual(["allow", INVALID]);
});

test("nor for an object", async () => {
  const decide = await guardOf({ args: { o: { optional: true, policy: 'o.k == "a"' } } });
  expect([await decide({ o: null }), await decide({ o: [] })]).toEqual(["allow", INVALID]);
});

test("it still leaves out what may be a list", async () => {
  const decide = await guardOf({
    args: { "cc[]": { optional: true, policy: false }, x: { optional: true, policy: false } },
  });
  expect(await decide({ cc: [], x: [] })).toBe("allow");
});
