// All that a filter asks of a call besides its names and time, as the bits of one number. They are
// stored, so a bit keeps its meaning. Every call has an outcome, so 0 stands for no call.
import type { Report } from "../../decision.js";
import type { Mode } from "../../execute/ledger.js";
import type { Outcome, ReasonCode } from "../../reason.js";

export const OUTCOME_BITS = 0b11;
export const OUTCOMES: Readonly<Record<Outcome, number>> = { allow: 1, hold: 2, block: 3 };
export const MONITORED = 1 << 2;
export const COVERED = 1 << 3;
export const REASONS: Readonly<Record<ReasonCode, number>> = {
  policy_failed: 1 << 4,
  grounding_failed: 1 << 5,
  invalid_argument: 1 << 6,
  missing_context: 1 << 7,
  evaluation_error: 1 << 8,
  source_unavailable: 1 << 9,
  unknown_tool: 1 << 10,
  limit_exceeded: 1 << 11,
  rejected: 1 << 12,
  lock_timeout: 1 << 13,
  store_unavailable: 1 << 14,
};
export const REASON_BITS = Object.values(REASONS).reduce((all, bit) => all | bit);

export function traitsOf({ outcome, covered, reasons }: Report, mode: Mode): number {
  return reasons.reduce(
    (traits, { code }) => traits | REASONS[code],
    OUTCOMES[outcome] | (mode === "monitor" ? MONITORED : 0) | (covered ? COVERED : 0),
  );
}
