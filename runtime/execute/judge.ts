// The states of an approval. Both stores and the in-process ledger apply this one function.
import { revised, type Decision } from "../decision.js";
import { refusal, type Reason } from "../reason.js";
import type { Approval, Attempt, Ruling } from "./ledger.js";

export interface Judged extends Ruling {
  readonly decision: Decision;
}

export function judge(
  ruled: Decision,
  more: readonly Reason[],
  open: Approval | undefined,
  { mode, version }: Attempt,
): Judged {
  // A rejection is not tied to the version: loosening the rule must not undo it.
  const rejection =
    open?.status === "rejected" ? refusal("rejected", "a reviewer rejected this call") : [];
  const decision = revised(ruled, [...more, ...rejection]);
  const ruling = (final: Decision, runs: boolean, rest?: Partial<Ruling>): Judged => ({
    decision: final,
    report: final.report,
    runs,
    ...rest,
  });

  if (mode === "monitor") return ruling(decision, true);
  if (decision.outcome === "block")
    return ruling(decision, false, { approvalId: rejection[0] && open?.id });

  const holds = decision.reasons.map(({ rule }) => rule);
  const seen = open?.version === version && holds.every((rule) => open.holds.includes(rule));
  if (seen && open.status === "approved") {
    return ruling(revised(decision), true, { closeAs: "spent", approvalId: open.id });
  }
  // A request left open would let the call run a second time.
  if (decision.outcome === "allow") return ruling(decision, true, { closeAs: "withdrawn" });
  if (seen) return ruling(decision, false, { approvalId: open.id });
  const request = { id: crypto.randomUUID(), status: "pending", version, holds } as const;
  return ruling(decision, false, { closeAs: "withdrawn", request, approvalId: request.id });
}
