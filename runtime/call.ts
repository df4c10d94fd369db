import type { DecideOptions } from "./options.js";
import type { Rule } from "./rule.js";
import type { Timestamp } from "./values/instant.js";
import { timestamp } from "./values/read.js";
import type { Verdict } from "./verdict.js";

/** One call being decided. Generated code tells it which rules failed. */
export class Call {
  // Assigned in the constructor: V8 runs field initializers as one more function call.
  declare verdict: Verdict;
  declare private readonly options: DecideOptions | undefined;
  declare private time: Timestamp | undefined;

  constructor(allow: Verdict, options: DecideOptions | undefined) {
    this.verdict = allow;
    this.options = options;
    this.time = undefined;
  }

  get now(): Timestamp {
    return (this.time ??= timestamp(this.options?.now ? this.options.now() : new Date()));
  }

  /** The rule's condition is false. */
  fail(rule: Rule): void {
    this.verdict =
      this.verdict.outcome === "allow" ? rule.onlyFailure : this.verdict.with(rule.failure);
  }

  /** The rule's condition could not be evaluated. */
  fault(rule: Rule, thrown: unknown): void {
    this.verdict = this.verdict.with(rule.reasonFor(thrown));
  }
}
