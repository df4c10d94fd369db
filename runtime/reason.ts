export type Outcome = "allow" | "hold" | "block";

export type ReasonCode =
  | "policy_failed"
  | "grounding_failed"
  | "invalid_argument"
  | "missing_context"
  | "evaluation_error"
  | "source_unavailable"
  | "unknown_tool"
  | "limit_exceeded"
  | "rejected"
  | "lock_timeout"
  | "store_unavailable";

/** Why a call was held or blocked. It never carries a value, so it is safe to log. */
export interface Reason {
  readonly code: ReasonCode;
  readonly outcome: "hold" | "block";
  /** The argument at fault, or null when the reason concerns the whole call. */
  readonly argument: string | null;
  /** The rule's id, such as `issue_refund/amount/policy`, or null when no rule was reached. */
  readonly rule: string | null;
  /** Fixed text on what could not be evaluated, for the developer. */
  readonly detail?: string;
}

export const noReasons: readonly Reason[] = Object.freeze([]);

/** A block that comes before any rule. */
export function refusal(code: ReasonCode, detail: string): readonly Reason[] {
  return [{ code, outcome: "block", argument: null, rule: null, detail }];
}
