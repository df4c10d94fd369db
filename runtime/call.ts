import type { DecideOptions } from "./options.js";
import { noReasons, type Outcome, type Reason } from "./reason.js";
import type { Rule } from "./rule.js";
import type { Timestamp } from "./values/instant.js";
import { timestamp } from "./values/read.js";

/** One call being decided. Generated code tells it which rules failed, and it composes them. */
export class Call {
  // Assigned in the constructor: V8 runs field initializers as one more function call.
  declare outcome: Outcome;
  declare reasons: readonly Reason[];
  declare private readonly options: DecideOptions | undefined;
  declare private time: Timestamp | undefined;

  constructor(options: DecideOptions | undefined) {
    this.outcome = "allow";
    this.reasons = noReasons;
    this.options = options;
    this.time = undefined;
  }

  get now(): Timestamp {
    return (this.time ??= timestamp(this.options?.now ? this.options.now() : new Date()));
  }

  /** The rule's condition is false. */
  fail(rule: Rule): void {
    if (this.reasons !== noReasons) return this.add(rule.failure);
    this.reasons = rule.onlyFailure;
    this.outcome = rule.failure.outcome;
  }

  /** The rule's condition could not be evaluated. */
  fault(rule: Rule, thrown: unknown): void {
    this.add(rule.reasonFor(thrown));
  }

  private add(reason: Reason): void {
    const reasons: Reason[] = [];
    for (const known of this.reasons) {
      // A rule over a list gives each code once, however many elements fail.
      if (known.rule === reason.rule && known.code === reason.code) return;
      reasons.push(known);
    }
    reasons.push(reason);
    this.reasons = reasons;
    if (this.outcome !== "block") this.outcome = reason.outcome;
  }
}
