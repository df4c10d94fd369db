import { Ban, Check, Pause } from "lucide-react";
import type { ReactNode } from "react";
import type { ApprovalStatus, Mode } from "../../../runtime/execute/ledger.js";
import type { Outcome } from "../../../runtime/reason.js";
import type { ActivityResult } from "../../../runtime/store/schema.js";

export type Tone = Outcome | "plain" | "accent";

export const outcomes = {
  allow: { done: "Allowed", would: "Allowed", Icon: Check },
  hold: { done: "Held", would: "Would hold", Icon: Pause },
  block: { done: "Blocked", would: "Would block", Icon: Ban },
};

export const OUTCOMES = Object.keys(outcomes) as Outcome[];

export const resultWords: Record<ActivityResult, string> = {
  running: "Running",
  returned: "Ran",
  threw: "The tool threw",
  not_run: "Not run",
  unknown: "Outcome unknown",
};

const statuses: Record<ApprovalStatus, [string, Tone]> = {
  pending: ["Waiting", "hold"],
  approved: ["Approved", "allow"],
  spent: ["Approved, ran", "allow"],
  rejected: ["Rejected", "block"],
  withdrawn: ["Withdrawn", "plain"],
  expired: ["Expired", "plain"],
};

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

export function OutcomeBadge({ outcome, mode }: { outcome: Outcome; mode: Mode }): ReactNode {
  const { done, would, Icon } = outcomes[outcome];
  return (
    <Badge tone={outcome}>
      <Icon />
      {mode === "monitor" ? would : done}
    </Badge>
  );
}

export function StatusBadge({ status }: { status: ApprovalStatus }): ReactNode {
  return <Badge tone={statuses[status][1]}>{statuses[status][0]}</Badge>;
}
