import { parsePath } from "../../../grammar/path.js";
import { visibleJson } from "../../../runtime/visible.js";
import { schemaType } from "../../check/schema-type.js";
import { elementOf, unknownType, type Type } from "../../check/types.js";
import { isJsonObject, type Definition } from "../../read/definitions.js";
import { entry, indented, isWord } from "./quote.js";
import { suggest, wordsOf } from "./suggestion.js";

export interface StarterTool extends Partial<Definition> {
  readonly name: string;
  /** The names of its arguments, where there is no schema. */
  readonly arguments?: readonly string[] | undefined;
}

interface Value {
  readonly key: string;
  readonly type: Type;
  readonly schema: unknown;
  readonly optional: boolean;
}

const MAX_DEPTH = 4;
const MAX_DESCRIPTION = 72;
const MAX_PREVIEWED = 4;

/**
 * One tool's entry, indented to stand under `tools:`. It holds every call, unless the tool is of
 * `kind: read`. Its suggestions start with `# `, and compile without it; its prose starts with `## `.
 *
 * @example starterRule({ name: "refund", arguments: ["order_id", "amount"] })
 */
export function starterRule(tool: StarterTool): string {
  const values = valuesOf(tool);
  const suggested = [...argumentRules(tool.name, values), ...preview(tool.name, values)];
  const lines = [...description(tool), ...inForce(tool), ...suggested.map((line) => `# ${line}`)];
  return `${indented(entry(tool.name, lines)).join("\n")}\n`;
}

function description({ description }: StarterTool): string[] {
  const text = description?.trim().split(/(?<=\.)\s/, 1)[0];
  if (!text) return [];
  const short = text.length > MAX_DESCRIPTION ? `${text.slice(0, MAX_DESCRIPTION)}…` : text;
  return [`## Described as ${visibleJson(short)}`];
}

function inForce({ kind, claimsReadOnly }: StarterTool): string[] {
  if (kind === "read") return ["kind: read # as its definition says, so every call is allowed"];
  const held = "policy: false # holds every call; delete it once the rules are enough";
  return claimsReadOnly
    ? [
        "## Its server claims that it only reads. If so, replace the next line by `kind: read`.",
        held,
      ]
    : [held];
}

function argumentRules(tool: string, values: readonly Value[]): string[] {
  const lines = values.flatMap(({ key, type, schema, optional }) =>
    entry(key, [
      ...(optional ? ["optional: true"] : []),
      ...suggest({ tool, key, type, format: at(schema, "format") }),
    ]),
  );
  return lines.length > 0 ? entry("args", lines) : [];
}

function preview(tool: string, values: readonly Value[]): string[] {
  const shown = values.filter(({ key, optional }) => isWord(key) && !optional);
  if (shown.length === 0) return [];
  const placeholders = shown.slice(0, MAX_PREVIEWED).map(({ key }) => `${key} {${key}}`);
  return entry("write", [
    `preview: ${visibleJson(`${wordsOf(tool)}: ${placeholders.join(", ")}`)}`,
    "report_args: [] # reviewers and logs see only the values named here",
  ]);
}

function valuesOf({ schema, arguments: names = [] }: StarterTool): Value[] {
  const fields =
    schemaType(schema).fields ?? new Map(names.filter(isStep).map((name) => [name, unknownType()]));
  return [...fields].flatMap(([name, type]) => {
    const value = { key: name, type, schema: at(at(schema, "properties"), name), optional: false };
    // A key that spells another argument's name means that argument.
    return leavesOf(value, isStep(name) ? MAX_DEPTH : 0).filter(
      ({ key }) => key === name || !fields.has(key),
    );
  });
}

/** The innermost values that a key can lead to. */
function leavesOf({ key, type, schema, optional: within }: Value, depth: number): Value[] {
  const optional = within || Boolean(type.optional) || Boolean(type.nullable);
  const inner = (step: string, part: Type, partSchema: unknown): Value[] =>
    leavesOf({ key: key + step, type: part, schema: partSchema, optional }, depth - 1);
  const fields = [...(type.fields ?? [])];
  if (depth > 0 && type.kind === "list") return inner("[]", elementOf(type), at(schema, "items"));
  if (depth > 0 && fields.length > 0 && fields.every(([name]) => isStep(name))) {
    const properties = at(schema, "properties");
    return fields.flatMap(([name, field]) => inner(`.${name}`, field, at(properties, name)));
  }
  return [{ key, type, schema, optional }];
}

function isStep(name: string): boolean {
  return parsePath(name)?.length === 1;
}

function at(schema: unknown, key: string): unknown {
  return isJsonObject(schema) ? schema[key] : undefined;
}
