import { describe, expect, test } from "vitest";
import { z } from "zod";
import { codesOf, diagnosticsOf, moduleOf, railOf, verdict } from "../support/rules.js";
import { typeErrors } from "../support/type-check.js";

const INVALID = "block: invalid_argument";
const [string, number] = [{ type: "string" }, { type: "number" }];
const ref = (name) => ({ $ref: `#/$defs/${name}` });
const object = (properties, more) => ({ type: "object", properties, ...more });

const filesOf = (inputSchema) => ({ "tools.json": [{ name: "t", inputSchema }] });
const rulesOf = (tool) => ({ definitions: "tools.json", tools: { t: tool } });

function problems(schema, policy) {
  return diagnosticsOf(rulesOf({ policy }), filesOf(schema)).map(({ message }) => message);
}

async function guard(schema, tool) {
  const rail = await railOf(rulesOf(tool), { files: filesOf(schema) });
  return async (args) => verdict(await rail.decide("t", args, {}));
}

/** Which of these arguments tsc lets the typed guard take. */
async function accepted(schema, calls) {
  const errors = typeErrors({
    "rules.ts": await moduleOf(rulesOf({}), filesOf(schema)),
    "app.ts": [
      ...calls.map((args) => `guardT(${JSON.stringify(args)});`),
      'import { guardT } from "./rules.js";',
    ].join("\n"),
  });
  expect(errors.filter((error) => !error.startsWith("app.ts"))).toEqual([]);
  return calls.filter((_, i) => !errors.some((error) => error.startsWith(`app.ts:${i + 1}:`)));
}

const Currency = z.enum(["USD", "EUR"]).meta({ id: "Currency" });
const Folder = z.object({
  access: z.enum(["open", "secret"]),
  get children() {
    return z.array(Folder);
  },
});
const Order = z.object({
  currency: Currency,
  version: z.literal(2),
  note: z.string().nullable().optional(),
  items: z.array(z.object({ sku: z.string(), count: z.int() })),
  payment: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("card"), last4: z.string() }),
    z.object({ kind: z.literal("credit"), amount: z.number() }),
  ]),
  fees: z.record(z.string(), z.number()),
  place: z.tuple([z.string(), z.number()]),
  id: z.union([z.string(), z.int()]),
  owner: z.intersection(z.object({ name: z.string() }), z.object({ age: z.int() })),
  folder: Folder,
});

const titled = (title, properties, required = Object.keys(properties)) =>
  object(properties, { title, required });

/** The same order, in the manner of Pydantic's `model_json_schema`. */
const pydanticOrder = {
  $defs: {
    Currency: { enum: ["USD", "EUR"], title: "Currency", type: "string" },
    Item: titled("Item", { sku: string, count: { type: "integer" } }),
    Card: titled("Card", { kind: { const: "card", type: "string" }, last4: string }),
    Credit: titled("Credit", { kind: { const: "credit", type: "string" }, amount: number }),
    Owner: titled("Owner", { name: string, age: { type: "integer" } }),
    Folder: titled("Folder", {
      access: { enum: ["open", "secret"], type: "string" },
      children: { items: ref("Folder"), type: "array" },
    }),
  },
  ...titled(
    "Order",
    {
      currency: ref("Currency"),
      version: { const: 2, type: "integer" },
      note: { anyOf: [string, { type: "null" }], default: null },
      items: { items: ref("Item"), type: "array" },
      payment: { discriminator: { propertyName: "kind" }, oneOf: [ref("Card"), ref("Credit")] },
      fees: { additionalProperties: number, type: "object" },
      place: { maxItems: 2, minItems: 2, prefixItems: [string, number], type: "array" },
      id: { anyOf: [string, { type: "integer" }] },
      owner: { allOf: [ref("Owner")], description: "Who pays" },
      folder: ref("Folder"),
    },
    ["currency", "version", "items", "payment", "fees", "place", "id", "owner", "folder"],
  ),
};

const inFolder = (access) => ({ access: "open", children: [{ access, children: [] }] });
const order = {
  currency: "USD",
  version: 2,
  items: [{ sku: "a", count: 1 }],
  payment: { kind: "credit", amount: 5 },
  fees: { post: 1 },
  place: ["aisle", 3],
  id: 7,
  owner: { name: "Ana", age: 30 },
  folder: inFolder("open"),
};

