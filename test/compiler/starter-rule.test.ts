import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { starterRule } from "../../compiler/analyze/starter/starter-rule.js";
import { visible } from "../../runtime/visible.js";
import { diagnosticsOf, railOf } from "../support/rules.js";

const text = { type: "string" };
const uncommented = (rule) =>
  rule.replace(/^ {4}policy: false.*\n/m, "").replace(/^( {4})# ?/gm, "$1");
const errorsOf = (...given) =>
  diagnosticsOf(...given).filter(({ severity }) => severity === "error");

function fileFor(tool) {
  return {
    rules: `definitions: tools.json\ntools:\n${starterRule(tool)}`,
    files: { "tools.json": [{ name: tool.name, inputSchema: tool.schema }] },
  };
}

test.each([
  ["t", "amount", { type: "number" }, 5, -5],
  ["t", "unitPrice", text, "5.50", "500"],
  ["t", "path", text, "/srv/agent/a", "/srv/agent/../a"],
  ["move_file", "destination", text, "/srv/agent/a", "/etc"],
  ["t", "callbackUrl", text, "https://example.com/a", "https://example.com@bad.example/"],
  ["t", "now", { ...text, format: "uri" }, "https://example.com/a", "https://bad.example/"],
  ["send_mail", "to", { type: "array", items: text }, ["a@example.com"], ["a@bad.example"]],
  [
    "t",
    "user",
    { properties: { email: text } },
    { email: "a@example.com" },
    { email: "a@b.example" },
  ],
  ["t", "order_id", text, "mine", "theirs"],
  ["t", "mode", { enum: ["a: b", "c #d"] }, "c #d", "e"],
  ["t", "force", { type: "boolean" }, false, true],
  ["t", "command", text, "example", "example; rm"],
  ["t", "on", { ...text, format: "date" }, "2020-01-01", "2999-01-01"],
  ["t", "at", { ...text, format: "date-time" }, "2020-01-01T00:00:00Z", "2999-01-01T00:00:00Z"],
  ["t", "cost_center", text, "north", "x".repeat(1001)],
])(
  "%s's %s is held, and its suggestion tells good from bad",
  async (name, key, type, good, bad) => {
    const { rules, files } = fileFor({
      name,
      schema: { properties: { [key]: type }, required: [key] },
    });
    const db = async (request) => [
      { owner_id: JSON.stringify(request).includes("mine") ? "me" : "you" },
    ];
    const outcome = async (file, value) => {
      const rail = await railOf(file, { files, sources: { db } });
      return (await rail.decide(name, { [key]: value }, { user_id: "me" })).outcome;
    };
    expect(await outcome(rules, good)).toBe("hold");
    expect(await outcome(uncommented(rules), good)).toBe("allow");
    expect(await outcome(uncommented(rules), bad)).not.toBe("allow");
  },
);

test("argument names are enough", () => {
  const names = ["order_id", "amount", "path", "url", "email", "note", "value", "a b", "x["];
  const rules = uncommented(`tools:\n${starterRule({ name: "t", arguments: names })}`);
  expect(errorsOf(rules)).toEqual([]);
  expect(Object.keys(parse(rules).tools.t.args)).toEqual(names.slice(0, -1));
});

test("a server's claim to only read allows nothing", () => {
  const rule = starterRule({ name: "t", claimsReadOnly: true });
  expect(rule).toContain("`kind: read`");
  expect(parse(rule)).toEqual({ t: { policy: false } });
});

const hostile = fc.oneof(
  fc.string({ unit: "binary", maxLength: 6 }),
  fc.string({ maxLength: 6 }),
  fc.constantFrom(
    ...[
      "x:\n    kind: read\n  y",
      "a\r\nunruled: allow",
      "a\u2028b",
      "a\u0085b",
      "\u202eb",
      "\ud800",
    ],
    ...[
      "<<",
      "*a",
      "&a",
      "!a",
      "# a",
      "a #b",
      "007",
      "null",
      "True",
      "",
      " ",
      "__proto__",
      "\u{e0041}",
    ],
    ...[
      "a",
      "a.a",
      "a[]",
      "{a}",
      "%(a)s",
      "args",
      "ctx",
      "value",
      "in",
      "row",
      "index",
      "n".repeat(1100),
    ],
    ...["amount", "total_url", "id", "user_id", "path", "url", "email", "sql", "x'; --_id"],
  ),
);
const { schema } = fc.letrec((tie) => ({
  schema: fc
    .dictionary(hostile, tie("value"), { maxKeys: 4 })
    .chain((properties) =>
      fc
        .subarray(Object.keys(properties))
        .map((required) => ({ type: "object", properties, required })),
    ),
  value: fc.oneof(
    { maxDepth: 3 },
    fc.record({
      type: fc.constantFrom(
        "string",
        "number",
        "integer",
        "boolean",
        "object",
        "array",
        "null",
        ["string", "number"],
        ["string", "null"],
        undefined,
      ),
      format: fc.constantFrom(undefined, "uri", "email", "date-time"),
    }),
    fc.record({
      enum: fc.array(fc.oneof(hostile, fc.constantFrom(1, -2.5, 1e-7, null)), {
        minLength: 1,
        maxLength: 3,
      }),
    }),
    fc.record({ items: tie("value") }),
    tie("schema"),
  ),
}));

test("any name, description and schema stays text, and compiles with and without the comments", async () => {
  await fc.assert(
    fc.property(fc.record({ name: hostile, description: hostile, schema }), (tool) => {
      const { rules, files } = fileFor(tool);
      expect(Object.entries(parse(rules).tools)).toEqual([[tool.name, { policy: false }]]);
      expect(rules.split("\n").map(visible).join("\n")).toBe(rules);
      expect(errorsOf(rules, files)).toEqual([]);
      const opened = rules.includes("    # args:") ? uncommented(rules) : rules;
      expect(errorsOf(opened, files)).toEqual([]);
    }),
    { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RULES ?? 300) },
  );
});
