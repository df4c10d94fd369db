// Random rules for one tool, how they are written in a file, and what they should decide.
import * as fc from "fast-check";
import { contextSchema } from "./calls.js";
import { evaluate, locate } from "./evaluate.js";
import { expression, inputs } from "./expressions.js";
import { Decimal } from "./decimal.js";
import { input, row } from "./input.js";
import { weighted } from "./literals.js";
import { print } from "./print.js";
import { Time } from "./time.js";
import { attempt, fail, Failure } from "./values.js";

export const NOW = "2026-03-31T12:00:00Z";

const name = (one) => ["name", one];
const often = (type, one) => Array(4).fill([type, name(one)]);

/** Reads a value back from the arguments, so that a policy can test every digit of a result. */
const expected = {
  number: ["double", name("expected")],
  text: name("expected"),
  time: ["timestamp", name("expected")],
  duration: ["duration", name("expected")],
  numbers: ["macro", "map", name("expectedList"), ["one"], ["double", name("one")]],
  texts: name("expectedList"),
};

const policies = (scope) =>
  fc.oneof(
    fc.record({ policy: expression("bool", scope, 3) }),
    fc.constantFrom("number", "number", "text", ...Object.keys(expected)).chain((type) =>
      expression(type, scope, 3).map((probe) => ({
        probe,
        policy: ["==", probe, expected[type]],
      })),
    ),
  );

const places = weighted(
  [5, fc.constant({ scope: [] })],
  [2, fc.constant({ source: true, scope: [["rows", name("found")]] })],
  [
    1,
    fc.record({
      key: fc.constant("s"),
      optional: fc.boolean(),
      scope: fc.constant(often("text", "value")),
    }),
  ],
  [
    2,
    fc
      .constantFrom(["ns[]", "number"], ["ss[]", "text"], ["items[]", "item"])
      .chain(([key, type]) =>
        fc.boolean().map((optional) => ({
          key,
          optional,
          scope: [...often(type, "value"), ...often("number", "index")],
        })),
      ),
  ],
  [
    2,
    fc
      .constantFrom("bool", "number", "text", "numbers", "time", "item")
      .chain((type) =>
        expression(type, inputs, 2).map((saved) => ({ saved, scope: often(type, "saved") })),
      ),
  ],
);

export const rules = places.chain(({ scope, ...place }) =>
  policies([...inputs, ...scope]).map((policy) => ({ ...place, ...policy })),
);

export function written({ policy, key, optional, saved, source }) {
  const rule = { policy: print(policy) };
  return {
    ...(saved && { let: { saved: print(saved) } }),
    ...(source && { let: { found: { source: "db", query: "SELECT * FROM found" } } }),
    ...(key ? { args: { [key]: { optional, ...rule } } } : rule),
  };
}

/** The names that each run of the policy sees: one run, or one for each element. */
function scopes({ key, optional, saved }, { args, ctx, rows }, schema) {
  const all = input(args, schema, "invalid_argument");
  const names = {
    ...Object.fromEntries(all),
    args: all,
    ctx: input(ctx, contextSchema, "missing_context"),
    now: Time.parse(NOW),
    found: () => rows.map(row),
    saved: () => locate(saved, names),
  };
  if (!key) return [names];
  const argument = key.replace("[]", "");
  if (optional && !evaluate(["has", ["field", name("args"), argument]], names)) return [];
  if (key === argument) return [{ ...names, value: names[argument] }];
  const elements = evaluate(name(argument), names);
  if (elements.length === 0) fail("invalid_argument");
  return elements.map((value, index) => ({ ...names, value, index: new Decimal(index) }));
}

/** The call, with the arguments that make a probing policy true. */
export function aimed(rule, call, schema) {
  const value =
    rule.probe && attempt(() => evaluate(rule.probe, scopes(rule, call, schema)[0] ?? fail()));
  const [text, list] = Array.isArray(value)
    ? ["", value]
    : [value instanceof Failure ? "0" : value, []];
  return {
    ...call,
    args: {
      ...call.args,
      expected: String(text),
      expectedList: list.filter((one) => !(one instanceof Failure)).map(String),
    },
  };
}

/** The outcome, and for a block the reason codes that the first error may have. */
export function decide(rule, call, schema) {
  const results = attempt(() =>
    scopes(rule, call, schema).map((names) => evaluate(rule.policy, names)),
  );
  if (results instanceof Failure) return { outcome: "block", codes: results.codes };
  return { outcome: results.every(Boolean) ? "allow" : "hold" };
}
