import { shapeAt } from "../diagnostics/shape-hints.js";
import validateCases from "./cases-validator.generated.js";
import validateRules from "./rules-validator.generated.js";

/** What the YAML reader needs to know about a kind of file. */
export interface FileFormat {
  readonly name: string;
  /** The key to ask for when the file is no map. */
  readonly mainKey: string;
  /** Keys that hold rules, which `<<` would replace rather than join. */
  readonly ruleHolders: readonly string[];
  readonly validator: unknown;
  /** How to write what stands at a JSON pointer. */
  readonly shapeAt: (pointer: string) => string | undefined;
}

export const ruleFile: FileFormat = {
  name: "The rule file",
  mainKey: "tools",
  ruleHolders: ["args", "ground", "checks", "limits"],
  validator: validateRules,
  shapeAt,
};

const caseShapes: readonly (readonly [place: RegExp, help: string])[] = [
  [/\/(?:cases|reasons|by_params)$/, "Start each item with `-`, or put the items in `[ ]`."],
  [/\/reasons\/\d+$/, "For a rule, write `rule:` before its id."],
  [/\/(?:rows|by_value\/[^/]+)$/, "Or write a row, a list of rows, or `[]` for no row."],
  [/\/(?:fixtures|by_check|by_query)\/[^/]+$/, "Or put `by_value` or `rows` under it."],
];

export const caseFile: FileFormat = {
  name: "The case file",
  mainKey: "cases",
  ruleHolders: [],
  validator: validateCases,
  shapeAt: (pointer) => caseShapes.find(([place]) => place.test(pointer))?.[1],
};
