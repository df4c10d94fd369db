// What the compiler calls always true must never be false in the compiled code, and the reverse.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { check, railOf } from "../support/rules.js";
import { batches, timeout } from "./random.js";

// Few values and few constants, so that the parts of a condition often speak of the same thing.
const from = (...choices) => fc.constantFrom(...choices);
const joined = (...parts) => fc.tuple(...parts).map((texts) => `(${texts.join(" ")})`);
const SAME_TIME = ["2026-01-01T00:00:00Z", "2026-01-01T01:00:00+01:00"];
const operators = from("<", "<=", ">", ">=", "==", "!=");
const equalities = from("==", "!=");
const numerals = from("0", "1", "1.5", "2", "-1", "cap");
const texts = from(...["a", "1", ...SAME_TIME].map((text) => `"${text}"`));
const among = (value, choices) =>
  joined(
    value,
    from("in", "not in"),
    fc.array(choices, { maxLength: 2 }).map((items) => `[${items.join(", ")}]`),
  );
const comparing = (value, choices, relations) =>
  fc.oneof(
    joined(value, relations, choices),
    joined(choices, relations, value),
    among(value, choices),
  );

const families = [
  ...["n", "i", "size(ns)", "abs(n)", "n + 1", "ns.count(e, e > 0)"].map((value) =>
    comparing(from(value), numerals, operators),
  ),
  joined(from("n", "i", "1"), operators, from("n", "i", "cap")),
  comparing(from("s"), texts, operators),
  comparing(from("found[0].v"), texts, equalities),
  fc.oneof(
    comparing(from("found[0].v"), from("1", "0"), operators),
    joined(from("found[0].v"), equalities, from('"1"', "true", "false", "null", "found[0].v")),
  ),
  from("b", "b == true", "b != false", "b == false", "has(args.b)", "true", "false"),
  fc.oneof(
    joined(from("size(ns)"), operators, from("0", "1")),
    fc
      .tuple(from("all", "exists", "exists_one"), from("e > 0", "e < 1", "e == e", "e != e"))
      .map(([macro, body]) => `ns.${macro}(e, ${body})`),
  ),
];

const conditions = from(...families).chain((family) => {
  const atom = fc.oneof(
    { arbitrary: family, weight: 5 },
    { arbitrary: fc.oneof(...families), weight: 1 },
  );
  const over = (part) =>
    fc.oneof(
      joined(part, from("&&", "||"), part),
      joined(from("not"), joined(part, from("&&", "||"), atom)),
      joined(atom, from("?"), part, from(":"), atom),
    );
  return fc.oneof(atom, over(atom), over(atom), over(over(atom)));
});

const numbers = from(-2, -1, -0.5, 0, 0.5, 1, 1.25, 1.5, 1.75, 2, 3);
const calls = fc.record({
  n: numbers,
  i: from(-2, -1, 0, 1, 1.5, 2, 3),
  s: from("", "a", "b", "1", ...SAME_TIME),
  b: from(true, false, null),
  ns: fc.array(numbers, { maxLength: 3 }),
  v: from(0, 1, 2, "1", "a", true, false, null, ...SAME_TIME),
});

const toolOf = (policy) => ({
  let: { cap: "1 + 1", found: { source: "db", query: "SELECT v FROM t" } },
  args: Object.fromEntries(
    Object.entries({ n: "number", i: "integer", s: "string", b: "boolean", ns: "list" }).map(
      ([name, type]) => [name, { type }],
    ),
  ),
  policy,
});

/** Each underlined part is a condition of its own, unless it needs a macro's variable. */
function claimsAbout(policies) {
  const tools = Object.fromEntries(policies.map((policy, i) => [`t${i}`, toolOf(policy)]));
  const { ir, diagnostics } = check({ tools });
  expect(ir).toBeDefined();
  return diagnostics
    .filter(({ code }) => code.startsWith("always_"))
    .map(({ code, file, at }) => [JSON.parse(`"${file.text.slice(at.start, at.end)}"`), code])
    .filter(([part]) => !/^e /.test(part));
}

test("no call contradicts a warning", { timeout }, async () => {
  const seen = { always_true: 0, always_false: 0 };
  const wrong = new Set();
  for (const salt of [4, 5, 6]) {
    for await (const batch of batches(conditions, calls, salt * 1_000_000)) {
      const claims = [...new Map(claimsAbout(batch.rules))];
      let rows;
      const tools = Object.fromEntries(claims.map(([part], i) => [`t${i}`, toolOf(part)]));
      const rail = await railOf({ tools }, { sources: { db: async () => rows } });
      for (const [i, [part, code]] of claims.entries()) {
        for (const { v, ...args } of batch.calls) {
          rows = [{ v }];
          const { outcome } = await rail.decide(`t${i}`, args, {});
          if (outcome === (code === "always_true" ? "hold" : "allow"))
            wrong.add(`${code}: ${part}`);
          else if (outcome !== "block") seen[code]++;
        }
      }
    }
  }
  expect([...wrong]).toEqual([]);
  expect(Math.min(seen.always_true, seen.always_false)).toBeGreaterThan(1_000);
});
