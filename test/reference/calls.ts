// The tool that random rules are written for, and random calls of it.
import * as fc from "fast-check";
import { Decimal } from "./decimal.js";
import { durations, numerals, paths, texts, times, weighted, zones } from "./literals.js";

const [number, string, boolean] = ["number", "string", "boolean"].map((type) => ({ type }));
const listOf = (items) => ({ type: "array", items });
const objectOf = (properties) => ({ type: "object", properties });
const unit = { ...string, enum: ["a", "b"] };
const item = objectOf({ price: number, sku: string, unit, tags: listOf(string) });

export const argumentSchema = objectOf({
  n: number,
  m: number,
  i: { type: "integer" },
  s: string,
  t: string,
  b: boolean,
  unit,
  numeral: string,
  when: string,
  wait: string,
  zone: string,
  path: string,
  ns: listOf(number),
  ss: listOf(string),
  item,
  items: listOf(item),
  more: listOf(item),
  expected: string,
  expectedList: listOf(string),
});

export const contextSchema = objectOf({ limit: number, role: string, admin: boolean });

const wide = (numeral) => (/^-?\d{16,}$/.test(numeral) ? BigInt(numeral) : Number(numeral));
const numbers = numerals.map(wide).filter((n) => typeof n === "bigint" || Math.abs(n) < 2 ** 53);
const units = fc.constantFrom("a", "b");
const short = (element) => fc.array(element, { maxLength: 4 });
const record = (fields) => fc.record(fields, { noNullPrototype: true });

const wrong = fc.constantFrom(
  undefined,
  null,
  "1",
  "",
  "A",
  1,
  0,
  0.5,
  -0,
  true,
  NaN,
  Infinity,
  [],
  ["a"],
  [1],
  {},
);

function callsWith(spoil) {
  const fields = (all) =>
    record(Object.fromEntries(Object.entries(all).map(([key, one]) => [key, spoil(one)])));
  const anItem = fields({ price: numbers, sku: texts, unit: units, tags: short(spoil(texts)) });
  const row = record({
    amount: spoil(numbers),
    name: spoil(
      weighted([4, texts], [1, numerals.map((one) => `${Decimal.parse(one)}`)], [1, times]),
    ),
    flag: spoil(fc.constantFrom(true, false, 0, 1)),
    at: spoil(fc.oneof(times, fc.constant(new Date("2026-03-31T12:00:00Z")))),
  });
  return record({
    args: fields({
      n: numbers,
      m: numbers,
      i: weighted([9, fc.integer({ min: -1, max: 3 })], [1, fc.constant(2n ** 63n)]),
      s: texts,
      t: texts,
      b: fc.boolean(),
      unit: units,
      numeral: numerals,
      when: times,
      wait: durations,
      zone: zones,
      path: paths,
      ns: short(spoil(numbers)),
      ss: short(spoil(texts)),
      item: anItem,
      items: short(spoil(anItem)),
      more: short(spoil(anItem)),
    }),
    ctx: fields({ limit: numbers, role: texts, admin: fc.boolean() }),
    rows: weighted([9, fc.array(row, { minLength: 1, maxLength: 3 })], [1, fc.constant([])]),
  });
}

export const wellTypedCalls = callsWith((arbitrary) => arbitrary);
export const calls = fc.oneof(
  wellTypedCalls,
  callsWith((arbitrary) => weighted([4, arbitrary], [1, wrong])),
);
