import { expect, test } from "vitest";
import { hasLookalike } from "../../cli/proxy/lookalikes.js";

const flags = { properties: { force: {}, dry_run: {} } };
const within = (schema) => ({ properties: { a: schema }, $defs: { flags } });
const [itself, inField, inList] = [(v) => v, (v) => ({ a: v }), (v) => ({ a: [{}, v] })];

test.each([
  [flags, itself],
  [{ $ref: "#/$defs/a~1b%20c", $defs: { "a/b c": flags } }, itself],
  [{ allOf: [{ $ref: "#" }, { if: {}, then: flags }] }, itself],
  [{ dependentSchemas: { x: flags } }, itself],
  [within(flags), inField],
  [within({ anyOf: [{ type: "null" }, { $ref: "#/$defs/flags" }] }), inField],
  [{ additionalProperties: flags }, inField],
  [{ patternProperties: { "^a": flags } }, inField],
  [within({ items: { oneOf: [flags] } }), inList],
  [within({ prefixItems: [{}, flags] }), inList],
  [{ properties: { ...flags.properties, a: { $ref: "#" } } }, (v) => inField(inField(v))],
])("under %j", (schema, place) => {
  for (const key of ["force", "dry_run", "other"])
    expect(hasLookalike(place({ [key]: true }), schema)).toBe(false);
  for (const key of ["Force", "dryRun", "DRY-RUN", "_force"])
    expect(hasLookalike(place({ [key]: true }), schema)).toBe(true);
});

test("a name counts only in its own place", () => {
  const schema = { properties: { name: {}, headers: { type: "object" } } };
  expect(hasLookalike({ headers: { Name: 1, a_b: 1, ab: 1 } }, schema)).toBe(false);
  expect(hasLookalike({ headers: [{ sku: 1, ſKU: 1 }] }, schema)).toBe(true);
  expect(hasLookalike({ a: 1, A: 1 }, { properties: { a: {}, A: {} } })).toBe(false);
});

test("a call may nest deeper than the stack", () => {
  let value = { Force: true };
  for (let i = 0; i < 50_000; i++) value = { a: value };
  expect(hasLookalike(value, { properties: { force: {}, a: { $ref: "#" } } })).toBe(true);
});

test("a recursive schema is not read again at each level of a call", () => {
  let [value, reads] = [{}, 0];
  for (let i = 0; i < 1_000; i++) value = { a: [value] };
  const schema = {
    get properties() {
      return (reads++, { a: list });
    },
  };
  const list = { items: { $ref: "#" } };
  expect(hasLookalike(value, schema)).toBe(false);
  expect(reads).toBeLessThan(10);
});
