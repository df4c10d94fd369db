// Requests for review. Whoever changes one has the turn of its binding.
import type { Selectable } from "kysely";
import type { Approval, ApprovalStatus, Review } from "../execute/ledger.js";
import type { Db, Tables } from "./schema.js";
import type { Session } from "./session.js";
import { statement } from "./statement.js";
import { storable } from "./storable.js";

const OPEN = ["pending", "approved", "rejected"] as const;

type Row = Selectable<Tables["actionrail_approvals"]>;

export function statusAt({ status, expires_at }: Row, now: number): ApprovalStatus {
  return expires_at <= now && (OPEN as readonly string[]).includes(status) ? "expired" : status;
}

export function findApproval(db: Db, id: string): Promise<Row | undefined> {
  return db
    .selectFrom("actionrail_approvals")
    .selectAll()
    .where("id", "=", storable(id, 100))
    .executeTakeFirst();
}

const newestOpen = statement<
  { binding: string; now: number },
  Pick<Row, "id" | "status" | "version" | "holds">
>((db, { binding, now }) =>
  db
    .selectFrom("actionrail_approvals")
    .select(["id", "status", "version", "holds"])
    .where("binding", "=", binding)
    .where("expires_at", ">", now)
    .where("status", "in", OPEN)
    .orderBy("created_at", "desc"),
);

export async function openApproval(
  db: Db,
  binding: string,
  now: number,
): Promise<Approval | undefined> {
  const [row] = (await newestOpen(db, { binding, now })).rows;
  return row && { ...row, holds: JSON.parse(row.holds) as Approval["holds"] };
}

export async function settle(
  session: Session,
  id: string,
  status: "approved" | "rejected",
  { by, note }: Review,
  now: number,
): Promise<ApprovalStatus | undefined> {
  const found = await session.read((db) => findApproval(db, id));
  if (!found) return undefined;
  return session.transact([found.binding], async (db) => {
    const before = statusAt((await findApproval(db, id)) ?? found, now);
    if (before !== "pending") return before;
    const review = {
      reviewer: storable(by, 200),
      note: note ? storable(note, 2_000) : null,
    };
    await db
      .updateTable("actionrail_approvals")
      .set({ status, ...review, settled_at: now, expires_at: now + found.ttl_ms })
      .where("id", "=", id)
      .execute();
    return before;
  });
}
