import { scalar } from "../../compiler/analyze/starter/quote.js";
import { starterRule } from "../../compiler/analyze/starter/starter-rule.js";
import { schemaType } from "../../compiler/check/schema-type.js";
import { elementOf, type Type } from "../../compiler/check/types.js";
import type { Definition } from "../../compiler/read/definitions.js";
import { visibleJson } from "../../runtime/visible.js";

export const RULES = "actionrail.yaml";
export const CASES = "actionrail.cases.yaml";
export const DEFINITIONS = "actionrail.tools.json";

/** The text of each file, by its name. */
export type Files = Readonly<Record<string, string>>;

export function schemaLine(name: "rules" | "cases"): string {
  return `# yaml-language-server: $schema=./node_modules/actionrail/dist/${name}.schema.json`;
}

export function starterFiles(definitionsPath: string, tools: readonly Definition[]): Files {
  const rules = `${schemaLine("rules")}
## No argument is checked yet: a tool that may change something waits for a person on every call.
## The lines behind a single # are guesses from names and types. For each tool:
##   1. Uncomment \`args:\` and the rules that suit it, and put in your own values.
##   2. Delete its \`policy: false\`. From then on, a call that passes its rules runs.
##      For a tool that changes nothing and needs no rule, write \`kind: read\` in its place.
##   3. Update its case in ${CASES}, which expects that hold.
##   4. Run \`actionrail coverage\` for what is left open, and \`actionrail test\`.
definitions: ${scalar(definitionsPath)}

unruled: hold # for a tool that is defined and has no rule

tools:
${tools.map(starterRule).join("\n")}`;
  const cases = `${schemaLine("cases")}
# As a tool gets rules, give it a call that must be allowed, and one that each rule must stop.
schema_version: 1
cases:
${tools.map(starterCase).join("\n")}`;
  return { [RULES]: rules, [CASES]: cases };
}

function starterCase({ name, kind, schema }: Definition): string {
  return `  - name: ${scalar(`${name} ${kind === "read" ? "only reads" : "waits for a person"}`)}
    tool: ${scalar(name)}
    args: ${visibleJson(requiredFields(schemaType(schema)))}
    context: {}
    expect: ${kind === "read" ? "allow" : "hold"}
`;
}

function requiredFields({ fields }: Type): object {
  const required = [...(fields ?? [])].filter(([, { optional }]) => !optional);
  return Object.fromEntries(required.map(([name, type]) => [name, sampleOf(type)]));
}

function sampleOf(type: Type): unknown {
  // The YAML reader refuses a number such as 1e-7.
  const option = type.options?.find((one) => typeof one === "string" || !String(one).includes("e"));
  if (option !== undefined) return option;
  if (type.kind === "object") return requiredFields(type);
  if (type.kind === "list") return [sampleOf(elementOf(type))];
  if (type.kind === "boolean") return false;
  return type.kind === "number" ? 1 : "example";
}
