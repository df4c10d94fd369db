import type { ApprovalStatus, Approval, Store } from "./ledger.js";

interface Kept extends Approval {
  status: ApprovalStatus;
  expiresAt: number;
  readonly binding: string;
}

/** In place of a store: approvals that last as long as the runtime, and no Activity or limits. */
export const inProcess: Store = {
  attach({ now, approvalTtlMs }) {
    const byId = new Map<string, Kept>();
    const byBinding = new Map<string, Kept>();
    const unexpired = (kept: Kept | undefined): Kept | undefined =>
      kept && kept.expiresAt > now() ? kept : undefined;
    const statusOf = (id: string): ApprovalStatus | undefined =>
      unexpired(byId.get(id))?.status ?? (byId.has(id) ? "expired" : undefined);
    return {
      admit({ binding }, judge) {
        const open = unexpired(byBinding.get(binding));
        const ruling = judge(open, []);
        if (open && ruling.closeAs) {
          open.status = ruling.closeAs;
          byBinding.delete(binding);
        }
        if (ruling.request) {
          for (const old of byId.values()) {
            if (unexpired(old)) break;
            byId.delete(old.id);
            if (byBinding.get(old.binding) === old) byBinding.delete(old.binding);
          }
          const kept = { ...ruling.request, binding, expiresAt: now() + approvalTtlMs };
          byId.set(kept.id, kept);
          byBinding.set(binding, kept);
        }
        return Promise.resolve(ruling);
      },
      settle(id, status) {
        const before = statusOf(id);
        if (before === "pending")
          Object.assign(byId.get(id) as Kept, { status, expiresAt: now() + approvalTtlMs });
        return Promise.resolve(before);
      },
      statusOf: (id) => Promise.resolve(statusOf(id)),
    };
  },
  close: () => Promise.resolve(),
};
