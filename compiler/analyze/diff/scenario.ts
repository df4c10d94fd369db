// A call with all that its decision depends on, and running it through a version's generated code.
import { ActionRuntime } from "../../../runtime/action-runtime.js";
import { inProcess } from "../../../runtime/execute/in-process.js";
import type { Outcome, Reason } from "../../../runtime/reason.js";
import { sourceNames, type RuleSet } from "../../../runtime/rule-set.js";
import { permanent, type Lookup, type SourceAdapter } from "../../../runtime/source.js";
import { isObject, type Fields } from "../../../runtime/values/read.js";
import type { RuleSetIr } from "../../check/ir.js";
import { lookupKey } from "./lookup-key.js";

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

export type Runner = (tool: string, scenario: Scenario) => Promise<Run>;

/** It runs one scenario at a time. */
export function runnerOf(ir: RuleSetIr, rules: RuleSet): Runner {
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
  return async (tool, given) => {
    [scenario, asked, readsClock] = [given, [], false];
    const { outcome, reasons } = await rail.decide(tool, given.args, given.ctx);
    return { outcome, reasons, asked, readsClock };
  };
}
