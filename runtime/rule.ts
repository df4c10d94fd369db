import { Fault } from "./fault.js";
import type { Reason, ReasonCode } from "./reason.js";
import { Verdict } from "./verdict.js";

export interface RuleSettings {
  readonly argument?: string;
  readonly onFail: "hold" | "block";
  /** The author's words for the model. */
  readonly message?: string;
  /** Set on a policy that reads the rows of a `let` lookup. */
  readonly readsRows?: boolean;
}

/** One policy, check or limit, without its predicate. */
export class Rule {
  readonly failure: Reason;
  /** The verdict when no other rule fails. */
  readonly onlyFailure: Verdict;

  constructor(
    readonly id: string,
    code: ReasonCode,
    readonly settings: RuleSettings,
  ) {
    const argument = settings.argument ?? null;
    this.failure = Object.freeze({ code, outcome: settings.onFail, argument, rule: id });
    this.onlyFailure = new Verdict(settings.onFail, Object.freeze([this.failure]), true);
  }

  /** Anything thrown blocks. Only our own faults are described: other errors may quote values. */
  reasonFor(thrown: unknown): Reason {
    const block = { ...this.failure, outcome: "block" } as const;
    if (!(thrown instanceof Fault)) return { ...block, code: "evaluation_error" };
    const { code, detail, argument = block.argument } = thrown;
    return { ...block, code, argument, detail };
  }
}

export function policy(id: string, settings: RuleSettings): Rule {
  return new Rule(id, "policy_failed", settings);
}

export function check(id: string, settings: RuleSettings): Rule {
  return new Rule(id, "grounding_failed", settings);
}

export function limit(id: string, settings: RuleSettings): Rule {
  return new Rule(id, "limit_exceeded", settings);
}
