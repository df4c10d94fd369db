// Tools are known by their shape, so that reading them needs none of the frameworks.
import { jsonSchemaOf, jsonSchemaOfShape } from "../../runtime/definition.js";
import { claimsOf, isJsonObject, type Definition } from "./definitions.js";

type Fields = Readonly<Record<string, unknown>>;

interface Found {
  readonly tool: Fields;
  /** Its key in a record, or the name of its export. */
  readonly key: string | undefined;
  readonly inRecord: boolean;
}

const MAX_DEPTH = 3;
const AI_SCHEMA = Symbol.for("vercel.ai.schema");
/** OpenAI Agents' tools that have a name and no schema. */
const BUILT_IN = ["hosted_tool", "computer", "shell", "apply_patch"];

/** The tools among a module's exports, ordered by name. Throws what is wrong. */
export async function exportedTools(exports: Fields): Promise<Definition[]> {
  const found = Object.entries(exports).flatMap(([key, value]) =>
    find(value, key === "default" ? undefined : key, false, 0),
  );
  const tools = new Map<string, Fields>();
  for (const one of found) {
    const name = nameOf(one, found);
    if (name === undefined) continue;
    if ((tools.get(name) ?? one.tool) !== one.tool)
      throw new Error(`two tools are named \`${name}\``);
    tools.set(name, one.tool);
  }
  if (tools.size === 0) throw new Error("the module exports no tool");
  return Promise.all(
    [...tools]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(async ([name, tool]) => ({
        name,
        kind: kindOf(name, tool),
        schema: await schemaOf(name, tool),
        ...claimsOf(tool),
      })),
  );
}

function find(value: unknown, key: string | undefined, inRecord: boolean, depth: number): Found[] {
  if (isTool(value)) return [{ tool: value, key, inRecord }];
  if (depth === MAX_DEPTH) return [];
  if (Array.isArray(value)) return value.flatMap((item) => find(item, undefined, false, depth + 1));
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, item]) => find(item, key, true, depth + 1));
}

function isRecord(value: unknown): value is Fields {
  if (!isJsonObject(value) || "~standard" in value) return false;
  return [null, Object.prototype].includes(Object.getPrototypeOf(value) as object | null);
}

function isTool(value: unknown): value is Fields {
  if (!isJsonObject(value) || "~standard" in value) return false;
  const isSchema = (key: string): boolean =>
    isJsonObject(value[key]) || typeof value[key] === "function";
  if (isSchema("inputSchema")) return true;
  if (typeof value["name"] === "string")
    return (
      isSchema("schema") || isSchema("parameters") || BUILT_IN.includes(value["type"] as string)
    );
  // A Mastra tool without arguments.
  return typeof value["description"] === "string" && typeof value["execute"] === "function";
}

/** Undefined where another mention of the same tool has the name that the model sees. */
function nameOf({ tool, key, inRecord }: Found, all: readonly Found[]): string | undefined {
  if (typeof tool["name"] === "string") return tool["name"];
  const mentions = all.filter((other) => other.tool === tool);
  if (!inRecord && mentions.some((other) => other.inRecord)) return undefined;
  if (key !== undefined || mentions.some((other) => other.key !== undefined)) return key;
  if (typeof tool["id"] === "string") return tool["id"];
  throw new Error("a tool has no name; export it by name, or in a record");
}

function kindOf(name: string, { kind, schema }: Fields): Definition["kind"] {
  if (schema === undefined) return undefined;
  if (kind === undefined || kind === "consequential" || kind === "read") return kind;
  throw new Error(`the \`kind\` of \`${name}\` is neither "consequential" nor "read"`);
}

async function schemaOf(name: string, tool: Fields): Promise<unknown> {
  const given = tool["inputSchema"] ?? tool["schema"] ?? tool["parameters"];
  if (given === undefined) return undefined;
  // The AI SDK has lazy schemas, and a wrapper of its own.
  const schema =
    typeof given === "function" && !("~standard" in given) ? (given as () => unknown)() : given;
  const json: unknown =
    isJsonObject(schema) && AI_SCHEMA in schema
      ? await schema["jsonSchema"]
      : isShape(schema, tool)
        ? jsonSchemaOfShape(schema)
        : jsonSchemaOf(schema);
  if (isRecord(json) || (isJsonObject(json) && json !== schema)) return json;
  throw new Error(
    `the schema of \`${name}\` cannot be written as JSON Schema; zod 3, zod/mini and types such as dates cannot`,
  );
}

/** A validator for each argument, as Claude's `tool()` takes. */
function isShape(schema: unknown, tool: Fields): schema is Fields {
  if (!isRecord(schema)) return false;
  const fields = Object.values(schema);
  return fields.length === 0
    ? "handler" in tool
    : fields.some((field) => "~standard" in Object(field));
}
