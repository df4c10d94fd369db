import { expect, test } from "vitest";
import { coverageOf } from "../../compiler/analyze/coverage/index.js";
import { readDefinitions } from "../../compiler/read/definitions.js";
import { check } from "../support/rules.js";

const text = { type: "string" };
const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const list = (items) => ({ type: "array", items });

function cover(rules, properties, more = {}) {
  const tools = [{ name: "t", inputSchema: object(properties) }];
  const file = { definitions: "tools.json", tools: rules ? { t: rules } : {}, ...more };
  const { ir, diagnostics } = check(file, { "tools.json": tools });
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  return coverageOf(ir, readDefinitions(tools));
}

const gaps = (...given) => cover(...given).gaps.map(({ argument }) => argument ?? "the tool");
const ground = (more) => ({ ground: { checks: [{ source: "db", query: "SELECT 1", ...more }] } });
const lookup = { source: "db", query: "SELECT x FROM t WHERE id = %(a)s" };

test.each([
  ["its own policy", { args: { a: { policy: 'value == "x"' } } }],
  ["the tool's policy", { policy: 'a == "x"' }],
  ["another argument's policy", { args: { b: { policy: 'a == "x"' } } }],
  ["a let", { let: { one: "a", two: 'one == "x"' }, policy: "two" }],
  ["a let's lookup", { let: { found: lookup }, policy: "size(found) == 1" }],
  ["a placeholder", { args: { b: ground(lookup) } }],
  ["a function Source", { args: { a: { ground: { checks: [{ source: "db" }] } } } }],
  ["a match operand", { args: { b: ground({ match: [{ column: "x", arg: "a" }] }) } }],
  ["a match expr", { args: { b: ground({ match: [{ expr: "row.x == a" }] }) } }],
  ["a when", { args: { b: ground({ when: 'a != "x"' }) } }],
  ["a when on its presence", { args: { b: ground({ when: "has(args.a)" }) } }],
  ["a limit's per", { limits: [{ sum: "1", per: "a", window: "1h", max: 5 }] }],
  ["a limit's sum", { limits: [{ sum: "double(a)", window: "1h", max: 5 }] }],
  ["forbidding it", { policy: 'not has(args.a) or ctx.role == "admin"' }],
  ["demanding null", { policy: "a == null" }],
  ["failing whenever it is given", { args: { a: { optional: true, policy: false } } }],
  ["a bound on its length", { policy: "size(a) < 9" }],
])("%s protects an argument, and not its neighbour", (_, rules) => {
  expect(gaps(rules, { a: text, b: text })).toEqual(["b"]);
});

test.each([
  ["a type", { args: { a: { type: "string" } } }],
  ["no checks", { args: { a: { ground: { checks: [] } } } }],
  ["a check that ignores it", { args: { a: ground() } }],
  ["a policy that ignores it", { args: { a: { optional: true, policy: "ctx.on" } } }],
  ["an unread let", { let: { found: lookup, same: 'a == "x"' } }],
  ["a preview", { write: { preview: "{a}", report_args: ["a"] } }],
  ["a lock", { lock: ["a"] }],
  ["demanding it", { args: { a: { policy: ["has(args.a)", "a != null"] } } }],
])("%s does not", (_, rules) => {
  expect(gaps({ policy: "ctx.on", ...rules }, { a: text })).toEqual(["a"]);
});

const nested = {
  to: list(text),
  legs: list(object({ date: text, seat: text })),
  meta: object({ tag: text }, { additionalProperties: true }),
};

test.each([
  ["ctx.on", ["to", "legs", "meta"]],
  ['size(to) < 5 and to[0] == "x"', ["to[]", "legs", "meta"]],
  ['to.all(one, one == "x") and meta.tag == "x"', ["legs", "meta.*"]],
  ['"x" in to and size(meta) < 5', ["legs", "meta.tag"]],
  ['legs.all(leg, leg.date == "x")', ["to", "legs[].seat", "meta"]],
  ['legs.filter(leg, leg.date == "x").all(leg, leg.seat == "y")', ["to", "meta"]],
  ['legs.find(leg, ctx.on).seat == "y"', ["to", "legs[].date", "meta"]],
  ["meta == ctx.meta", ["to", "legs"]],
])("%s leaves %j", (policy, left) => {
  expect(gaps({ policy }, nested)).toEqual(left);
});

test("`policy: true` accepts an argument with all its parts, and is not called protection", () => {
  const args = { to: { policy: true }, legs: { policy: true }, meta: { policy: true } };
  const found = cover({ args: { ...args, "legs[].date": { policy: 'value != ""' } } }, nested);
  expect(found.gaps).toEqual([]);
  expect(found.tools[0].arguments).toEqual([
    { path: "to", status: "accepted", rules: ["t/to/policy"] },
    { path: "legs[].date", status: "protected", rules: ["t/legs[].date/policy"] },
    { path: "legs[].seat", status: "accepted", rules: ["t/legs/policy"] },
    { path: "meta", status: "accepted", rules: ["t/meta/policy"] },
  ]);
});

test.each([
  [undefined, "allow", "unprotected", 1],
  [{ args: { a: { ground: { checks: [] } } } }, "allow", "unprotected", 1],
  [undefined, "hold", "held", 0],
  [{ kind: "consequential" }, "block", "blocked", 0],
  [{ kind: "read" }, "allow", "read", 0],
  [{ policy: false }, "allow", "held", 0],
  [{ policy: [false, { expr: false, on_fail: "block" }] }, "allow", "blocked", 0],
  [{ policy: true }, "block", "partial", 1],
  [{ args: { a: { policy: true } } }, "block", "accepted", 0],
])("%j under unruled: %s is %s", (rules, unruled, status, count) => {
  const found = cover(rules, { a: text }, { unruled });
  expect([found.tools[0].status, found.gaps.length]).toEqual([status, count]);
});

test("lets that repeat each other are traced in time", () => {
  const chain = Array.from({ length: 50 }, (_, i) => [`n${i + 1}`, `n${i} + n${i}`]);
  const rules = { let: { n0: "size(a)", ...Object.fromEntries(chain) }, policy: "n50 < 9" };
  expect(gaps(rules, { a: text, b: text })).toEqual(["b"]);
});
