// A tool whose arguments are given as validators is checked as strictly as one with JSON Schema.
import { expect, test } from "vitest";
import { z } from "zod";
import { jsonSchemaOf, jsonSchemaOfShape } from "../../runtime/definition.js";
import { railOf } from "../support/rules.js";

const unit = z.enum(["EUR", "USD"]).meta({ id: "Unit" });
const fee = z.object({ unit, tag: z.enum(["#1"]) });
const shape = { "a~/b": fee, count: z.int(), note: z.string().optional() };

test.each([
  ["one validator", () => jsonSchemaOf(z.object(shape))],
  ["a validator for each", () => jsonSchemaOfShape(shape)],
])("arguments described by %s keep their types and options", async (_, schemaOf) => {
  const inputSchema = schemaOf();
  const policy = 'args["a~/b"].unit != "EUR" && args["a~/b"].tag == "#1" && count > 0';
  const rail = await railOf(
    { definitions: "tools.json", tools: { t: { policy } } },
    { files: { "tools.json": [{ name: "t", inputSchema }] } },
  );
  const outcome = (unit, count) => rail.decide("t", { "a~/b": { unit, tag: "#1" }, count }).outcome;
  expect([outcome("USD", 1), outcome("eur", 1), outcome("USD", 0.5)]).toEqual([
    "allow",
    "block",
    "block",
  ]);
  expect(inputSchema.required).toEqual(["a~/b", "count"]);
});

test("JSON Schema is taken as it is, and a validator that cannot give one gives nothing", () => {
  expect(jsonSchemaOf({ type: "integer" })).toEqual({ type: "integer" });
  expect(jsonSchemaOfShape({ on: z.date() })).toBeUndefined();
});
