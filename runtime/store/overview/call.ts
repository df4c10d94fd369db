import { findApproval } from "../approvals.js";
import { activityRecord, approvalRecord } from "../records.js";
import { ruleListsOf } from "../rule-lists.js";
import type { Db } from "../schema.js";
import { storable } from "../storable.js";
import { ruleResults } from "./rule-results.js";
import type { ActivityDetail } from "./types.js";

export async function callDetail(db: Db, id: string): Promise<ActivityDetail | undefined> {
  const row = await db
    .selectFrom("actionrail_activity")
    .selectAll()
    .where("id", "=", storable(id, 100))
    .executeTakeFirst();
  if (!row) return undefined;
  const record = activityRecord(row);
  const [rules = []] = await ruleListsOf(db, [row]);
  const approval = row.approval_id === null ? undefined : await findApproval(db, row.approval_id);
  return {
    ...record,
    version: row.version,
    rules: ruleResults(rules, record.report.reasons),
    approval: approval ? approvalRecord(approval, Date.now()) : null,
  };
}
