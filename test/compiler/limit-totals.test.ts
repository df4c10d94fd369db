import { join } from "node:path";
import { sqliteStore } from "actionrail/store";
import { expect, test } from "vitest";
import { closingRail, summary } from "../support/executing.js";
import { folderWith } from "../support/scratch.js";

async function paying(path, ...sums) {
  const limits = sums.map((sum) => ({ sum, window: "1h", max: 10 }));
  const rules = { tools: { pay: { args: { amount: {}, to: {} }, limits } } };
  const rail = await closingRail(rules, { store: sqliteStore(path) });
  return async (amount, to) => summary(await rail.execute("pay", { amount, to }, {}, () => {}));
}

test.each([
  ["van Dam", "vanDam"],
  ["args.example", "example"],
])("limits on %j and on %j each keep their own total", async (one, other) => {
  const sums = [one, other].map((to) => `to == "${to}" ? amount : 0`);
  const pay = await paying(join(folderWith(), "store.db"), ...sums);
  expect([await pay(10, one), await pay(1, one), await pay(10, other)]).toEqual([
    "ran",
    "held",
    "ran",
  ]);
});

test("a total outlasts a change of spaces or `args.`", async () => {
  const path = join(folderWith(), "store.db");
  const [before, after] = [await paying(path, "amount*2"), await paying(path, "args.amount * 2")];
  expect([await before(5), await after(1)]).toEqual(["ran", "held"]);
});
