// What `diff` finds.
import type { Outcome, Reason } from "../../../runtime/reason.js";
import type { Fields } from "../../../runtime/values/read.js";

export type Verdict = "same" | "stricter" | "looser" | "mixed" | "unknown";

export type Direction = "looser" | "stricter";

export interface ToolDiff {
  /** `*` stands for every tool that neither version knows. */
  readonly tool: string;
  readonly verdict: Verdict;
  /** What could be neither proved nor shown. */
  readonly reason?: string | undefined;
  readonly examples: readonly Example[];
  readonly changes: readonly Change[];
}

/** A call on which the two generated modules were seen to differ. */
export interface Example {
  readonly args: Fields;
  readonly ctx: Fields;
  readonly rows: readonly ExampleLookup[];
  /** Set where a rule read the clock. */
  readonly now?: string | undefined;
  readonly before: Outcome;
  readonly after: Outcome;
  /** Those of the version that gives the worse outcome. */
  readonly reasons: readonly Reason[];
}

export interface ExampleLookup {
  readonly source: string;
  readonly query?: string | undefined;
  readonly path?: string | undefined;
  readonly params: Fields;
  /** Null if the Source fails. */
  readonly rows: readonly Fields[] | null;
}

export interface Change {
  readonly kind: "rule" | "limit" | "lock" | "export" | "tool";
  readonly text: string;
  /** Set where it bears on the verdict by itself, as no single call can show it. */
  readonly effect?: Direction | "unknown";
}

export function verdictOf(isLooser: boolean, isStricter: boolean): Verdict {
  if (isLooser) return isStricter ? "mixed" : "looser";
  return isStricter ? "stricter" : "same";
}
