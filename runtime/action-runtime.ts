import { Decision, refused, type Report } from "./decision.js";
import { execute, type ExecuteOptions, type Execution, type Host } from "./execute/executor.js";
import { inProcess } from "./execute/in-process.js";
import type { Mode, Review, Store } from "./execute/ledger.js";
import { currentContext } from "./execute/trusted-context.js";
import { notify } from "./notify.js";
import { noReasons } from "./reason.js";
import { sourceNames, type AnyTool, type RuleSet } from "./rule-set.js";
import type { ArgsOf, DecisionFor, OptionsFor, RuntimeOptions } from "./runtime-types.js";
import type { Source, Sources } from "./source.js";

/** What adapters need beyond the public methods. */
export let internalsOf: (rail: object) => {
  readonly rules: RuleSet;
  readonly table: Record<string, AnyTool>;
  readonly host: Host;
  readonly modeOf: (tool: string) => Mode;
};

/**
 * Decides and runs calls as a model sends them: any name, any arguments.
 *
 * @example
 * const rail = new ActionRuntime(refunds, { sources: { billing: sqlite("billing.db") } });
 * const result = await rail.execute("issue_refund", args, { customer_id }, issueRefund);
 */
export class ActionRuntime<Tools extends AnyTool = AnyTool> {
  /** V8 finds a name here faster than in a Map, or in what `Object.create(null)` makes. */
  readonly #tools = Object.setPrototypeOf({}, null) as Record<string, AnyTool>;
  readonly #rules: RuleSet;
  readonly #sources: Sources;
  /** The same, as the store measures them. */
  readonly #asked: Sources;
  readonly #options: RuntimeOptions;
  readonly #store: Store;
  readonly #host: Host;
  readonly #observed: boolean;

  static {
    internalsOf = (given) => {
      const rail = given as ActionRuntime;
      return {
        rules: rail.#rules,
        table: rail.#tools,
        host: rail.#host,
        modeOf: (tool) => rail.#modeOf(tool),
      };
    };
  }

