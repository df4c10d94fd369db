// What every adapter and the proxy share. An adapter only says where a framework keeps its tools,
// its context and its approvals.
import { AsyncResource } from "node:async_hooks";
import { internalsOf, type ActionRuntime } from "../action-runtime.js";
import { revised, type Report } from "../decision.js";
import {
  execute,
  type ExecuteOptions,
  type Execution,
  type Host,
  type Request,
} from "../execute/executor.js";
import type { Ledger } from "../execute/ledger.js";
import { currentContext } from "../execute/trusted-context.js";
import { refusal, type ReasonCode } from "../reason.js";
import { Tool } from "../tool.js";
import { argumentNames } from "./argument-names.js";
import { findGaps, ruleNameOf, type AdapterOptions, type DiscoveredTool } from "./discovery.js";

export type { AdapterOptions, DiscoveredTool };

/** A runtime of any rule set. */
export type Rail = Pick<ActionRuntime, "execute" | "approve" | "reject">;

/** A call that did not run. `message` is all that the model may be told. */
export type Stopped =
  | { readonly status: "held"; readonly message: string; readonly approvalId: string }
  | { readonly status: "blocked"; readonly message: string };

/** A throw would reach the model, end the run or let the call through, depending on the framework. */
export const UNCHECKED: Stopped = {
  status: "blocked",
  message: "Blocked, and not carried out: the call could not be checked.",
};

/** The reviewer's note is for the record, and not for the model. */
export const REJECTED = "Blocked, and not carried out: a reviewer has rejected this call.";

/** These keep one call from being recorded twice. */
export interface Screening {
  /** A block cannot end the call here, so `run` will meet it too. */
  readonly runFollowsBlock?: boolean;
  /** The call has been screened and held before. */
  readonly repeatsHold?: boolean;
}

/** A block that the rules cannot know of. It is recorded like any other. */
export interface Objection {
  readonly code: ReasonCode;
  /** For the model and the record, so it holds no value. */
  readonly text: string;
  readonly evenIfMonitored?: boolean;
}

export interface RunOptions extends ExecuteOptions {
  readonly objection?: Objection | undefined;
}

export class Gate {
  constructor(
    private readonly rail: Rail,
    private readonly options: AdapterOptions = {},
  ) {}

  /** Makes the tools known, and throws if a rule would not apply to them. Call it again when they change. */
  discover(tools: readonly DiscoveredTool[]): this {
    const { rules, table, host } = internalsOf(this.rail);
    const gaps = findGaps(tools, rules, this.options);
    if (gaps.length > 0)
      throw new Error(
        `ActionRail will not start with rules that protect nothing.\n${gaps.join("\n")}`,
      );
    const found = tools.map((tool) => {
      const name = this.ruleName(tool.name);
      table[name] ??= new Tool({ name, unruled: rules.unruled });
      return {
        settings: table[name].settings,
        arguments: argumentNames(tool.schema),
        interceptable: tool.interceptable !== false,
      };
    });
    host.ledger.discover?.(found);
    return this;
  }

  ruleName(name: string): string {
    return ruleNameOf(name, internalsOf(this.rail).rules, this.options);
  }

