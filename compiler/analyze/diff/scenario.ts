// A call with all that its decision depends on, and running it through a version's generated code.
import { ActionRuntime } from "../../../runtime/action-runtime.js";
import { inProcess } from "../../../runtime/execute/in-process.js";
import type { Outcome, Reason } from "../../../runtime/reason.js";
import { sourceNames } from "../../../runtime/rule-set.js";
import { permanent, type Lookup, type SourceAdapter } from "../../../runtime/source.js";
import { isObject, type Fields } from "../../../runtime/values/read.js";
import { interrupted, OutOfTime, type Countdown } from "./countdown.js";
import { lookupKey } from "./lookup-key.js";
import { STOPS, stoppable } from "./stoppable.js";
import type { Version } from "./version.js";

export interface Answer {
  readonly key: string;
  readonly values: readonly unknown[];
  /** Undefined if the Source fails. */
  readonly rows: readonly Fields[] | undefined;
}

export interface Scenario {
  readonly args: Fields;
  readonly ctx: Fields;
  readonly now: Date;
  /** Any other lookup finds nothing. */
  readonly answers: readonly Answer[];
}

export interface Run {
  readonly outcome: Outcome;
  readonly reasons: readonly Reason[];
  readonly asked: readonly (Answer & { readonly lookup: Lookup })[];
  readonly readsClock: boolean;
}

export type Runner = (scenario: Scenario, remainingMs: Countdown) => Promise<Run>;

/** It runs one scenario at a time. */
export async function loadRunner({ ir, tool }: Version, name: string): Promise<Runner> {
  const { loadRuleSet } = await import("../../load-module.js");
  const unmentioned = ir.unmentioned.filter((one) => one === name);
  const rules = await loadRuleSet({ ...ir, tools: tool ? [stoppable(tool)] : [], unmentioned });
  let [scenario, asked, readsClock] = [{} as Scenario, [] as Run["asked"][number][], false];
  const source: SourceAdapter = {
    lookup(lookup, values) {
      const [key, sent] = [lookupKey(lookup, ir), JSON.stringify(values)];
      const { rows } = scenario.answers.find(
        (one) => one.key === key && JSON.stringify(one.values) === sent,
      ) ?? { rows: [] };
      const real = rows?.map((row) => (isObject(row) ? row : {}));
      asked.push({ key, values, rows: real, lookup });
      if (!real) throw permanent("the Source fails");
      return { rows: real };
    },
    close: () => Promise.resolve(),
  };
  const rail = new ActionRuntime(rules, {
    sources: Object.fromEntries(sourceNames(rules).map((name) => [name, source])),
    now: () => ((readsClock = true), scenario.now),
    store: inProcess,
  });
  return async (given, remainingMs) => {
    [scenario, asked, readsClock] = [given, [], false];
    const ctx = Object.defineProperty({ ...given.ctx }, STOPS, { get: () => remainingMs() <= 0 });
    const { outcome, reasons } = await interrupted(remainingMs, () =>
      rail.decide(name, given.args, ctx),
    );
    // A run that was stopped has a made-up outcome.
    if (remainingMs() <= 0) throw new OutOfTime();
    return { outcome, reasons, asked, readsClock };
  };
}
