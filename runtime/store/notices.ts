// Which holds are still to be announced. It is in the store, so that a restart loses none and two
// Consoles do not both send one.
import { approvalRecord, type ApprovalRecord } from "./records.js";
import type { Db } from "./schema.js";
import type { Session } from "./session.js";

const BATCH = 20;

export interface Notice {
  readonly approval: ApprovalRecord;
  /** How often it has been tried before. */
  readonly attempts: number;
}

export class Notices {
  constructor(private readonly session: Session) {}

  /** Takes the pending holds that are due. They are due again in `leaseMs` unless `postpone` is called. */
  async claim(leaseMs: number): Promise<Notice[]> {
    const now = Date.now();
    const due = (db: Db) =>
      db
        .selectFrom("actionrail_approvals")
        .selectAll()
        .where("status", "=", "pending")
        .where("expires_at", ">", now)
        .where("notify_at", "<=", now)
        .orderBy("created_at")
        .limit(BATCH)
        .execute();
    // Most of the time there is none, which needs no write lock.
    if ((await this.session.read(due)).length === 0) return [];
    return this.session.transact(["notices"], async (db) => {
      const rows = await due(db);
      for (const { id, notify_attempts } of rows) {
        await db
          .updateTable("actionrail_approvals")
          .set({ notify_at: now + leaseMs, notify_attempts: notify_attempts + 1 })
          .where("id", "=", id)
          .execute();
      }
      return rows.map((row) => ({
        approval: approvalRecord(row, now),
        attempts: row.notify_attempts,
      }));
    });
  }

  /** Null is for good. */
  async postpone(approvalId: string, until: number | null): Promise<void> {
    await this.session.transact([], (db) =>
      db
        .updateTable("actionrail_approvals")
        .set({ notify_at: until })
        .where("id", "=", approvalId)
        .execute(),
    );
  }
}
