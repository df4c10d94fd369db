// Mastra parses a tool's input in up to three places, and the rules must see what the tool gets.
import { toStandardSchema, type PublicSchema } from "@mastra/core/schema";
import { MASTRA_TOOL_MARKER, Tool, validateToolInput } from "@mastra/core/tools";

/** A tool from `createTool`, or one of the AI SDK, as far as its input goes. */
export interface Parsing {
  readonly id?: string;
  inputSchema?: unknown;
  /** Where tools of AI SDK 4 keep the schema. */
  readonly parameters?: unknown;
  readonly execute?: (input: unknown, context: never) => unknown;
}

type Parsed = { readonly data: unknown } | { readonly error: unknown };

export function schemaOf(tool: Parsing): ReturnType<typeof toStandardSchema> | undefined {
  const given = tool.inputSchema ?? tool.parameters;
  const schema =
    typeof given === "function" && !("~standard" in given) ? (given as () => unknown)() : given;
  return schema ? toStandardSchema(schema) : undefined;
}

/** Its `execute` parses with the schema of the original, which is out of our reach. */
export function isCopiedTool(tool: object): boolean {
  return MASTRA_TOOL_MARKER in tool && Object.getPrototypeOf(tool) === Object.prototype;
}

/** For arguments as the model sent them. */
export function parseRaw(tool: Parsing, input: unknown): Parsed {
  const { data, error } = validateToolInput(schemaOf(tool), input);
  return error ? { error } : { data };
}

/** For `execute`, whose input an agent has parsed and a direct caller has not. Only a Tool can tell. */
export async function parseOnce(tool: Parsing, input: unknown, context: unknown): Promise<Parsed> {
  if (!(MASTRA_TOOL_MARKER in tool)) return { data: input };
  let parsed: Parsed | undefined;
  const probe: Parsing = new Tool({
    id: tool.id ?? "",
    description: "",
    inputSchema: tool.inputSchema as PublicSchema,
    execute: (data) => Promise.resolve(void (parsed = { data })),
  });
  const error = await probe.execute?.(input, context as never);
  return parsed ?? { error };
}

/**
 * A Tool would parse again, and apply a transform to values that were checked without it. It reads
 * its schema before its first `await`, so no other call finds that missing.
 */
export function executeParsed(tool: Parsing, data: unknown, context: unknown): unknown {
  if (!(MASTRA_TOOL_MARKER in tool)) return tool.execute?.(data, context as never);
  const { inputSchema } = tool;
  tool.inputSchema = undefined;
  try {
    return tool.execute?.(data, context as never);
  } finally {
    tool.inputSchema = inputSchema;
  }
}
