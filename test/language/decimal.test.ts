import Big from "big.js";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import * as decimal from "../../runtime/language/decimal.js";
import { toBool, toDouble, toInt } from "../../runtime/language/convert.js";
import { exact, numberText } from "../../runtime/values/number.js";
import { ERROR, table } from "./table.js";

const onText =
  (work) =>
  (...operands) =>
    numberText(work(...operands.map(exact)));
const onList = (work) => (list) => numberText(work(list));

table("add", onText(decimal.add), [
  ["0.7", "0.1", "0.8"],
  ["9007199254740991", "2", "9007199254740993"],
  ["4503599627370497", "0.5", "4503599627370497.5"],
  ["4503599627370497", "-4503599627370495.5", "1.5"],
  ["1e30", "1e-5", "1000000000000000000000000000000.00001"],
  ["1e308", "1e308", ERROR],
]);
table("subtract", onText(decimal.subtract), [
  ["1", "0.9", "0.1"],
  ["9007199254740993", "9007199254740992", "1"],
]);
table("multiply", onText(decimal.multiply), [
  ["19.99", "100", "1999"],
  ["94906267", "94906267", "9007199515875289"],
  ["-3", "0", "0"],
  ["1e-200", "1e-200", ERROR],
]);
test("sums and products are exact on both sides of where doubles stop doing the work", async () => {
  const digits = fc.oneof(
    ...[3, 8, 15, 16, 17].map((length) =>
      fc.bigInt(-(10n ** BigInt(length)), 10n ** BigInt(length)),
    ),
  );
  const numbers = fc.tuple(digits, fc.nat(11)).map(([units, places]) => `${units}e-${places}`);
  const agree = fc.property(numbers, numbers, (a, b) => {
    expect([decimal.add(exact(a), exact(b)), decimal.multiply(exact(a), exact(b))]).toEqual(
      [Big(a).plus(b), Big(a).times(b)].map((result) => exact(result.toString())),
    );
  });
  await fc.assert(agree, { seed: 1, numRuns: 20_000 });
});
table("divide", onText(decimal.divide), [
  ["1", "8", "0.125"],
  ["-2", "3", `-0.${"6".repeat(33)}7`],
  ["1e40", "3", `${"3".repeat(34)}000000`],
  [`1${"0".repeat(33)}5`, "1", `1${"0".repeat(32)}10`],
  [`1${"0".repeat(33)}4.99999`, "1", `1${"0".repeat(34)}`],
  ["1", "3e10", `0.${"0".repeat(10)}${"3".repeat(34)}`],
  ["1e-10", "3", `0.${"0".repeat(10)}${"3".repeat(34)}`],
  ["0", "0", ERROR],
]);
table("remainder", onText(decimal.remainder), [
  ["-7", "2", "-1"],
  ["7", "-2", "1"],
  ["0.3", "0.1", "0"],
  ["9007199254740993", "2", "1"],
  ["1", "0.0", ERROR],
]);
table("round", onText(decimal.round), [
  ["0.5", "1"],
  ["-0.4", "0"],
  ["-2.675", "2", "-2.68"],
  ["1250", "-2", "1300"],
  ["1", "0.5", ERROR],
  ["1", "1001", ERROR],
]);
table("abs", onText(decimal.abs), [["-9007199254740993", "9007199254740993"]]);
table("sum", onList(decimal.sum), [
  [[], "0"],
  [[0.1, 0.2, 2n ** 53n], "9007199254740992.3"],
  [[1, "2"], ERROR],
  [[1, NaN], ERROR],
]);
table("min", onList(decimal.min), [
  [[2n ** 53n + 1n, 2n ** 53n], "9007199254740992"],
  [[], ERROR],
]);
table("max", onList(decimal.max), [
  [[-2, -10], "-2"],
  [[1, null], ERROR],
]);
table("double", (text) => numberText(toDouble(text)), [
  ["+010.50", "10.5"],
  ["-0.0", "0"],
  ["2.5E-8", "0.000000025"],
  ...["", "1,000", "NaN", "Infinity", "1e309", "١"].map((text) => [text, ERROR]),
]);
table("int", (value) => numberText(toInt(value)), [
  [-0.9, "0"],
  ["0.99999999999999999999", "0"],
  ["-9007199254740993.9", "-9007199254740993"],
]);
table("bool", toBool, [
  ["T", true],
  ["FALSE", false],
  ["tRUE", ERROR],
  ["yes", ERROR],
  ["", ERROR],
]);
