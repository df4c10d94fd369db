import { didYouMean, error, quoted, suggest, warning } from "./entry.js";

export const ruleEntries = {
  invalid_definitions: error(
    "`definitions` names a JSON file with an MCP `tools/list` result, or an OpenAI or Anthropic tool list; or a TypeScript or JavaScript module that loads, and exports tools whose schemas can be written as JSON Schema.",
    (cause: string) => [
      `The definitions cannot be used: ${cause}.`,
      "Name a JSON list of tools or a module that exports them, by its path from this rule file.",
    ],
  ),
  unknown_tool: error(
    "With definitions, each key under `tools` must be one of their tools. A rule for another name would protect nothing.",
    (name: string, known: string[]) => [
      `The definitions have no tool ${quoted(name)}.`,
      suggest(name, known),
    ],
  ),
  unknown_argument: error(
    "A rule may name only its tool's arguments. Without definitions, those are the keys under `args` and the preview's placeholders.",
    (name: string, tool: string, known: string[], defined: boolean) => [
      `${quoted(tool)} has no argument ${quoted(name)}.`,
      defined
        ? suggest(name, known)
        : (didYouMean(name, known) ?? "Declare it under `args`, with a `type` or a rule."),
    ],
  ),
  unknown_context: error(
    "Once the file declares `context`, rules may read only its keys.",
    (name: string, known: string[]) => [
      `\`context\` has no key ${quoted(name)}.`,
      suggest(name, known),
    ],
  ),
  invalid_path: error(
    "A path is a name followed by `.field` and `[]` steps. A placeholder may also step to `[index]` or `[0]`.",
    (path: string, help: string) => [`${quoted(path)} is not a usable path here.`, help],
  ),
  type_contradiction: error(
    "An argument's `type` must agree with the tool's schema and with the other keys under `args`.",
    (path: string, declared: string, actual: string) => [
      `${quoted(path)} is declared as ${quoted(declared)}, but it is ${actual}.`,
      "Correct or remove `type`.",
    ],
  ),
  name_taken: error(
    "A `let` name must be an identifier, and must not hide an argument or a reserved name.",
    (name: string, cause: string) => [
      `${quoted(name)} cannot be used as a name: it is ${cause}.`,
      "Choose another name.",
    ],
  ),
  let_cycle: error("A `let` value cannot depend on itself.", (name: string) => [
    `${quoted(name)} depends on itself.`,
    "A `let` name has one value. Give the new value a name of its own.",
  ]),
  invalid_preview: error(
    "A preview's placeholders are arguments in braces. `{{` and `}}` are plain braces. Context values never appear in a preview.",
    (problem: string, help: string) => [problem, help],
  ),
  no_checks: warning(
    "An empty list of checks is valid, and verifies nothing.",
    (argument: string) => [
      `${quoted(argument)} has no checks, so it is not verified.`,
      "Add a check, or remove `ground`.",
    ],
  ),
};
