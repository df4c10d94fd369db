import { ActionRuntime } from "actionrail";
import { fixtureSource } from "actionrail/testing";
import { expect, test } from "vitest";
import refunds from "../../generated/refunds.js";

const ask = (source, params, query = "SELECT 1\n  FROM orders") =>
  source.lookup({ source: "db", query, params: Object.keys(params) }, Object.values(params)).rows;
const row = (n) => ({ n });

test("a lookup without a fixture blocks, and closing the runtime then names it", async () => {
  const billing = fixtureSource({
    by_value: { A: { customer_id: "ann", status: "delivered" }, B: [], C: "unavailable" },
  });
  const rail = new ActionRuntime(refunds, { sources: { "billing-production": billing } });
  const codes = async (order_id) => {
    const args = { order_id, amount: 5 };
    const { reasons } = await rail.decide("issue_refund", args, { customer_id: "ann" });
    return reasons.map(({ code }) => code).join();
  };
  expect(await Promise.all(["A", "B", "C"].map(codes))).toEqual([
    "",
    "grounding_failed",
    "source_unavailable",
  ]);
  expect(billing.assertAnswered).not.toThrow();
  expect(await codes("constructor")).toBe("source_unavailable");
  await expect(rail.close()).rejects.toThrow(/FROM orders.* with value = "constructor"/);
});

test.each([
  [42, 1],
  ["42", 1],
  ["042", 2],
  [10.5, 3],
  ["10.5", 0],
  [7, 4],
  [70, 0],
  [true, 5],
])("the value %j finds its key", (value, n) => {
  const by_value = { 42: row(1), "042": row(2), "10.50": row(3), "7.0": row(4), true: row(5) };
  expect(ask(fixtureSource({ by_value, rows: row(0) }), { value })).toEqual([row(n)]);
});

test("an IN list gets the rows of each distinct element, and needs them all", () => {
  const source = fixtureSource(
    { by_value: { a: [row(1), row(2)], b: null } },
    { by_value: { a: [], c: row(3) } },
  );
  expect(ask(source, { ids: ["a", "b", "a", "c"] })).toEqual([row(1), row(2), row(3)]);
  expect(() => ask(source, { ids: ["a", "d"] })).toThrow("no fixture");
});

test("the most particular answer goes first", () => {
  const source = fixtureSource({
    rows: row(4),
    by_value: { a: row(3) },
    by_params: [{ params: { value: "a", kinds: ["y", "x"] }, rows: row(2) }],
    by_query: { "1 FROM orders": { by_params: [{ params: { shop: 1 }, rows: row(1) }] } },
  });
  expect([
    ask(source, { value: "a", shop: 1 }),
    ask(source, { value: "a", kinds: ["x", "y"] }),
    ask(source, { value: "a", shop: 1 }, "SELECT 1 FROM users"),
    ask(source, { first: "a", second: "a" }),
  ]).toEqual([[row(1)], [row(2)], [row(3)], [row(4)]]);
});

test.each([
  [{ byValue: {} }, "fixture has no key `byValue`"],
  [{ by_check: {} }, "fixture has no key `by_check`"],
  [{ by_value: new Map() }, "fixture.by_value must be an object"],
  [{ by_value: { a: undefined } }, "fixture.by_value[a] must be a row"],
  [{ by_query: { q: { rows: [null] } } }, "fixture.by_query[q].rows must be a row"],
  [{ by_params: [{ rows: [] }] }, "fixture.by_params[0].params must be an object"],
])("%j is refused", (fixture, message) => {
  expect(() => fixtureSource(fixture)).toThrow(message);
});
