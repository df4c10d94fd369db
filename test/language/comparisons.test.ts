// Comparisons that must not come out true, as a rule would then let a call through.
import { describe, expect, test } from "vitest";
import { exact, parseNumber } from "../../runtime/values/number.js";
import { guardOf } from "../support/rules.js";
import { table } from "./table.js";

const FAILED = "hold: policy_failed";
const INVALID = "block: invalid_argument";
const ERROR = "block: evaluation_error";

async function decide(policy, args, types = {}) {
  const declared = Object.keys(args).map((name) => [name, { type: types[name] }]);
  return (await guardOf({ policy, args: Object.fromEntries(declared) }))(args);
}

/** The same for a policy on the one row of a lookup. */
async function decideOnRow(policy, row) {
  const tool = { let: { found: { source: "db", query: "SELECT 1" }, r: "found[0]" }, policy };
  return (await guardOf(tool, { sources: { db: () => [row] } }))({});
}

test.each([
  [{ admin: 1 }, "allow"],
  ['{"admin": null}', "allow"],
  [{ role: "admin" }, FAILED],
])("`in` goes by the keys of a stored object: %j", async (roles, expected) => {
  expect(await decideOnRow('"admin" in r.roles && "toString" not in r.roles', { roles })).toBe(
    expected,
  );
});

describe("two values of no declared type", () => {
  test.each([
    [[1, "a"], [1, "a"], "allow"],
    [[1, 2], [1, 3], FAILED],
    [[1], [1, 2], FAILED],
    [[1], ["1"], ERROR],
    [[null], [null], ERROR],
    [{ x: 1, y: 2 }, { y: 2, x: 1 }, "allow"],
    [{ x: 1, y: 2 }, { x: 1, y: 3 }, FAILED],
    [{ x: 1 }, { x: 1, y: 2 }, FAILED],
    [{ x: 1, y: 2 }, { x: 1, z: 2 }, FAILED],
    [{ x: 1, y: null }, { y: 2, x: 1 }, ERROR],
    [{ y: 1, x: null }, { x: 1, y: 2 }, ERROR],
    [new Map([["x", 1]]), new Map(), ERROR],
    ["2026-01-01", "2026-01-01T00:00:00Z", FAILED],
  ])("%o == %o gives %s", async (a, b, expected) => {
    expect(await decide("a == b", { a, b })).toBe(expected);
  });

  test("that cannot be compared are not unequal either", async () => {
    expect(await decide("a != b", { a: new Map(), b: new Map() })).toBe(ERROR);
  });

  test.each([
    ["abc", "abd", "allow"],
    ["abd", "abc", FAILED],
    ["ab", "abc", "allow"],
    ["abc", "ab", FAILED],
    ["a\0", "a", FAILED],
    ["a", "a\0", "allow"],
    ["a1", "a2", "allow"],
    ["1000", "200", ERROR],
    [" 1000", "a", ERROR],
    ["-.5", "a", ERROR],
    ["2026-01-01", "a", ERROR],
    [1, "a", ERROR],
    [0, true, ERROR],
    [false, 1, ERROR],
    ["2026-01-01T23:00:00-02:00", "2026-01-02T00:00:00Z", FAILED],
    ["2026-01-01T00:00:00.125Z", "2026-01-01T00:00:00.12Z", FAILED],
    ["2026-01-01T00:00+01:30", "2025-12-31 22:30:01", "allow"],
    ["2026-01-01T00:00:00Z or later", "2027-01-01", ERROR],
    ["2026-01-01T00:00:00+24:00", "2027-01-01", ERROR],
    ["2026-01-01T00:00:00+01:60", "2027-01-01", ERROR],
    ["from-2026-01-01", "2027-01-01", ERROR],
  ])("%o < %o gives %s", async (a, b, expected) => {
    expect(await decide("a < b", { a, b })).toBe(expected);
  });
});

test.each([
  ["<", [true, false, false]],
  ["<=", [true, true, false]],
  [">", [false, false, true]],
  [">=", [false, true, true]],
  ["==", [false, true, false]],
  ["!=", [true, false, true]],
])("%s is exact below, at and above a bound", async (operator, passes) => {
  const args = { a: { type: "number" }, b: { type: "number" } };
  const guard = await guardOf({ policy: `a ${operator} b`, args });
  const wide = 10n ** 20n;
  for (const [b, ...values] of [
    [5, 4, 5, 6],
    [wide, wide - 1n, wide, wide + 1n],
    [-wide, -wide - 1n, -wide, -wide + 1n],
    [wide, 5, wide, wide * 10n],
    [-0.1, exact("-0.100000000000000000001"), -0.1, exact("-0.099999999999999999999")],
    [0.1, exact("0.099999999999999999999"), 0.1, exact("0.100000000000000000001")],
    [exact("0.100000000000000000001"), 0.1, exact("0.100000000000000000001"), 0.2],
    [exact("0.099999999999999999999"), 0, exact("0.099999999999999999999"), 0.1],
  ]) {
    const verdicts = await Promise.all(values.map((a) => guard({ a, b })));
    expect(verdicts, String(b)).toEqual(passes.map((one) => (one ? "allow" : FAILED)));
  }
});

