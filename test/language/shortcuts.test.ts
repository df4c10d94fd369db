// Where generated code has a faster or shorter form, that form decides as the general one does.
import { expect, test } from "vitest";
import { guardOf } from "../support/rules.js";

const FAILED = "hold: policy_failed";
const WIDE = 10n ** 20n;
const number = { type: "number" };

test.each([
  `a != ${WIDE}`,
  `a < ${WIDE}`,
  `a not in [1, ${WIDE}]`,
  "a not in [1, b]",
  "a != b",
  "abs(a) != abs(b)",
  "[a] != [b]",
  "[a].all(x, x != b)",
  "[a].map(x, x + 0).all(x, x != b)",
  "[a].find(x, true) != b",
])("%s tells long numbers apart by their value", async (policy) => {
  const decide = await guardOf({ policy, args: { a: number, b: number } });
  expect(await decide({ a: WIDE - 1n, b: WIDE })).toBe("allow");
  expect(await decide({ a: WIDE, b: WIDE })).toBe(FAILED);
});

test.each([
  ['a.startsWith("x")', "xy", "yx"],
  ['a.endsWith("x")', "yx", "xy"],
  ['a.contains("x")', "yxy", "y"],
  ['a.contains(".")', "x.y", "xy"],
  ["a.all(i, x, i < 1)", [5], [0, 0]],
  ["a.all(i, x, i == 0 || x > 0)", [0, 1], [0, 0]],
  ["has(a.constructor)", { constructor: 1 }, {}],
  ['a.toString != null && a.id == "x"', { id: "x", toString: 1 }, { id: "x" }],
  ['a.tags[a.name + ""] != null', { tags: { x: 1 }, name: "x" }, { tags: {}, name: "toString" }],
  ['a not in {"__proto__": 1}', "x", "__proto__"],
  ['{"x": 1, a: 2}.exists(name, name == "y")', "y", "z"],
])("%s passes %j and not %j", async (policy, passing, failing) => {
  const decide = await guardOf({ policy, args: { a: {} } });
  expect(await decide({ a: passing })).toBe("allow");
  expect(await decide({ a: failing })).not.toBe("allow");
});

test("an argument is not given because every object inherits its name", async () => {
  const decide = await guardOf({ policy: "has(args.valueOf)", args: { valueOf: {} } });
  expect([await decide({ valueOf: 1 }), await decide({})]).toEqual(["allow", FAILED]);
});

test.each(["found.map(r, r.id).all(id, a != id)", 'found[0].id not in ["42"]'])(
  "%s holds neither for the number that the text spells, nor for NULL",
  async (policy) => {
    const tool = { let: { found: { source: "db" } }, args: { a: { type: "string", policy } } };
    const decideOn = async (id) =>
      (await guardOf(tool, { sources: { db: () => [{ id }] } }))({ a: "42" });
    expect(await Promise.all([41, 42, null].map(decideOn))).toEqual([
      "allow",
      FAILED,
      "block: evaluation_error",
    ]);
  },
);

test("a number equals its spelling in Source data, and nowhere else", async () => {
  const tool = {
    let: { found: { source: "db", query: "SELECT 1" } },
    args: {
      a: { policy: ["a != found[0].id", "a not in [found[0].id]"] },
      b: { policy: "a != b" },
    },
  };
  const decide = await guardOf(tool, { sources: { db: () => [{ id: "42" }] } });
  expect(await decide({ a: 41, b: 0 })).toBe("allow");
  expect(await decide({ a: 42, b: 0 })).toBe("hold: policy_failed, policy_failed");
  expect(await decide({ a: 41, b: "40" })).toBe("block: evaluation_error");
});

test.each([
  ["operand of a very long condition", 300, (parts) => parts.join(" && ")],
  ["rule of a tool with very many", 101, (parts) => parts],
])("every %s counts", async (_, length, policyOf) => {
  const refused = Array.from({ length }, (_, i) => i);
  const policy = policyOf(refused.map((i) => `a != ${i}`));
  const decide = await guardOf({ args: { a: { policy } } });
  expect(await decide({ a: -1 })).toBe("allow");
  for (const a of refused) expect(await decide({ a })).toBe(FAILED);
});

test("values whose names are alike do not stand in for one another", async () => {
  const decide = await guardOf({
    let: { price: "max_price * 2" },
    policy: "order.price > 0 && items.all(x, x.price <= order.price) && order.price <= price",
    args: { order: {}, items: {}, max_price: {} },
  });
  const call = (item, order) => ({
    items: [{ price: item }],
    order: { price: order },
    max_price: 5,
  });
  expect(await decide(call(1, 10))).toBe("allow");
  expect([await decide(call(2, 1)), await decide(call(1, 11))]).toEqual([FAILED, FAILED]);
});

test.each(["lows.all(x, highs.all(y, x < y))", "lows.find(x, true) < highs.find(y, true)"])(
  "%s does not order stored numerals by the alphabet",
  async (policy) => {
    const found = { source: "db", query: "SELECT low, high FROM t" };
    const tool = {
      let: { found, lows: "found.map(r, r.low)", highs: "found.map(r, r.high)" },
      policy,
    };
    const decideOn = async (row) => (await guardOf(tool, { sources: { db: () => [row] } }))({});
    expect(await decideOn({ low: 200, high: 1000 })).toBe("allow");
    expect(await decideOn({ low: "1000", high: "200" })).toBe("block: evaluation_error");
  },
);
