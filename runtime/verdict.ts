import type { Decision } from "./decision.js";
import type { Outcome, Reason } from "./reason.js";

/** What the rules have found so far. */
export class Verdict {
  /** Set on a shared one, for a tool that shows no value: its Decision is then the same for every call. */
  decision: Decision | undefined = undefined;

  constructor(
    readonly outcome: Outcome,
    readonly reasons: readonly Reason[],
    /** The usual ones are made once for a tool, so that a call allocates none. */
    readonly shared?: true,
  ) {}

  with(reason: Reason): Verdict {
    const reasons: Reason[] = [];
    for (let i = 0; i < this.reasons.length; i++) {
      const known = this.reasons[i] as Reason;
      // A rule over a list gives each code once, however many elements fail.
      if (known.rule === reason.rule && known.code === reason.code) return this;
      reasons.push(known);
    }
    reasons.push(reason);
    return new Verdict(this.outcome === "block" ? "block" : reason.outcome, reasons);
  }
}