test.each(["a <= 200", "200 >= a"])("%s is exact just above its bound", async (policy) => {
  expect(await decide(policy, { a: exact("200.000000000000000000001") })).toBe(FAILED);
});

table("the number in", (text) => parseNumber(text)?.toString(), [
  ["12.25", "12.25"],
  ["1e10", "10000000000"],
  ["0e5", "0"],
  ["0009007199254740993.100", "9007199254740993.1"],
  ...[
    "x1",
    " 1",
    "1 ",
    "0x10",
    "1e-400",
    "0.1e-400",
    `0.${"1".repeat(1001)}`,
    "1".padStart(2001, "0"),
  ].map((text) => [text, undefined]),
]);

test.each([
  ["ids.exists_one(x, x == 1)", { ids: [1, 2] }, "allow"],
  ["ids.exists_one(x, x == 1)", { ids: [1, 1] }, FAILED],
  ["ids.exists_one(x, x == 1)", { ids: [2] }, FAILED],
  ["ids.exists(x, true)", { ids: [] }, FAILED],
  ["ids.find(x, x == 1) == null", { ids: [2] }, ERROR],
  ["[1, 2][i] == null", { i: 2 }, ERROR],
  ["dyn(ids).all(i, x, x < 5)", { ids: [1, 9] }, FAILED],
  ["dyn(ids)[dyn(i)] == null", { ids: [1], i: 0 }, FAILED],
  ["size(note) < 3", { note: "\uffffab" }, FAILED],
  ["size(note) < 3", { note: "\uffffa😀" }, FAILED],
  ["double(a) != 5", { a: "5.0000000000000000" }, FAILED],
  ["size(note) > 1", { note: "😀" }, FAILED],
  ["[a] == [null]", { a: 1 }, FAILED],
  ["a != [null]", { a: [null] }, FAILED],
  ["a in [null, 1]", { a: 2 }, FAILED],
  ["a in [null, 1]", { a: null }, "allow"],
  ['a not in {"x": 1}', { a: "x" }, FAILED],
  ['{a: 1, b: 9}["x"] > 5', { a: "x", b: "x" }, ERROR],
  ['{a: 1, b: 9}["x"] > 5', { a: "y", b: "x" }, "allow"],
  ["a", { a: "false" }, INVALID],
  ["!a", { a: 0 }, INVALID],
])("%s on %j gives %s", async (policy, args, expected) => {
  expect(await decide(policy, args)).toBe(expected);
});

test("an integer is whole, however many digits it has", async () => {
  const verdictOn = (n) => decide("n > 0", { n }, { n: "integer" });
  expect(await verdictOn(10n ** 20n)).toBe("allow");
  expect(await verdictOn(exact("100000000000000000000.5"))).toBe(INVALID);
});

test("a long number is not an object without fields", async () => {
  const guard = await guardOf({ args: { "fee.rate": { optional: true, policy: "value < 5" } } });
  expect(await guard({ fee: exact("100000000000000000000") })).toBe(INVALID);
});

test.each([
  ["r.open", { open: 1 }, "allow"],
  ["r.open", { open: true }, "allow"],
  ["r.open", { open: 0 }, FAILED],
  ["r.open", { open: "0" }, ERROR],
  ["!r.open", { open: 0 }, "allow"],
  ["!r.open", { open: 1 }, FAILED],
  ["!r.open", { open: 2 }, ERROR],
  ["r.a not in r.list", { a: null, list: [] }, ERROR],
  ["r.a != r.b", { a: "soon", b: new Date(0) }, ERROR],
  ["r.a == r.b", { a: [5], b: 5 }, ERROR],
  ['r.a + duration("1h") > now', { a: "9000-01-01" }, "allow"],
  ['r.a < duration("1h")', { a: 5 }, ERROR],
])("%s on the row %j gives %s", async (policy, row, expected) => {
  expect(await decideOnRow(policy, row)).toBe(expected);
});
