// Another CEL implementation, on the part of the language where the two should agree.
import { Environment } from "@marcbachmann/cel-js";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { print } from "../reference/print.js";
import { batches, compiled, shortest, timeout, withSchema } from "./random.js";

const pick = (...values) => fc.constantFrom(...values);
const leaf = (names, values) =>
  fc.oneof(
    pick(...names).map((name) => ["name", name]),
    values.map((value) => ["literal", value, JSON.stringify(value)]),
  );

// No division, no error that `||` could absorb, and only ASCII: cel-js counts UTF-16 units.
const integers = fc.integer({ min: -3, max: 5 });
const texts = fc.string({ unit: pick(..."aabA ,"), maxLength: 3 });

const { bool } = fc.letrec((tie) => {
  const any = (first, ...forms) =>
    fc.oneof({ maxDepth: 4, depthIdentifier: "tree", depthSize: "xlarge" }, first, ...forms);
  const op = (kinds, ...operands) => fc.tuple(pick(...kinds.split(" ")), ...operands.map(tie));
  const macro = (kinds, list, variable, body) =>
    fc.tuple(pick("macro"), pick(...kinds.split(" ")), tie(list), pick([variable]), tie(body));
  // Each macro's variable shadows an argument of its type, so any body is well typed.
  return {
    bool: any(
      leaf(["b"], fc.boolean()),
      op("&& ||", "bool", "bool"),
      op("== != < <= > >=", "number", "number"),
      op("== != < <= > >=", "text", "text"),
      op("== !=", "numbers", "numbers"),
      op("== !=", "texts", "texts"),
      op("!", "bool"),
      op("?", "bool", "bool", "bool"),
      op("in", "number", "numbers"),
      op("in", "text", "texts"),
      op("startsWith endsWith contains", "text", "text"),
      macro("all exists exists_one", "numbers", "n", "bool"),
      macro("all exists exists_one", "texts", "s", "bool"),
    ),
    number: any(
      leaf(["n", "m"], integers),
      op("+ - *", "number", "number"),
      op("negate", "number"),
      op("size", "text"),
      op("size", "numbers"),
      op("indexOf lastIndexOf", "text", "text"),
      op("?", "bool", "number", "number"),
    ),
    text: any(
      leaf(["s", "t"], texts),
      op("+", "text", "text"),
      op("trim lowerAscii upperAscii", "text"),
      op("string", "number"),
      op("join", "texts", "text"),
    ),
    numbers: any(
      pick(["name", "ns"]),
      op("list", "number", "number"),
      op("+", "numbers", "numbers"),
      macro("filter", "numbers", "n", "bool"),
      macro("map", "texts", "s", "number"),
    ),
    texts: any(
      pick(["name", "ss"]),
      op("list", "text"),
      op("split", "text", "text"),
      macro("filter", "texts", "s", "bool"),
      macro("map", "numbers", "n", "text"),
    ),
  };
});

const short = (element) => fc.array(element, { maxLength: 3 });
const calls = fc.record({
  n: integers,
  m: integers,
  s: texts,
  t: texts,
  b: fc.boolean(),
  ns: short(integers),
  ss: short(texts),
});

const cel = new Environment();
const types = {
  n: "int",
  m: "int",
  s: "string",
  t: "string",
  b: "bool",
  ns: "list<int>",
  ss: "list<string>",
};
for (const [name, type] of Object.entries(types)) cel.registerVariable(name, type);

test("compiled rules agree with cel-js", { timeout }, async () => {
  const differences = [];
  const outcomes = { allow: 0, hold: 0 };
  for await (const batch of batches(fc.record({ policy: bool }), calls, 4)) {
    const guard = await compiled(withSchema(batch.rules));
    for (const [i, { policy }] of batch.rules.entries()) {
      const run = cel.parse(print(policy));
      for (const args of batch.calls) {
        const passes = run({
          ...args,
          n: BigInt(args.n),
          m: BigInt(args.m),
          ns: args.ns.map(BigInt),
        });
        const { outcome } = await guard(i, { args, ctx: {} });
        outcomes[outcome]++;
        if (outcome !== (passes ? "allow" : "hold"))
          differences.push({ rule: print(policy), args, outcome });
      }
    }
  }
  expect(shortest(differences)).toEqual([]);
  expect(outcomes.allow / outcomes.hold).toBeGreaterThan(0.5);
  expect(outcomes.allow / outcomes.hold).toBeLessThan(2);
});
