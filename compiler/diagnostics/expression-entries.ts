import { didYouMean, error, quoted, suggest } from "./entry.js";

/** What other languages call things. */
const habits = new Map(
  Object.entries({
    True: "true",
    False: "false",
    None: "null",
    nil: "null",
    undefined: "null",
    context: "ctx",
    len: "size",
    length: "size",
    includes: "contains",
    any: "exists",
    some: "exists",
    every: "all",
    lower: "lowerAscii",
    toLowerCase: "lowerAscii",
    upper: "upperAscii",
    toUpperCase: "upperAscii",
    strip: "trim",
    str: "string",
    float: "double",
    number: "double",
  }),
);

function likely(name: string, known: string[]): string | undefined {
  const ours = habits.get(name);
  return ours === undefined ? didYouMean(name, known) : `Did you mean ${quoted(ours)}?`;
}

export const expressionEntries = {
  syntax: error("The text is not an expression.", (problem: string) =>
    // The grammar words a habit from another language as its fix.
    problem.startsWith("Write ") ? ["The language spells this differently.", problem] : [problem],
  ),
  too_complex: error(
    "An expression may nest 200 levels deep, `let` values included, and a chain of `&&`, `||` or comparisons may have 1,000 operands.",
    (limit: string) => [
      `The expression is over the limit of ${limit}.`,
      "Split it into several policies, or test against a list with `in`.",
    ],
  ),
  unknown_name: error(
    "An expression sees its tool's arguments, `args`, `ctx`, `let` names, `now`, and where they exist `value`, `index`, `row` and `rows`.",
    (name: string, tool: string, known: string[]) => [
      `The rules of ${quoted(tool)} have no argument or other name ${quoted(name)}.`,
      likely(name, known) ??
        `For text, write ${quoted(`"${name}"`)}; for a context value, ${quoted(`ctx.${name}`)}. An argument must be in the definitions or, without them, under \`args\`.`,
    ],
  ),
  name_unavailable: error(
    "`value` exists under an argument, `index` under a `[]` argument, and `row` and `rows` in a match `expr`. `args` and `ctx` need a key.",
    (name: string, help: string) => [`${quoted(name)} cannot be used here.`, help],
  ),
  unknown_field: error(
    "The schema lists the object's fields, and this is not one of them.",
    (name: string, known: string[]) => [
      `The object has no field ${quoted(name)}.`,
      suggest(name, known),
    ],
  ),
  unknown_function: error(
    "Only the language's own functions exist.",
    (name: string, known: string[]) => [
      `There is no function ${quoted(name)}.`,
      likely(name, known),
    ],
  ),
  wrong_call: error(
    "A function or macro was called in a form that it does not have.",
    (name: string, forms: string[]) => [
      `${quoted(name)} cannot be called like this.`,
      `Write ${forms.map((form) => `\`${form}\``).join(" or ")}.`,
    ],
  ),
  not_a_condition: error(
    "A policy, a `when` and a match `expr` must be true or false. No other value counts as either.",
    (found: string) => [
      `This is ${found}, not a condition.`,
      "Compare it with something, as in `amount <= 200`.",
    ],
  ),
  type_mismatch: error(
    "Nothing is coerced. Types come from the tool's schema, from `type` and `context`, and otherwise from how the rules use a value.",
    (expected: string, found: string, help?: string) => [
      `Expected ${expected}, but this is ${found}.`,
      help ??
        (expected === "an object" && found === "a list"
          ? "Pick an element with `[0]`, or test each with `.all(x, …)`. A lookup gives a list of rows."
          : found === "a list" && ["text", "a number"].includes(expected)
            ? "To test each element, end the argument's key in `[]`, or write `.all(x, …)`."
            : undefined),
    ],
  ),
  not_an_option: error(
    "The schema's `enum` does not hold this value, so the comparison would always come out the same.",
    (value: string, options: string[]) => [
      `${quoted(value)} is not one of the schema's options.`,
      suggest(value, options),
    ],
  ),
  impossible_value: error(
    "`host`, `domain`, `lowerAscii`, `upperAscii` and the parts of a time give only some values. A blocklist entry that is none of them would stop nothing.",
    (name: string, value: string, help: string) => [
      `The result of ${quoted(name)} can never match ${quoted(value)}.`,
      help,
    ],
  ),
  ambiguous_chain: error(
    "CEL reads `a < b == c` as `(a < b) == c`, and Python as `a < b && b == c`.",
    () => [
      "This chain of comparisons can be read in two ways.",
      "Add parentheses, or join the comparisons with `&&`.",
    ],
  ),
  invalid_literal: error(
    "Numbers, times, durations, time zones, patterns and map keys that a rule spells out are checked when it is compiled.",
    (problem: string, help?: string) => [problem, help],
  ),
  literal_needed: error(
    "A pattern or a format must be written in the rule, so that a model cannot supply one.",
    (what: string) => [`The ${what} must be written in the rule.`, "Write it here, in quotes."],
  ),
};
