// The shape of a rule file. The build turns it into a validator with Ajv, and ships it for editors.
import { mapOf, notFound, record, ref, select, text, type Schema } from "./schema-parts.js";
import { sourceSchema } from "./sources-schema.js";

export const TYPE_NAMES = ["string", "number", "integer", "boolean", "list", "object"] as const;
export const ORDER_OPS = ["eq", "ne", "lt", "lte", "gt", "gte"] as const;
export const COLUMN_OPS = [...ORDER_OPS, "in", "not_in", "contains", "set", "empty"] as const;

function expression(description: string): Schema {
  return { type: ["string", "boolean"], description };
}

/** Applies `then` to a map only. Unlike `anyOf`, it gives one error rather than one a branch. */
function orMap(others: string[], then: Schema): Schema {
  return { type: [...others, "object"], if: { type: "object" }, then };
}

const onFail = { enum: ["hold", "block"], description: "The outcome when the rule is false." };
const message = text("What the model is told when this rule decides. Keep thresholds out of it.");

const lookup = {
  source: text("The name of the Source to ask."),
  query: text("One SELECT, with placeholders such as %(value)s."),
  path: text("The path of an HTTP GET, with placeholders such as {value}."),
  select,
  not_found: notFound,
  exact: {
    type: "boolean",
    description: "False lets the database match keys as loosely as it does.",
  },
  retries: {
    type: "integer",
    minimum: 0,
    maximum: 5,
    description: "Further attempts after a Source fails.",
  },
};

const check = {
  ...lookup,
  when: expression("The check applies only if this is true."),
  expect: { enum: ["row", "absent"], description: "Whether there must be a row, or none." },
  match: {
    type: "array",
    minItems: 1,
    items: ref("match"),
    description: "What the rows must satisfy.",
  },
  on_fail: onFail,
  message,
};

const policy = ref("policies", "Conditions that hold the call for review when they are false.");

export const rulesSchema = {
  $schema: "http://json-schema.org/draft-07/schema#",
  title: "ActionRail rule file",
  ...record(
    {
      definitions: text(
        "A JSON file or a module with the tools and their schemas, relative to this file.",
      ),
      context: mapOf(
        { enum: TYPE_NAMES },
        "The trusted values that the application supplies, with their types.",
      ),
      unruled: {
        enum: ["allow", "hold", "block"],
        description: "The outcome for tools without a rule.",
      },
      sources: mapOf(sourceSchema, "Where the live data is, by the names that checks use."),
      checks: mapOf(record(check, { required: ["source"] }), "Named checks, for `use`."),
      tools: mapOf(ref("tool"), "The rules of each tool, by its name."),
    },
    { required: ["tools"], patternProperties: { "^x-": {} } },
  ),
  definitions: {
    tool: record({
      kind: { enum: ["consequential", "read"], description: "Whether the tool has an effect." },
      let: mapOf(
        orMap(["string", "number", "boolean"], record(lookup, { required: ["source"] })),
        "Names for expressions, and for the rows of lookups.",
      ),
      policy,
      args: mapOf(ref("argument"), "The rules of each argument, by its name or path."),
      limits: {
        type: "array",
        minItems: 1,
        items: ref("limit"),
        description: "Caps on what calls add up to over time.",
      },
      lock: {
        type: "array",
        items: text("An argument, or a context value such as ctx.customer_id."),
        description:
          "The values on which calls take turns, in place of those that the lookups bind.",
      },
      write: record(
        {
          preview: text("The effect in words, with arguments in braces."),
          report_args: {
            type: "array",
            items: text("An argument or a path into one."),
            description: "The arguments whose values may appear in reports.",
          },
        },
        { description: "How a call is shown to reviewers and in reports." },
      ),
    }),
    argument: record({
      type: { enum: TYPE_NAMES, description: "The argument's type, where no schema gives it." },
      optional: {
        type: "boolean",
        description: "Skips the rules when the argument is absent, null or an empty list.",
      },
      policy,
      ground: record(
        {
          checks: {
            type: "array",
            items: record({
              use: text("The name of a check under the top-level `checks`."),
              ...check,
            }),
            description: "Lookups that must all confirm the value.",
          },
        },
        { required: ["checks"], description: "Confirms the value against live data." },
      ),
    }),
    policy: orMap(
      ["string", "boolean"],
      record(
        { expr: expression("The condition."), on_fail: onFail, message },
        { required: ["expr"] },
      ),
    ),
    policies: {
      if: { type: "array" },
      then: { type: "array", minItems: 1, items: ref("policy") },
      else: ref("policy"),
    },
    limit: record(
      {
        sum: text("The amount that each call adds."),
        count: { enum: [true, "calls", 1], description: "In place of `sum`: each call adds 1." },
        per: {
          type: ["string", "array"],
          items: { type: "string" },
          description: "The values that each have a total of their own.",
        },
        window: text("The sliding length of time, such as 24h."),
        max: { type: "number", minimum: 0, description: "The most that the window may hold." },
        on_fail: onFail,
        message,
      },
      { required: ["window", "max"] },
    ),
    match: record({
      column: text("A column, or a dotted path into JSON."),
      op: { enum: COLUMN_OPS, description: "How the column is compared. The default is eq." },
      value: { description: "A value to compare with." },
      ctx: text("A context key to compare with."),
      arg: text("An argument to compare with."),
      now: {
        type: ["string", "number"],
        description: "A time to compare with, as an offset from now: -30d.",
      },
      rows: { enum: ORDER_OPS, description: "Compares the number of rows with `value`." },
      expr: expression("A condition over `row` or `rows`."),
    }),
  },
};

/** The keys of a tool, an argument and a check. */
export const RULE_KEYS = [rulesSchema.definitions.tool, rulesSchema.definitions.argument]
  .flatMap((schema) => Object.keys(schema["properties"] as Schema))
  .concat(Object.keys(check));