describe.each([
  ["zod", z.toJSONSchema(Order)],
  ["zod for draft 7", z.toJSONSchema(Order, { target: "draft-7", io: "input", reused: "ref" })],
  ["Pydantic", pydanticOrder],
])("a schema from %s", (_, schema) => {
  test.each([
    ['curency == "USD"', "Did you mean `currency`?"],
    ['currency == "usd"', "Did you mean `USD`?"],
    ["version == 3", "`3` is not one of the schema's options."],
    ["note > 5", "read it as a number with `double(note)`"],
    ["items.all(item, item.cuont > 0)", "Did you mean `count`?"],
    ['payment.kind == "cash"', "`cash` is not one of the schema's options."],
    ["payment.last4 == 1234", "Expected a number, but this is text."],
    ['fees.post.startsWith("1")', "Write `string(fees.post)`."],
    ["owner.agee > 17", "Did you mean `age`?"],
    ['folder.children[0].acess == "open"', "Did you mean `access`?"],
  ])("refuses %s", (policy, words) => {
    expect(problems(schema, policy)).toEqual([expect.stringContaining(words)]);
  });

  test("has each value checked as a rule reads it", async () => {
    const policy = [
      'currency != "EUR" && version > 1 && (note == null || size(note) < 5)',
      "items.all(item, item.count < 5) && fees.all(name, fee, fee < 5) && place[1] < 5",
      'payment.kind == "card" || payment.amount < 10',
      'string(id) != "0" && owner.age > 17',
      'folder.children.all(child, child.access != "secret")',
    ];
    const decide = await guard(schema, { policy });
    const cases = [
      [{}, "allow"],
      [{ note: null, id: "a", payment: { kind: "card", last4: "1234" } }, "allow"],
      [{ currency: "EUR" }, "hold: policy_failed"],
      [{ folder: inFolder("secret") }, "hold: policy_failed"],
      [{ currency: "eur" }, INVALID],
      [{ version: 3 }, INVALID],
      [{ note: [] }, INVALID],
      [{ items: [{ count: 1.5 }] }, INVALID],
      [{ fees: { post: "1" } }, INVALID],
      [{ place: ["aisle", "3"] }, INVALID],
      [{ payment: { kind: "cash", amount: 1 } }, INVALID],
      [{ payment: { kind: "credit" } }, INVALID],
      [{ owner: { age: 17.5 } }, INVALID],
      [{ folder: inFolder("SECRET") }, INVALID],
    ];
    for (const [change, expected] of cases) {
      expect(await decide({ ...order, ...change }), JSON.stringify(change)).toBe(expected);
    }
  });

  test("gives the guard its signature", async () => {
    const changed = (...changes) => changes.map((change) => ({ ...order, ...change }));
    const right = changed({}, { note: null }, { id: "a", payment: { kind: "card", last4: "1" } });
    const wrong = changed(
      { currency: "GBP" },
      { currency: undefined },
      { version: 1 },
      { note: 5 },
      { items: [{ sku: "a" }] },
      { payment: { kind: "cash" } },
      { fees: { post: "1" } },
      { owner: { name: "Ana" } },
      { folder: inFolder("closed") },
    );
    expect(await accepted(schema, [...right, ...wrong])).toEqual(right);
  });
});

describe("tool lists", () => {
  const schema = object({ amount: number });
  const mcp = { tools: [{ name: "t", inputSchema: schema }] };

  test.each([
    ["MCP", mcp],
    ["MCP, in its envelope", { jsonrpc: "2.0", id: 1, result: mcp }],
    ["OpenAI chat", [{ type: "function", function: { name: "t", parameters: schema } }]],
    [
      "OpenAI responses",
      [{ type: "web_search" }, { type: "function", name: "t", parameters: schema }],
    ],
    [
      "Anthropic",
      [
        { type: "bash_20250124", name: "bash" },
        { name: "t", input_schema: schema },
      ],
    ],
  ])("%s", (_, list) => {
    const codes = (policy) => codesOf(rulesOf({ policy }), { "tools.json": list });
    expect(codes("amount > 0")).toEqual([]);
    expect(codes('amount.startsWith("1")')).toEqual(["type_mismatch"]);
  });

  test.each([
    ["{", "it is not JSON"],
    ["null", "expected a list of tools"],
    [[{ type: "function" }], "tool 1 has no name"],
    [[{ name: "t" }, { name: "t" }], "two tools are named `t`"],
  ])("%j is refused", (list, words) => {
    expect(diagnosticsOf(rulesOf({}), { "tools.json": list })).toMatchObject([
      { code: "invalid_definitions", message: expect.stringContaining(words) },
    ]);
  });
});

