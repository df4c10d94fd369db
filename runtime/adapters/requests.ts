// Our requests for review, as adapters settle them. Identical calls share one, and others can settle it too.
import { internalsOf } from "../action-runtime.js";
import type { Review } from "../execute/ledger.js";
import type { Rail } from "./gate.js";

export type Answer = "approved" | "rejected";

/** It rejects unless the request then has this answer, whoever gave it. */
export async function settle(
  rail: Rail,
  approvalId: string | undefined,
  answer: Answer,
  review: Review,
): Promise<void> {
  if (approvalId === undefined) return;
  try {
    await rail[answer === "approved" ? "approve" : "reject"](approvalId, review);
  } catch (error) {
    if ((await internalsOf(rail).host.ledger.statusOf(approvalId)) !== answer) throw error;
  }
}

/** For a call that is decided again next. If another reviewer was quicker, theirs is the answer that counts. */
export function offer(
  rail: Rail,
  approvalId: string,
  approved: boolean,
  review: Review,
): Promise<void> {
  return rail[approved ? "approve" : "reject"](approvalId, review).catch(() => {});
}

/** A reviewer is asked once. On resume the identical calls find their request settled. */
export function oneForEachRequest<Call extends { readonly approvalId: string }>(
  calls: readonly Call[],
): Call[] {
  return [...new Map(calls.map((call) => [call.approvalId, call])).values()];
}
