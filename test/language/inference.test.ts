import { expect, test } from "vitest";
import { codesOf, guardOf } from "../support/rules.js";

test.for([
  ["a + b in [3, 4]", 1, 2],
  ['a + b in ["xy"]', "x", "y"],
  ['a + b in {"xy": 1}', "x", "y"],
  ['"y" in a + b', ["x"], ["y"]],
  ['(a + b).startsWith("xy")', "x", "y"],
  ["(a + b).all(x, x > 0)", [1], [2]],
  ["(a + b)[1] == 2", [1], [2]],
  ['"y" in (true ? a + b : a)', ["x"], ["y"]],
  ["sum(a + b) == 3", [1], [2]],
  ["a ? unique(b) : false", true, [1, 2]],
  ["a ? unique(b) : unique(b + b)", true, [1, 2]],
])("its place tells what %s means", async ([policy, a, b]) => {
  const guard = await guardOf({ policy, args: { a: {}, b: {} } });
  expect(await guard({ a, b })).toBe("allow");
});

test.for(['a <= "200"', '"200" >= a'])("%s does not make an untyped value text", async (policy) => {
  expect(codesOf({ tools: { t: { policy, args: { a: {} } } } })).toEqual(["type_mismatch"]);
  const declared = await guardOf({ policy, args: { a: { type: "string" } } });
  expect(await declared({ a: "1000" })).toBe("allow");
});