  constructor(rules: RuleSet<Tools>, ...[options = {}]: OptionsFor<Tools>) {
    if (!Array.isArray((rules as Partial<RuleSet> | undefined)?.tools)) {
      throw new TypeError("ActionRuntime needs the default export of a generated module.");
    }
    const {
      agent = "default",
      approvalTtlMs = 3_600_000,
      lockTimeoutMs = 30_000,
      now,
      mode,
      store,
    } = options;
    for (const tool of rules.tools) this.#tools[tool.settings.name] = tool;
    this.#rules = rules;
    this.#sources = { ...options.sources };
    this.#options = options;
    this.#observed = Boolean(options.onDecision ?? options.telemetry);

    const missing = sourceNames(rules).filter(
      (name) => !Object.hasOwn(this.#sources, name) || !isSource(this.#sources[name]),
    );
    if (missing.length > 0)
      throw new TypeError(`These Sources are missing from \`sources\`: ${missing.join(", ")}.`);
    if (!store && rules.tools.some(({ settings }) => settings.limited))
      throw new TypeError("Rules with limits need a `store`.");
    if (
      !Object.values(typeof mode === "object" ? mode : [mode ?? "enforce"]).every(
        (one) => one === "enforce" || one === "monitor",
      )
    ) {
      throw new TypeError('A `mode` is "enforce" or "monitor".');
    }
    // Text would be appended to the time rather than added, and an approval would never expire.
    if (!(typeof approvalTtlMs === "number" && approvalTtlMs > 0 && approvalTtlMs < 1e15))
      throw new TypeError("`approvalTtlMs` must be a positive number.");
    if (!(typeof lockTimeoutMs === "number" && lockTimeoutMs > 0))
      throw new TypeError("`lockTimeoutMs` must be a positive number.");

    this.#store = store ?? inProcess;
    const ledger = this.#store.attach({
      name: agent,
      approvalTtlMs,
      tools: rules.tools,
      modeOf: (tool) => this.#modeOf(tool),
      now: () => Number(now?.() ?? Date.now()),
      onError: options.onStoreError,
    });
    this.#asked = ledger.watch?.(this.#sources) ?? this.#sources;
    this.#host = {
      ledger,
      context: rules.context,
      lockTimeoutMs,
      options,
      decide: (...call) => this.#decide(...call),
      observe: (...event) => this.#observe(...event),
    };
  }

  /** Answers allow, hold or block. It applies no lock, approval or limit, and never throws. */
  decide<Name extends string>(tool: Name, args: unknown, ctx?: object): DecisionFor<Tools, Name>;
  decide(name: string, args: unknown, ctx?: object): Decision | Promise<Decision> {
    const decided = this.#decide(name, args, ctx ?? currentContext());
    return this.#observed ? this.#told(decided) : decided;
  }

  /** Runs the tool on a copy of the arguments if the call is allowed or approved. What the tool throws is thrown on. */
  execute<Args, Value>(
    name: string,
    args: Args,
    ctx: object | undefined,
    tool: (args: Args) => Value,
    options?: ExecuteOptions,
  ): Promise<Execution<Awaited<Value>>> {
    const settings = (typeof name === "string" && this.#tools[name]?.settings) || { name };
    const request = {
      tool: settings,
      mode: this.#modeOf(name),
      args,
      ctx: ctx ?? currentContext(),
    };
    const run = (): Promise<Execution<Awaited<Value>>> =>
      execute(this.#host, request, tool, options);
    return this.#options.telemetry?.trace(name, run) ?? run();
  }

  /** The tool as a function that is always guarded. It throws at once if the rules do not know the name. */
  wrap<Name extends Tools["settings"]["name"], Value, Args = ArgsOf<Tools, Name>>(
    name: Name,
    tool: (args: Args) => Value,
  ): (
    args: Args & ArgsOf<Tools, Name>,
    ctx?: object,
    options?: ExecuteOptions,
  ) => Promise<Execution<Awaited<Value>>> {
    if (!this.#tools[name]) throw new TypeError(`The rules have no tool \`${name}\`.`);
    return (args, ctx, options) => this.execute(name, args, ctx, tool, options);
  }

  /** Lets the held call run once, when it is made again. It rejects unless the request is pending. */
  approve(approvalId: string, review: Review): Promise<void> {
    return this.#settle(approvalId, "approved", review);
  }

  /** Blocks the held call until the rejection expires. It rejects unless the request is pending. */
  reject(approvalId: string, review: Review): Promise<void> {
    return this.#settle(approvalId, "rejected", review);
  }

  /** Closes the store and every Source that it was given. Let running calls finish first. */
  async close(): Promise<void> {
    const open = new Set([...Object.values(this.#sources), this.#store]);
    await Promise.all([...open].flatMap((one) => (typeof one === "object" ? [one.close()] : [])));
  }

  #decide(name: string, args: unknown, ctx: object | undefined): Decision | Promise<Decision> {
    const tool = typeof name === "string" ? this.#tools[name] : undefined;
    return tool === undefined
      ? this.#decideOther(name)
      : tool.decide(args, ctx, this.#options, this.#asked);
  }

  #decideOther(name: unknown): Decision {
    // `["issue_refund"]` finds no rule here, but would find its tool in a caller's object.
    if (typeof name !== "string") return refused("", "unknown_tool", "the name must be text");
    return this.#rules.definitions
      ? refused(name, "unknown_tool", "the definitions have no tool of this name")
      : new Decision({ name }, this.#rules.unruled, false, noReasons, undefined);
  }

  #modeOf(tool: string): Mode {
    const { mode } = this.#options;
    return (typeof mode === "object" && typeof tool === "string" ? mode[tool] : mode) === "monitor"
      ? "monitor"
      : "enforce";
  }

  #told(decided: Decision | Promise<Decision>): Decision | Promise<Decision> {
    if (decided instanceof Promise) return decided.then((decision) => this.#told(decision));
    this.#observe(decided.report, this.#modeOf(decided.tool), false);
    return decided;
  }

  #observe(report: Report, mode: Mode, runs: boolean): void {
    const { onDecision, telemetry } = this.#options;
    for (const listener of [onDecision, telemetry?.onDecision])
      void notify(listener, report, { mode, runs });
  }

  async #settle(id: string, status: "approved" | "rejected", review: Review): Promise<void> {
    if (!(review as Review | undefined)?.by) throw new TypeError("A review needs `by`.");
    const before = await this.#host.ledger.settle(id, status, review);
    if (before !== "pending")
      throw new Error(`The request is ${before ?? "unknown"}, not pending.`);
  }
}

function isSource(source: Source | undefined): boolean {
  return typeof source === "function" || typeof source?.lookup === "function";
}
