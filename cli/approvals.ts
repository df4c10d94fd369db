import type { ApprovalRecord } from "../runtime/store/index.js";
import { visible, visibleJson } from "../runtime/visible.js";
import { withExistingStore } from "./open-store.js";
import { userName } from "./process.js";

export interface ApprovalsOptions {
  readonly store?: string;
  readonly format?: "text" | "json";
  readonly by?: string;
  readonly note?: string;
}

export function listApprovals({ store: url, format }: ApprovalsOptions): Promise<number> {
  return withExistingStore(url, async (store) => {
    const pending = await store.approvals({ pending: true, limit: 1_000 });
    console.log(
      format === "json"
        ? visibleJson(pending)
        : pending.map(describe).join("\n\n") || "No call waits for review.",
    );
    return 0;
  });
}

export function settleApproval(
  id: string,
  status: "approved" | "rejected",
  { store: url, by, note }: ApprovalsOptions,
): Promise<number> {
  return withExistingStore(url, async (store) => {
    const before = await store.settle(id, status, { by: by || userName(), note });
    if (before === "pending") console.log(`The request is ${status}.`);
    else if (before) console.error(`error: the request is ${before}, not pending.`);
    else console.error("error: no request has this id. Give it in full, as `approvals list` does.");
    return before === "pending" ? 0 : 1;
  });
}

function describe({ id, agent, report, expiresAt }: ApprovalRecord): string {
  const held = report.reasons.map(({ rule }) => rule).join(", ") || "having no rule";
  const lines = [
    `${id}  ${agent}  until ${expiresAt.toISOString()}`,
    `  ${report.preview}`,
    `  ${report.tool} ${JSON.stringify(report.args)}`,
    `  held by ${held}`,
  ];
  // A model chose the exported values, and must not steer the reviewer's terminal.
  return lines.map(visible).join("\n");
}
