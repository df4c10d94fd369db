import { isUnique, unique } from "../../runtime/language/distinct.js";
import { duration } from "../../runtime/language/time.js";
import { ERROR, table } from "./table.js";

table("unique", unique, [
  [
    ["b", "a", "b", "B"],
    ["b", "a", "B"],
  ],
  [[], []],
]);

table("isUnique", isUnique, [
  [[7, 7n], false],
  [[0, -0], false],
  [[2n ** 53n, 2n ** 53n + 1n], true],
  [[new Date(0), new Date(0)], false],
  [[new Date(0), new Date(1)], true],
  [[duration("1h"), duration("1m")], true],
  [
    [
      { a: 1, b: null },
      { b: null, a: 1 },
    ],
    false,
  ],
  [[{ a: null }, { a: 1 }], true],
  [[[null], []], true],
  [[["a,b"], ["a", "b"]], true],
  [
    [
      ["a", 1],
      ["a", 2],
    ],
    true,
  ],
  [[7, "7"], ERROR],
  [[{ id: 7 }, { id: "7" }], ERROR],
  [[[[7]], [["7"]]], ERROR],
  [["a", null], ERROR],
  [[1, NaN], ERROR],
  [[new Map()], ERROR],
]);
