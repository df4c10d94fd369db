import * as fc from "fast-check";
import { Decimal } from "./decimal.js";

/** Takes `[weight, arbitrary]` pairs. */
export const weighted = (...choices) =>
  fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));

export const number = (spelling) => ["literal", Decimal.parse(String(spelling)), String(spelling)];
export const text = (value) => ["literal", value, JSON.stringify(value)];
export const textFrom = (...values) => fc.constantFrom(...values.map(text));

const points = fc.constantFrom(..."aaabbbAB  ,/.01é😀😁\uffee\u0085\ufeff\n\\\"'`$*İ");

export const texts = weighted(
  [4, fc.constantFrom("", "a", "b", "ab", "a,b", "😀")],
  [
    1,
    fc.constantFrom("1", "42", "042", "-7.9", "1e3", "true", "constructor", "__proto__", "${a}*/"),
  ],
  [4, fc.array(points, { maxLength: 6 }).map((list) => list.join(""))],
);

export const numerals = weighted(
  [8, fc.integer({ min: -3, max: 6 }).map(String)],
  [2, fc.constantFrom("0.1", "0.2", "0.3", "-2.5", "1.005", "1e-7", "1e21", "10.50", "0.125")],
  [
    2,
    fc
      .bigInt(-3n, 3n)
      .chain((step) => fc.constantFrom(`${2n ** 53n + step}`, `${step - 2n ** 53n}`)),
  ],
  [
    1,
    fc.constantFrom(
      "94906267",
      "4503599627370496.5",
      "0.30000000000000004",
      "0.1000000000000000001",
    ),
  ],
  [
    2,
    fc
      .tuple(fc.bigInt(-(10n ** 40n), 10n ** 40n), fc.nat(45))
      .map(([units, places]) => `${new Decimal(units, -places)}`),
  ],
);

export const times = weighted(
  [
    3,
    fc.constantFrom(
      "2026-03-31T12:00:00Z",
      "2026-03-31T14:00:00+02:00",
      "2024-02-29",
      "2026-03-29 00:59:59.999999999",
      "2026-11-01T06:00:00Z",
      "1969-12-31T23:59:59.0005Z",
      "2025-12-31T23:30:00-03:30",
    ),
  ],
  [
    3,
    fc
      .date({ min: new Date("1850"), max: new Date("2100"), noInvalidDate: true })
      .map((date) => date.toJSON()),
  ],
  [1, fc.constantFrom("0001-01-01T00:00:00Z", "0099-03-01", "9999-12-31T23:59:59.999999999Z")],
);

export const durations = fc.constantFrom(
  "0",
  "1ns",
  "-1.5ms",
  "90s",
  "1h30m",
  "1.5h",
  "-1d12h",
  "24h",
  "1d",
  "365d",
  "100000d",
);
export const zones = fc.constantFrom(
  "UTC",
  "Europe/Paris",
  "America/New_York",
  "Asia/Kathmandu",
  "Australia/Lord_Howe",
  "Pacific/Apia",
  "+05:30",
  "-00:30",
);
export const paths = fc.constantFrom(
  "/",
  "/a",
  "/a/",
  "/ab",
  "/a/b",
  "/a/../b",
  "/a//./b/..",
  "/../a",
);

function escaped(point) {
  const code = point.codePointAt(0);
  if (code > 0xffff) return `\\U${code.toString(16).padStart(8, "0")}`;
  if (code > 0xff) return `\\u${code.toString(16).padStart(4, "0")}`;
  return code % 2
    ? `\\x${code.toString(16).padStart(2, "0")}`
    : `\\${code.toString(8).padStart(3, "0")}`;
}

export const literals = {
  bool: fc.boolean().map((value) => ["literal", value, String(value)]),
  number: weighted(
    [20, numerals.map(number)],
    [1, fc.constantFrom(number(".5"), ["literal", new Decimal(31), "0x1F"])],
  ),
  text: weighted(
    [4, texts.map(text)],
    [1, texts.map((value) => ["literal", value, `'${[...value].map(escaped).join("")}'`])],
  ),
  time: times.map((value) => ["timestamp", text(value)]),
  duration: durations.map((value) => ["duration", text(value)]),
};