describe("schemas that combine", () => {
  test("a branch that is silent on a field leaves it free", async () => {
    const anyOf = [{ properties: { mode: { const: "all" } } }, { properties: { id: string } }];
    const decide = await guard(object({ mode: string }, { anyOf }), { policy: 'mode != "all"' });
    expect(await decide({ mode: "one", id: "a" })).toBe("allow");
    expect(await decide({ mode: "all" })).toBe("hold: policy_failed");
  });

  test("an optional enum, as Pydantic writes it, is enforced", async () => {
    const currency = { anyOf: [ref("Currency"), { type: "null" }], default: null };
    const schema = object({ currency }, { $defs: pydanticOrder.$defs });
    const args = { currency: { optional: true, policy: 'currency != "EUR"' } };
    const decide = await guard(schema, { args });
    expect(await decide({ currency: null })).toBe("allow");
    expect(await decide({ currency: "eur" })).toBe(INVALID);
  });

  test("allOf keeps the narrower options", () => {
    const schema = object({ kind: { allOf: [{ enum: ["a", "b"] }, { const: "a" }] } });
    expect(problems(schema, 'kind == "b"')).toEqual([expect.stringContaining("`b` is not one")]);
  });

  test("null is accepted where every part accepts it", async () => {
    const orNull = { type: ["object", "null"] };
    const schema = object({
      a: { ...orNull, allOf: [orNull] },
      b: { ...orNull, allOf: [object({})] },
    });
    expect(await accepted(schema, [{ a: null }, { b: null }])).toEqual([{ a: null }]);
  });

  test("a reference that leads nowhere leaves the type to the rules", async () => {
    const properties = {
      a: ref("Lost"),
      b: { $ref: "other.json#/B" },
      c: ref("Loop"),
      d: ref("__proto__"),
    };
    const schema = object(properties, { $defs: { Loop: ref("Loop") } });
    const decide = await guard(schema, { policy: "a + b + c + d < 5" });
    expect(await decide({ a: 1, b: 1, c: 1, d: 1 })).toBe("allow");
    expect(await decide({ a: 1, b: 1, c: "1", d: 1 })).toBe(INVALID);
  });
});

describe("huge schemas", () => {
  const each = (count, entry) =>
    Object.fromEntries(Array.from({ length: count }, (_, i) => entry(i)));

  test("references that multiply leave later arguments their types", async () => {
    const $defs = {
      ...each(30, (i) => [i, object(each(9, (field) => [`f${field}`, ref(i + 1)]))]),
      Money: object({ currency: ref("Currency") }),
      Currency: { enum: ["USD", "EUR"] },
    };
    const schema = object({ filter: ref(0), price: ref("Money") }, { $defs });
    const decide = await guard(schema, { policy: 'price.currency != "EUR"' });
    expect(await decide({ price: { currency: "USD" } })).toBe("allow");
    expect(await decide({ price: { currency: "eur" } })).toBe(INVALID);
  });

  test("a type that is named twice is read once", () => {
    let schema = string;
    for (let i = 0; i < 40; i++) schema = { type: ["object", "object"], properties: { a: schema } };
    expect(problems(schema, "a.b == 1")).toEqual([expect.stringContaining("no field `b`")]);
  });

  test("any depth of nesting is read", () => {
    const schema = `${'{"properties":{"a":'.repeat(50_000)}{}${"}}".repeat(50_000)}`;
    const files = { "tools.json": `[{"name":"t","inputSchema":${schema}}]` };
    expect(codesOf(rulesOf({ policy: "a.b == 1" }), files)).toEqual(["unknown_field"]);
  });

  test("a long enum is enforced, but not spelled out in the signature", async () => {
    const schema = object({ city: { enum: Object.keys(each(501, (i) => [`c${i}`, i])) } });
    expect(await moduleOf(rulesOf({}), filesOf(schema))).toContain("city?: string;");
    const decide = await guard(schema, { policy: 'city != "c0"' });
    expect([await decide({ city: "c500" }), await decide({ city: "C0" })]).toEqual([
      "allow",
      INVALID,
    ]);
  });
});

describe("argument names that look like paths", () => {
  const schema = object({
    user: object({ id: string }),
    "user.token": string,
    tags: string,
    "tags[]": string,
  });

  test("report_args does not reveal `user.token` along with `user`", () => {
    const codes = (preview, report_args) =>
      codesOf(rulesOf({ write: { preview, report_args } }), filesOf(schema));
    expect(codes("{user.token}", ["user"])).toEqual(["invalid_preview"]);
    expect(codes("{user.token}", ["user", "user.token"])).toEqual([]);
    expect(codes("{user.id}", ["user"])).toEqual([]);
  });

  test("an optional `tags[]` does not make `tags` optional", async () => {
    const args = { "tags[]": { optional: true }, tags: { policy: 'value != "all"' } };
    const decide = await guard(schema, { args });
    expect([await decide({ tags: "a" }), await decide({})]).toEqual(["allow", INVALID]);
  });
});
