import { DAY_MS, HOUR_MS } from "./durations.js";
import { firstCallAt } from "./records.js";
import type { Db } from "./schema.js";
import { reseal } from "./segments/seal.js";

/** Short transactions, so that pruning holds up no call. */
const BATCH = 2_000;

/** Deletes one batch of what is no longer needed. True if there may be more. */
export async function prune(db: Db, now: number, retentionMs: number): Promise<boolean> {
  const oldest = now - retentionMs;
  const activity = db
    .selectFrom("actionrail_activity")
    .select("seq")
    .where("at", "<", oldest)
    .where("result", "!=", "running");
  const approvals = db
    .selectFrom("actionrail_approvals")
    .select("id")
    .where("expires_at", "<", oldest);
  const charges = db.selectFrom("actionrail_charges").select("seq").where("expires_at", "<", now);
  const calls = await db
    .deleteFrom("actionrail_activity")
    .where("seq", "in", activity.limit(BATCH))
    .returning("seq")
    .execute();
  await reseal(
    db,
    calls.map(({ seq }) => seq),
  );
  const deleted = [
    await db
      .deleteFrom("actionrail_approvals")
      .where("id", "in", approvals.limit(BATCH))
      .executeTakeFirst(),
    await db
      .deleteFrom("actionrail_charges")
      .where("seq", "in", charges.limit(BATCH))
      .executeTakeFirst(),
  ];
  await db.deleteFrom("actionrail_agents").where("seen_at", "<", oldest).execute();
  await db
    .deleteFrom("actionrail_lookups")
    .where("hour", "<", now - DAY_MS - HOUR_MS)
    .execute();
  // A list is marked as in use only now and then, so calls under it may be somewhat newer.
  const unused = Math.min(oldest, (await firstCallAt(db)) ?? oldest) - DAY_MS;
  await db.deleteFrom("actionrail_rule_lists").where("seen_at", "<", unused).execute();
  return calls.length >= BATCH || deleted.some(({ numDeletedRows }) => numDeletedRows >= BATCH);
}
