// What every adapter and the proxy share. An adapter only says where a framework keeps its tools,
// its context and its approvals.
import { AsyncResource } from "node:async_hooks";
import { internalsOf, type ActionRuntime } from "../action-runtime.js";
import type { Report } from "../decision.js";
import { execute, type ExecuteOptions, type Execution, type Host } from "../execute/executor.js";
import type { Ledger } from "../execute/ledger.js";
import { currentContext } from "../execute/trusted-context.js";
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
      const { table, host, modeOf } = internalsOf(this.rail);
      const ruleName = this.ruleName(name);
      const tool = table[ruleName]?.settings ?? { name: ruleName };
      const request = { tool, mode: modeOf(ruleName), args, ctx: ctx ?? currentContext() };
      const execution = await execute(rehearsing(host, screening), request, () => {});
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
    options?: ExecuteOptions,
  ): Promise<{ readonly status: "ran"; readonly value: Awaited<Value> } | Stopped> {
    let started = false;
    try {
      const execution = await this.rail.execute(
        this.ruleName(name),
        args,
        ctx,
        (copy) => ((started = true), tool(copy)),
        options,
      );
      return execution.status === "ran"
        ? { status: "ran", value: execution.value }
        : stopped(execution);
    } catch (error) {
      if (started || options?.signal?.aborted) throw error;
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
    type Started = {
      items: AsyncIterable<Item, Result>;
      drained: () => void;
      failed: (error: unknown) => void;
    };
    let start: (started: Started) => void;
    const starting = new Promise<Started>((resolve) => (start = resolve));
    const running = this.run(
      name,
      args,
      ctx,
      (copy) =>
        new Promise<void>((drained, failed) =>
          start({ items: inThisContext(tool(copy)), drained, failed }),
        ),
      options,
    );
    const first = await Promise.race([starting, running]);
    if ("status" in first) return yield* instead(first as Stopped);
    try {
      return yield* first.items;
    } catch (error) {
      first.failed(error);
      throw error;
    } finally {
      first.drained();
      await running.catch(() => {});
    }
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
