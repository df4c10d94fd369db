import { Decision, refused } from "./decision.js";
import type { DecideOptions } from "./options.js";
import { noReasons } from "./reason.js";
import { sourceNames, type AnyTool, type RuleSet } from "./rule-set.js";
import type { Source, Sources } from "./source.js";
import type { GroundedTool } from "./tool.js";

type SourceNames<Tools> = Tools extends GroundedTool<string, infer Name> ? Name : never;
type GroundedNames<Tools> = Tools extends GroundedTool<infer Name> ? Name : never;

/** Asynchronous only for a tool that asks a Source. */
type DecisionFor<Name, Grounded> = string extends Grounded
  ? Decision | Promise<Decision>
  : Name extends Grounded
    ? Promise<Decision>
    : [Extract<Grounded, Name>] extends [never]
      ? Decision
      : Decision | Promise<Decision>;

export interface RuntimeOptions extends DecideOptions {
  readonly sources?: Sources;
}

/** Makes `sources` a required option when the rules are known to ask one. */
type OptionsFor<Name extends string> = string extends Name
  ? [options?: RuntimeOptions]
  : [Name] extends [never]
    ? [options?: RuntimeOptions]
    : [options: RuntimeOptions & { readonly sources: Sources<Name> }];

/**
 * Decides calls as a model sends them: any name, any arguments.
 *
 * @example
 * const rail = new ActionRuntime(refunds, { sources: { billing: sqlite("billing.db") } });
 * const decision = await rail.decide("issue_refund", args, { customer_id });
 */
export class ActionRuntime<Tools extends AnyTool = AnyTool> {
  /** V8 finds a name here faster than in a Map, or in what `Object.create(null)` makes. */
  readonly #tools = Object.setPrototypeOf({}, null) as Record<string, AnyTool>;
  readonly #otherTools: RuleSet["otherTools"];
  readonly #sources: Sources;
  readonly #options: RuntimeOptions;

  constructor(rules: RuleSet<Tools>, ...[options = {}]: OptionsFor<SourceNames<Tools>>) {
    if (!Array.isArray((rules as Partial<RuleSet> | undefined)?.tools)) {
      throw new TypeError("ActionRuntime needs the default export of a generated module.");
    }
    for (const tool of rules.tools) this.#tools[tool.settings.name] = tool;
    this.#otherTools = rules.otherTools;
    this.#sources = { ...options.sources };
    this.#options = options;
    const missing = sourceNames(rules).filter(
      (name) => !Object.hasOwn(this.#sources, name) || !isSource(this.#sources[name]),
    );
    if (missing.length > 0) {
      throw new TypeError(`These Sources are missing from \`sources\`: ${missing.join(", ")}.`);
    }
  }

  /** Answers allow, hold or block. It has no side effect and never throws. */
  decide<Name extends string>(
    tool: Name,
    args: unknown,
    ctx?: object,
  ): DecisionFor<Name, GroundedNames<Tools>>;
  decide(name: string, args: unknown, ctx?: object): Decision | Promise<Decision> {
    const tool = typeof name === "string" ? this.#tools[name] : undefined;
    if (tool === undefined) return this.#decideOther(name);
    return tool.decide(args, ctx, this.#options, this.#sources);
  }

  /** Closes every Source that it was given. */
  async close(): Promise<void> {
    const sources = [...new Set(Object.values(this.#sources))];
    await Promise.all(sources.flatMap((one) => (typeof one === "object" ? [one.close()] : [])));
  }

  #decideOther(name: unknown): Decision {
    // `["issue_refund"]` finds no rule here, but would find its tool in a caller's object.
    if (typeof name !== "string") return refused("", "unknown_tool", "the name must be text");
    return this.#otherTools === "unknown"
      ? refused(name, "unknown_tool", "the definitions have no tool of this name")
      : new Decision({ name }, this.#otherTools, false, noReasons, undefined);
  }
}

function isSource(source: Source | undefined): boolean {
  return typeof source === "function" || typeof source?.lookup === "function";
}
