// A bad argument under `match` is reported as such, whatever the rows are.
import { expect, test } from "vitest";
import { moduleOf, railOf, verdict } from "../support/rules.js";
import { typeErrors } from "../support/type-check.js";

const INVALID = "block: invalid_argument";
const properties = {
  id: { type: "string" },
  amount: { type: "number" },
  codes: { type: "array", items: { enum: ["C7", "C8"] } },
  fee: { type: "object", properties: { unit: { enum: ["EUR", "USD"] } } },
  note: { type: "string" },
};
const files = { "tools.json": [{ name: "t", inputSchema: { properties } }] };
const good = { id: "a", amount: 5, codes: ["C8"], fee: { unit: "USD" } };
const row = { code: "C7", most: 900 };

function rulesWith(...match) {
  const id = { ground: { checks: [{ source: "db", on_fail: "hold", match }] } };
  return {
    definitions: "tools.json",
    tools: { t: { let: { cents: "amount * 100" }, args: { id } } },
  };
}

async function decide(rules, args, rows) {
  const rail = await railOf(rules, { files, sources: { db: () => rows } });
  return verdict(await rail.decide("t", { ...good, ...args }));
}

test.each([
  [{ column: "code", op: "not_in", arg: "codes" }, { codes: ["c7"] }],
  [{ expr: "row.code not in codes" }, { codes: ["c7"] }],
  [{ expr: "row.code != dyn(codes)[0]" }, { codes: ["c7"] }],
  [{ expr: "row.code != dyn(fee).unit" }, { fee: { unit: "eur" } }],
  [{ expr: "amount <= row.most" }, { amount: "5" }],
  [{ expr: "rows[0].most >= amount + 1 && row.code != 'x'" }, { amount: "5" }],
  [{ expr: "cents <= row.most" }, { amount: "5" }],
  [{ expr: "!has(args.note) || note == row.code" }, { note: [] }],
])("%j refuses %j", async (item, bad) => {
  const rules = rulesWith({ column: "code", value: "C7" }, item);
  expect(await decide(rules, {}, [row])).toBe("allow");
  for (const rows of [[row], [], [{ ...row, code: "C9" }]])
    expect(await decide(rules, bad, rows)).toBe(INVALID);
  expect(typeErrors({ "rules.ts": await moduleOf(rules, files) })).toEqual([]);
});

test("what a row decides to skip may be absent", async () => {
  const rules = rulesWith({ expr: "row.code == 'C7' || note == 'urgent'" });
  expect(await decide(rules, {}, [row])).toBe("allow");
});

test.each([
  ["has(args.amount)", { expr: "amount <= row.most" }, "amount", "5"],
  ["amount != null", { column: "most", op: "gte", arg: "amount" }, "amount", "5"],
  ["row.most > 0 && has(args.amount)", { expr: "cents <= row.most" }, "amount", "5"],
  ["has(args.codes) && size(codes) > 0", { expr: "row.code not in codes" }, "codes", ["c7"]],
  ["has(fee.unit)", { expr: "row.code != fee.unit" }, "fee", { unit: "eur" }],
])("an earlier %s guards %j", async (expr, item, name, bad) => {
  const rules = rulesWith({ expr }, item);
  expect(await decide(rules, {}, [row])).toBe("allow");
  for (const rows of [[row], []]) {
    expect(await decide(rules, { [name]: undefined }, rows)).toBe("hold: grounding_failed");
    expect(await decide(rules, { [name]: bad }, rows)).toBe(INVALID);
  }
  expect(typeErrors({ "rules.ts": await moduleOf(rules, files) })).toEqual([]);
});

test("a guard excuses no other argument", async () => {
  const rules = rulesWith({ expr: "has(args.note)" }, { expr: "amount <= row.most" });
  expect(await decide(rules, { amount: "5" }, [row])).toBe(INVALID);
});
