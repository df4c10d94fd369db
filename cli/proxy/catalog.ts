import type { Tool } from "@modelcontextprotocol/client";
import { argumentNames } from "../../runtime/adapters/argument-names.js";
import type { Gate } from "../../runtime/adapters/gate.js";
import { isObject, type Fields } from "../../runtime/values/read.js";

const PARAMS = ["name", "arguments", "_meta"];

/** The server's tools as last listed, and what about a call would slip past their rules. */
export class Catalog {
  stale = false;
  #arguments = new Map<string, readonly string[]>();

  constructor(private readonly gate: Gate) {}

  /** Throws if a rule would protect nothing. Until a list fits again, no tool is known. */
  update(tools: readonly Tool[]): void {
    const found = tools.map(({ name, inputSchema }) => ({ name, schema: inputSchema }));
    this.#arguments = new Map();
    this.gate.discover(found);
    this.#arguments = new Map(found.map((tool) => [tool.name, argumentNames(tool.schema) ?? []]));
    this.stale = false;
  }

  has(name: unknown): name is string {
    return this.#arguments.has(name as string);
  }

  /** Why the server might not read the call as the rules do. */
  objection(params: Fields): string | undefined {
    const { name, arguments: args } = params;
    // A server may answer to another spelling of a ruled name.
    if (!this.has(name)) return "There is no tool of this name.";
    if (
      hasLookalike(params, PARAMS) ||
      (isObject(args) && hasLookalike(args, this.#arguments.get(name) ?? [])) ||
      holds(args, (part) => isObject(part) && hasLookalike(part, []))
    ) {
      return "A key differs from another only in letter case. Correct it and try again.";
    }
    const rounded = holds(
      args,
      (part) => typeof part === "number" && Math.abs(part) > Number.MAX_SAFE_INTEGER,
    );
    return rounded ? "A number is too large to be passed on exactly. Send it as text." : undefined;
  }
}

/** Go's and .NET's JSON readers take `Amount` for `amount`. */
function hasLookalike(fields: Fields, known: readonly string[]): boolean {
  const fold = (key: string): string => key.toUpperCase().toLowerCase();
  const keys = new Set([...known, ...Object.keys(fields)]);
  return (
    new Set([...keys].map(fold)).size - new Set(known.map(fold)).size <
    keys.size - new Set(known).size
  );
}

/** Without recursion, as a client chooses the depth. */
function holds(value: unknown, test: (part: unknown) => boolean): boolean {
  for (const waiting = [value]; waiting.length > 0;) {
    const part = waiting.pop();
    if (test(part)) return true;
    if (typeof part === "object" && part !== null)
      for (const inner of Object.values(part)) waiting.push(inner);
  }
  return false;
}