  /**
   * Decides ahead of the effect, for a framework that must be told to pause. A hold files its request,
   * but nothing is spent or reserved: `run` decides again. Give both the values that the tool will get.
   */
  async screen(
    name: string,
    args: unknown,
    ctx: object | undefined,
    screening: Screening = {},
  ): Promise<{ readonly status: "allowed" } | Stopped> {
    try {
      const host = rehearsing(internalsOf(this.rail).host, screening);
      const execution = await execute(host, this.#request(name, args, ctx), () => {});
      return execution.status === "ran" ? { status: "allowed" } : stopped(execution);
    } catch {
      return UNCHECKED;
    }
  }

  /** Decides and runs the tool. It rejects only with what the tool throws, or an abort's reason. */
  async run<Args, Value>(
    name: string,
    args: Args,
    ctx: object | undefined,
    tool: (args: Args) => Value,
    { objection, ...options }: RunOptions = {},
  ): Promise<{ readonly status: "ran"; readonly value: Awaited<Value> } | Stopped> {
    let started = false;
    try {
      const start = (copy: Args): Value => ((started = true), tool(copy));
      const execution = await (objection
        ? this.#object(objection, this.#request(name, args, ctx), start, options)
        : this.rail.execute(this.ruleName(name), args, ctx, start, options));
      if (execution.status === "ran") return { status: "ran", value: execution.value };
      return objection
        ? { status: "blocked", message: `Blocked, and not carried out. ${objection.text}` }
        : stopped(execution);
    } catch (error) {
      if (started || options.signal?.aborted) throw error;
      return UNCHECKED;
    }
  }

  /**
   * The same for a tool that yields, whose locks last until it is drained or dropped. The generator
   * returns what the tool's does. If the call is stopped, it gives `instead` of that.
   */
  async *stream<Args, Item, Result>(
    name: string,
    args: Args,
    ctx: object | undefined,
    tool: (args: Args) => AsyncIterable<Item, Result>,
    instead: (stop: Stopped) => AsyncIterable<Item, Result> | Iterable<Item, Result>,
    options?: ExecuteOptions,
  ): AsyncGenerator<Item, Result> {
    const started = Promise.withResolvers<AsyncIterable<Item, Result>>();
    const drained = Promise.withResolvers<void>();
    const start = (copy: Args): Promise<void> => {
      started.resolve(inThisContext(tool(copy)));
      return drained.promise;
    };
    const running = this.run(name, args, ctx, start, options);
    const first = await Promise.race([started.promise, running]);
    if ("status" in first) return yield* instead(first as Stopped);
    try {
      return yield* first;
    } catch (error) {
      drained.reject(error);
      throw error;
    } finally {
      drained.resolve();
      await running.catch(() => {});
    }
  }

  #request<Args>(name: string, args: Args, ctx: object | undefined): Request<Args> {
    const { table, modeOf } = internalsOf(this.rail);
    const ruleName = this.ruleName(name);
    const tool = table[ruleName]?.settings ?? { name: ruleName };
    return { tool, mode: modeOf(ruleName), args, ctx: ctx ?? currentContext() };
  }

  #object<Args, Value>(
    { code, text, evenIfMonitored }: Objection,
    request: Request<Args>,
    tool: (args: Args) => Value,
    options: ExecuteOptions,
  ): Promise<Execution<Awaited<Value>>> {
    const { host } = internalsOf(this.rail);
    const decide: Host["decide"] = async (...call) =>
      revised(await host.decide(...call), refusal(code, text));
    const mode = evenIfMonitored ? "enforce" : request.mode;
    return execute({ ...host, decide }, { ...request, mode }, tool, options);
  }
}

/** A generator's body runs in the context of whoever reads it, where its call's locks are not known. */
function inThisContext<Item, Result>(
  items: AsyncIterable<Item, Result>,
): AsyncIterable<Item, Result> {
  const iterator = (async function* (): AsyncGenerator<Item, Result> {
    return yield* items;
  })();
  const bound: AsyncIterator<Item, Result> = {
    next: AsyncResource.bind(() => iterator.next()),
    return: AsyncResource.bind((value: Result) => iterator.return(value)),
    throw: AsyncResource.bind((error: unknown) => iterator.throw(error)),
  };
  return { [Symbol.asyncIterator]: () => bound };
}

function stopped(execution: Exclude<Execution<unknown>, { status: "ran" }>): Stopped {
  const message = execution.decision.modelMessage;
  return execution.status === "held"
    ? { status: "held", message, approvalId: execution.approvalId }
    : { status: "blocked", message };
}

/** A host on which a call that would run leaves no trace. It takes no lock in the store, as nothing follows. */
function rehearsing(host: Host, { runFollowsBlock, repeatsHold }: Screening): Host {
  const { ledger } = host;
  const isRepeated = ({ outcome }: Report, runs: boolean): boolean =>
    runs || Boolean(outcome === "block" ? runFollowsBlock : repeatsHold);
  let filed: Report | undefined;
  const rehearsal: Ledger = {
    settle: (...review) => ledger.settle(...review),
    statusOf: (id) => ledger.statusOf(id),
    async admit(attempt, judge) {
      const { real } = await ledger.admit(attempt, (...facts) => {
        const real = judge(...facts);
        // A new request must be filed, whatever came before.
        filed = real.request && real.report;
        return isRepeated(real.report, real.runs) && !filed
          ? { report: real.report, runs: false, unrecorded: true, real }
          : { ...real, real };
      });
      return real;
    },
  };
  return {
    ...host,
    ledger: rehearsal,
    observe: (report, mode, runs) =>
      isRepeated(report, runs) && report !== filed ? undefined : host.observe(report, mode, runs),
  };
}
