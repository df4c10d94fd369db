// A value keeps its checks on whatever way it reaches the place that reads it.
import { expect, test } from "vitest";
import { guardOf, railOf } from "../support/rules.js";

const unit = { enum: ["EUR", "USD"] };
const units = { type: "array", items: unit };
const line = {
  type: "object",
  properties: { unit, units, count: { type: "integer" }, note: { type: "string" } },
};
const lines = { type: "array", items: line };
const properties = { a: line, b: line, old: lines, added: lines, units, flag: { type: "boolean" } };

/** The outcomes for a call whose every line is `first`, then for one where it is `second`. */
async function outcomes(policy, ...values) {
  const files = { "tools.json": [{ name: "t", inputSchema: { type: "object", properties } }] };
  const rail = await railOf({ definitions: "tools.json", tools: { t: { policy } } }, { files });
  const call = (one) => ({
    a: one,
    b: one,
    old: [one],
    added: [one],
    units: one.units,
    flag: true,
  });
  return values.map((one) => rail.decide("t", call(one), {}).outcome);
}

test.for([
  '(old + added).all(x, x.unit != "EUR")',
  '[a, b].all(x, x.unit != "EUR")',
  '(flag ? a : b).unit != "EUR"',
  '(flag ? old : []).all(x, x.unit != "EUR")',
  '{"a": a, "b": b}.all(k, x, x.unit != "EUR")',
  '(flag ? units : ["other"]).all(x, x != "EUR")',
  '[units, ["other"]].all(list, "EUR" not in list)',
  'old.map(x, x.units).all(list, "EUR" not in list)',
  '"EUR" not in (old + added)[0].units',
  '"%s".format(units) != "EUR"',
])("an enum is checked in %s", async (policy) => {
  const values = ["USD", "EUR", "eur"].map((one) => ({ unit: one, units: [one] }));
  expect(await outcomes(policy, ...values)).toEqual(["allow", "hold", "block"]);
});

test("an integer is checked in joined lists", async () => {
  const policy = "(old + added).all(x, x.count > 0)";
  expect(await outcomes(policy, { count: 1 }, { count: 0.5 })).toEqual(["allow", "block"]);
});

test.for([
  "(old + added).all(x, has(x.note))",
  "[a].all(x, has(x.note))",
  "has((flag ? a : b).note)",
  "old.map(x, x).all(x, has(x.note))",
])("null is not given in %s", async (policy) => {
  expect(await outcomes(policy, { note: "" }, { note: null }, {})).toEqual([
    "allow",
    "hold",
    "hold",
  ]);
});

test("a NULL column is not formatted as text, but a written null is", async () => {
  const found = { source: "db", query: "SELECT owner FROM files" };
  const sources = { db: async () => [{ owner: null }] };
  const guard = await guardOf(
    { let: { found }, policy: '"%s".format([found[0].owner]) == "null"' },
    { sources },
  );
  expect(await guard({})).toBe("block: evaluation_error");
  expect(await (await guardOf({ policy: '"%s".format([null]) == "null"' }))({})).toBe("allow");
});
