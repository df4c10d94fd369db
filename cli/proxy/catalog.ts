import type { Tool } from "@modelcontextprotocol/client";
import type { RuleSetIr, ToolIr } from "../../compiler/check/ir.js";
import type { Gate, Objection } from "../../runtime/adapters/gate.js";
import type { Fields } from "../../runtime/values/read.js";
import { hasLookalike } from "./lookalikes.js";

const PARAMS = { properties: { name: {}, arguments: {}, _meta: {} } };

const UNLISTED: Objection = { code: "unknown_tool", text: "There is no tool of this name." };
const LOOKALIKE: Objection = {
  code: "invalid_argument",
  text: "A key differs from another only in letter case, `_` or `-`. Correct it and try again.",
};
const ROUNDED: Objection = {
  code: "invalid_argument",
  text: "A number is too large to be passed on exactly. Send it as text.",
  evenIfMonitored: true,
};

/** The server's tools as last listed, and what about a call would slip past their rules. */
export class Catalog {
  stale = false;
  #schemas = new Map<unknown, unknown>();
  readonly #rules: ReadonlyMap<string, ToolIr>;

  constructor(
    private readonly gate: Gate,
    { tools }: RuleSetIr,
  ) {
    this.#rules = new Map(tools.map((tool) => [tool.name, tool]));
  }

  /** Throws if a rule would protect nothing. Until a list fits again, no tool is known. */
  update(tools: readonly Tool[]): void {
    const found = tools.map(({ name, inputSchema }) => ({ name, schema: inputSchema }));
    this.#schemas = new Map();
    this.gate.discover(found);
    this.#schemas = new Map(found.map(({ name, schema }) => [name, schema]));
    this.stale = false;
  }

  has(name: string): boolean {
    return this.#schemas.has(name);
  }

  schemaOf(name: string): unknown {
    return this.#schemas.get(name);
  }

  takesLocks(name: string): boolean {
    return Boolean(this.#rulesOf(name)?.locks.length);
  }

  /** Why the server might not read the call as the rules do. */
  objection(name: string, params: Fields): Objection | undefined {
    const args = params["arguments"];
    if (hasRoundedNumber(args)) return ROUNDED;
    // A server may answer to another spelling of a ruled name.
    if (!this.has(name)) return UNLISTED;
    const keys = Object.fromEntries(Object.keys(params).map((key) => [key, null]));
    return hasLookalike(keys, PARAMS) ||
      hasLookalike(args, this.schemaOf(name), this.#rulesOf(name)?.args)
      ? LOOKALIKE
      : undefined;
  }

  #rulesOf(name: string): ToolIr | undefined {
    return this.#rules.get(this.gate.ruleName(name));
  }
}

/** Without recursion, as a client chooses the depth. */
function hasRoundedNumber(whole: unknown): boolean {
  for (const waiting = [whole]; waiting.length > 0;) {
    const value = waiting.pop();
    if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) return true;
    if (typeof value === "object" && value !== null)
      for (const inner of Object.values(value)) waiting.push(inner);
  }
  return false;
}
