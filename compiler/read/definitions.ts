/** A tool as the agent offers it to the model. */
export interface Definition {
  readonly name: string;
  readonly kind?: "consequential" | "read" | undefined;
  /** The JSON Schema of its arguments. */
  readonly schema: unknown;
  readonly description?: string | undefined;
  /** MCP's `readOnlyHint`. It is the server's own word, and decides nothing. */
  readonly claimsReadOnly?: boolean | undefined;
}

export type Definitions = ReadonlyMap<string, Definition>;

type Json = Readonly<Record<string, unknown>>;

/** Wider than the runtime's `isObject`: a module's exports and a framework's tools are read with it too. */
export function isJsonObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Reads an MCP `tools/list` result or an OpenAI or Anthropic tool list. Throws what is wrong. */
export function readDefinitions(json: unknown): Definitions {
  const result = isJsonObject(json) ? (json["result"] ?? json) : json;
  const list = isJsonObject(result) ? result["tools"] : result;
  if (!Array.isArray(list)) throw new Error("expected a list of tools, or an object with `tools`");
  const definitions = new Map<string, Definition>();
  for (const [i, entry] of (list as unknown[]).entries()) {
    const tool = isJsonObject(entry) && isJsonObject(entry["function"]) ? entry["function"] : entry;
    if (isJsonObject(tool) && typeof tool["name"] === "string") {
      const { name } = tool as { name: string };
      if (definitions.has(name)) throw new Error(`two tools are named \`${name}\``);
      const schema = tool["inputSchema"] ?? tool["input_schema"] ?? tool["parameters"];
      definitions.set(name, { name, schema, ...claimsOf(tool) });
    } else if (!isProviderTool(tool)) {
      throw new Error(`tool ${i + 1} has no name`);
    }
  }
  return definitions;
}

/** What a tool says of itself. */
export function claimsOf({
  description,
  annotations,
}: Json): Pick<Definition, "description" | "claimsReadOnly"> {
  return {
    ...(typeof description === "string" && { description }),
    ...(isJsonObject(annotations) &&
      annotations["readOnlyHint"] === true && { claimsReadOnly: true }),
  };
}

/** Such as OpenAI's `{ "type": "web_search" }`, which the provider runs itself. */
function isProviderTool(tool: unknown): boolean {
  return isJsonObject(tool) && typeof tool["type"] === "string" && tool["type"] !== "function";
}
