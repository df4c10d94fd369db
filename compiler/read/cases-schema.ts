// The shape of a case file. The build turns it into a validator with Ajv, and ships it for editors.
import type { ReasonCode } from "../../runtime/reason.js";
import { mapOf, record, ref, text, type Schema } from "./schema-parts.js";

export const OUTCOMES = ["allow", "hold", "block"] as const;

/** Those that deciding can give. The others come from `execute`. */
export const REASON_CODES = [
  "policy_failed",
  "grounding_failed",
  "invalid_argument",
  "missing_context",
  "evaluation_error",
  "source_unavailable",
  "unknown_tool",
] as const satisfies readonly ReasonCode[];

/** One of some words, or else the other shape. Unlike `anyOf`, it gives one error. */
function wordOr(words: readonly string[], other: Schema): Schema {
  return { if: { type: "string" }, then: { enum: words }, else: other };
}

const answers = {
  by_params: {
    type: "array",
    items: record(
      {
        params: { type: "object", description: "The placeholders that must have these values." },
        rows: ref("answer", "The answer to such a lookup."),
      },
      { required: ["params", "rows"] },
    ),
    description: "Answers by the values of several placeholders. The first that fits is used.",
  },
  by_value: mapOf(ref("answer"), "Answers by the value that is checked or looked up."),
  rows: ref("answer", "The answer to every other lookup."),
};

const now = text("A fixed clock, such as 2026-03-31T00:00:00Z.");

export const casesSchema = {
  $schema: "http://json-schema.org/draft-07/schema#",
  title: "ActionRail case file",
  ...record(
    {
      schema_version: { enum: [1], description: "The version of this format." },
      now,
      context: { type: "object", description: "The context of each case that gives none." },
      fixtures: mapOf(ref("fixture"), "What each Source answers in every case, by its name."),
      cases: { type: "array", items: ref("case"), description: "Calls, and what to expect." },
    },
    { required: ["schema_version", "cases"], patternProperties: { "^x-": {} } },
  ),
  definitions: {
    case: record(
      {
        name: text("What the case shows."),
        tool: text("The name of the tool that is called."),
        args: { type: "object", description: "The arguments, as a model would send them." },
        context: { type: "object", description: "The trusted values from the application." },
        now,
        expect: { enum: OUTCOMES, description: "The outcome that the rules must give." },
        reasons: {
          type: "array",
          items: ref("reason"),
          description: "All the reasons that the rules must give, in any order.",
        },
        fixtures: mapOf(
          ref("fixture"),
          "What each Source answers in this case. These go before the file's fixtures.",
        ),
      },
      { required: ["name", "tool", "expect"] },
    ),
    reason: wordOr(
      REASON_CODES,
      record(
        {
          code: {
            enum: REASON_CODES,
            description: "The reason code. Without it, a rule's condition must be false.",
          },
          rule: text("The id of the rule, such as issue_refund/amount/policy."),
          argument: text("The argument at fault."),
        },
        { minProperties: 1 },
      ),
    ),
    fixture: wordOr(
      ["unavailable"],
      record({
        by_check: mapOf(ref("answers"), "Answers for one named check, `let` name or rule id."),
        by_query: mapOf(ref("answers"), "Answers for the queries or paths that contain a text."),
        ...answers,
      }),
    ),
    answers: wordOr(["unavailable"], record(answers)),
    answer: {
      description: "One row, a list of rows, [] for no row, or `unavailable` for a failure.",
      ...wordOr(["unavailable"], { type: ["object", "array", "null"], items: { type: "object" } }),
    },
  },
};
