import { approvalRecord } from "../records.js";
import { ruleListsOf } from "../rule-lists.js";
import type { Db } from "../schema.js";
import { ruleResults } from "./rule-results.js";
import type { ReviewQueue } from "./types.js";

const MAX_PENDING = 200;
const MAX_SETTLED = 20;

export async function reviewQueue(db: Db): Promise<ReviewQueue> {
  const now = Date.now();
  const all = db.selectFrom("actionrail_approvals");
  const open = all.where("status", "=", "pending").where("expires_at", ">", now);
  const rows = await open.selectAll().orderBy("expires_at").limit(MAX_PENDING).execute();
  const { total } =
    rows.length < MAX_PENDING
      ? { total: rows.length }
      : await open.select((eb) => eb.fn.countAll<number>().as("total")).executeTakeFirstOrThrow();
  const settled = await all
    .selectAll()
    .where("settled_at", "is not", null)
    .orderBy("settled_at", "desc")
    .limit(MAX_SETTLED)
    .execute();
  const requests = rows.map((row) => ({ row, record: approvalRecord(row, now) }));
  const lists = await ruleListsOf(
    db,
    requests.map(({ row, record }) => ({ ...row, tool: record.report.tool })),
  );
  const pending = requests.map(({ record }, i) => ({
    ...record,
    rules: ruleResults(lists[i] ?? [], record.report.reasons).filter(
      ({ reasons }) => reasons.length > 0,
    ),
  }));
  return { total, pending, settled: settled.map((row) => approvalRecord(row, now)) };
}
