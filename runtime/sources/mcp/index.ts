import { isDeepStrictEqual } from "node:util";
import type { CallToolResult } from "@modelcontextprotocol/client";
import { ARGUMENT_PLACEHOLDER } from "../../../grammar/setting-text.js";
import { Deadline, timeoutOf, type TimeoutOption } from "../../deadline.js";
import {
  MAX_ANSWER_BYTES,
  permanent,
  SourceError,
  tooManyBytes,
  type Bound,
  type Lookup,
} from "../../source.js";
import { scalarText, type Scalar } from "../../values/bind.js";
import { Decimal } from "../../values/number.js";
import { isObject, type Fields } from "../../values/read.js";
import { rethrow } from "../failure.js";
import { readEndpoint, type HeadersOption } from "../http/endpoint.js";
import type { InspectableSource } from "../../inspection.js";
import { parseAnswer, toAnswer } from "../json-answer.js";
import { Pool, type PoolOption } from "../pool.js";
import { Session } from "./session.js";

const NO_QUERY = "a check on an MCP Source has neither `query` nor `path`";

export interface McpOptions extends TimeoutOption, HeadersOption, PoolOption {
  readonly tool: string;
  /** The tool's arguments. Text that is only a placeholder, such as `{value}`, keeps the value's type. */
  readonly arguments?: Fields | undefined;
  /** The dotted path to the rows, for checks that give none. */
  readonly select?: string | undefined;
  /** False accepts a tool that does not declare `readOnlyHint`. */
  readonly requireReadOnly?: boolean | undefined;
  /** Certificates in PEM to trust in place of the system's. */
  readonly ca?: string | undefined;
}

/**
 * One tool of an MCP server, over Streamable HTTP, as a Source.
 *
 * @example
 * const crm = mcp("https://crm.example/mcp", { tool: "get_customer", arguments: { id: "{value}" } });
 */
export function mcp(url: string, options: McpOptions): InspectableSource {
  const { tool, requireReadOnly = true, ca } = options;
  const timeoutMs = timeoutOf(options);
  const settings = { endpoint: readEndpoint(url, options), tool, requireReadOnly, timeoutMs, ca };
  const pool = new Pool(() => new Session(settings), options);
  const isOurs = ({ query, path }: Lookup): boolean => query === undefined && path === undefined;
  return {
    async lookup(lookup, values) {
      if (!isOurs(lookup)) throw permanent(NO_QUERY);
      const args = fill(options.arguments ?? {}, lookup, values) as Record<string, unknown>;
      const result = await pool
        .use(new Deadline(timeoutMs), (session) => session.call(args))
        .catch(rethrow);
      return toAnswer(bodyOf(result), lookup.select ?? options.select);
    },
    async inspect(lookup) {
      if (!isOurs(lookup)) return { refusal: NO_QUERY };
      return pool.use(new Deadline(timeoutMs), () => Promise.resolve({})).catch(rethrow);
    },
    close: () => Promise.resolve(pool.close()),
  };
}

function fill(template: unknown, lookup: Lookup, values: readonly Bound[]): unknown {
  const inner = (part: unknown): unknown => fill(part, lookup, values);
  if (Array.isArray(template)) return template.map(inner);
  if (isObject(template))
    return Object.fromEntries(Object.entries(template).map(([key, part]) => [key, inner(part)]));
  if (typeof template !== "string") return template;
  const valueOf = (name: string): Scalar => {
    if (!lookup.params.includes(name))
      throw permanent("the Source's `arguments` have a placeholder that the check does not fill");
    return values[lookup.params.indexOf(name)] as Scalar;
  };
  const [first] = template.matchAll(ARGUMENT_PLACEHOLDER);
  if (first?.[0] !== template)
    return template.replace(ARGUMENT_PLACEHOLDER, (_, name: string) => scalarText(valueOf(name)));
  const value = valueOf(template.slice(1, -1));
  if (value instanceof Decimal)
    throw permanent("the MCP SDK cannot send a number with this many digits");
  return value;
}

/** Structured output comes first. If it is only the text with its numbers rounded, the text is better. */
function bodyOf({ isError, structuredContent, content }: CallToolResult): unknown {
  if (isError) throw new SourceError("the tool reported an error");
  const [only, ...others] = content;
  const text = only?.type === "text" && others.length === 0 ? only.text : undefined;
  if (Buffer.byteLength(text ?? JSON.stringify(structuredContent ?? "")) > MAX_ANSWER_BYTES)
    throw tooManyBytes();
  if (structuredContent !== undefined)
    return text !== undefined && roundsTo(text, structuredContent)
      ? parseAnswer(text)
      : structuredContent;
  if (text === undefined)
    throw new SourceError("the tool gave neither structured output nor one text");
  return parseAnswer(text);
}

function roundsTo(text: string, data: unknown): boolean {
  try {
    return isDeepStrictEqual(parseAnswer(JSON.stringify(JSON.parse(text))), data);
  } catch {
    return false;
  }
}
