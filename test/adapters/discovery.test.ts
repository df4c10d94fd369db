// A rule on a misspelt optional argument never applies, so it has to be found at the start.
import { createTool } from "@mastra/core/tools";
import { McpServer as McpServer1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { McpServer } from "@modelcontextprotocol/server";
import { tool as openaiTool } from "@openai/agents";
import * as ai from "actionrail/ai";
import * as claude from "actionrail/claude-agent";
import * as langchain from "actionrail/langchain";
import * as mastra from "actionrail/mastra";
import * as mcp from "actionrail/mcp-server";
import * as openai from "actionrail/openai-agents";
import { tool as langchainTool } from "langchain";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod/v3";
import { argumentNames } from "../../runtime/adapters/argument-names.js";
import { railOf } from "../support/rules.js";

const rules = { tools: { rm: { args: { force: { optional: true, policy: false } } } } };
const [name, description, execute] = ["rm", "Removes", () => "done"];

const objectOf = (z, key, more) => z.object({ [key]: z.boolean(), ...more });
const variants = (z, key) => [
  z.object({ kind: z.literal("a") }),
  objectOf(z, key, { kind: z.literal("b") }),
];
const schemas = {
  id: (key) => objectOf(z, key).meta({ id: key }),
  date: (key) => objectOf(z, key, { on: z.date() }),
  union: (key) => z.discriminatedUnion("kind", variants(z, key)),
  intersection: (key) => z.object({ on: z.date() }).and(objectOf(z, key)),
  mini: (key) => objectOf(mini, key),
  zod3: (key) => objectOf(z3, key),
  "zod3 refined": (key) => objectOf(z3, key).refine(() => true),
  "zod3 union": (key) => z3.discriminatedUnion("kind", variants(z3, key)),
  shape: (key) => ({ [key]: z3.boolean(), properties: z3.string() }),
};

const serving = (Server) => (rail, inputSchema) => {
  const server = new Server({ name, version: "1" });
  server.registerTool(name, { inputSchema }, execute);
  return mcp.guard(rail, server);
};
const all = Object.keys(schemas);
const but = (...refusedByFramework) => all.filter((kind) => !refusedByFramework.includes(kind));

describe.each([
  [
    "ai",
    but("date", "intersection", "shape"),
    (rail, inputSchema) => ai.guard(rail, { rm: { inputSchema, execute } }),
  ],
  [
    "langchain",
    but("shape"),
    (rail, schema) =>
      langchain.guard(rail, [langchainTool(execute, { name, description, schema })]),
  ],
  [
    "mastra",
    but("shape"),
    (rail, inputSchema) =>
      mastra.guard(rail, { rm: createTool({ id: name, description, inputSchema, execute }) }),
  ],
  [
    "openai-agents",
    ["id", "zod3"],
    (rail, parameters) =>
      openai.guard(rail, [openaiTool({ name, description, parameters, execute })]),
  ],
  ["mcp-server 1", all, serving(McpServer1)],
  ["mcp-server 2", but("shape"), serving(McpServer)],
  [
    "claude-agent",
    all,
    (rail, inputSchema) => claude.guard(rail, [], { outside: [{ name, inputSchema }] }),
  ],
])("%s", (_, kinds, guard) => {
  test.each(kinds)("sees the arguments of: %s", async (kind) => {
    const start = async (key) => guard(await railOf(rules), schemas[kind](key));
    await start("force");
    await expect(start("forced")).rejects.toThrow("the argument `force`");
  });
});

const [a, b] = [{ properties: { a: {} } }, { properties: { b: {} } }];

test.each([
  [{ ...a, allOf: [b, a] }, ["a", "b"]],
  [{ ...a, if: a, then: b, else: { required: ["a"] } }, ["a", "b"]],
  [{ ...a, dependentSchemas: { a: b } }, ["a", "b"]],
  [{ ...a, dependencies: { a: b, b: ["a"] } }, ["a", "b"]],
  [{ ...a, oneOf: [{ $ref: "#" }, { $ref: "#/$defs/b" }], $defs: { b } }, ["a", "b"]],
  [{ ...a, $ref: "#/$defs/missing" }, undefined],
  [{ ...a, $ref: "other.json#/$defs/b", $defs: { b } }, undefined],
  [{ ...a, $ref: "#anchor" }, undefined],
  [{ anyOf: [a, { type: "object" }] }, undefined],
  [{ allOf: [a, { ...b, patternProperties: { "^x": {} } }] }, undefined],
  [{}, undefined],
])("the arguments of %j are %j", (schema, names) => {
  expect(argumentNames(schema)).toEqual(names);
});

test("a validator that may give other names than it lists gives none", () => {
  for (const schema of [
    z3.object({ forced: z3.boolean() }).transform(({ forced }) => ({ force: forced })),
    z3.object({}).and(z3.record(z3.boolean())),
    z.object({ on: z.date() }).or(z.record(z.string(), z.boolean())),
  ])
    expect(argumentNames(schema)).toBeUndefined();
});
