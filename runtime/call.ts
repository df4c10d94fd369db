import type { DecideOptions } from "./options.js";
import type { Rule } from "./rule.js";
import type { Timestamp } from "./values/instant.js";
import { timestamp } from "./values/read.js";
import type { Verdict } from "./verdict.js";

/** One call being decided. Generated code tells it which rules failed. */
export class Call {
  private time: Timestamp | undefined = undefined;

  constructor(
    public verdict: Verdict,
    private readonly options: DecideOptions | undefined,
  ) {}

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
