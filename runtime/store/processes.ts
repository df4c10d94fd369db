// The processes that may hold locks, and what becomes of those that have ended.
import { inChunks } from "./batches.js";
import type { Engine } from "./engine.js";
import type { Db } from "./schema.js";

export async function markSeen(
  db: Db,
  engine: Engine,
  id: string,
  lease_ms: number,
): Promise<void> {
  const { now } = engine;
  await engine.barBurial(db, id);
  await db
    .insertInto("actionrail_processes")
    .values({ id, seen_at: now, lease_ms })
    .onConflict((conflict) => conflict.column("id").doUpdateSet({ seen_at: now }))
    .execute();
}

/** Frees the locks of processes that have ended, and marks their running calls as unknown. */
export async function bury(db: Db, processIds: readonly string[]): Promise<void> {
  for (const ids of inChunks(processIds)) {
    await db
      .updateTable("actionrail_activity")
      .set({ result: "unknown", process_id: null })
      .where("process_id", "in", ids)
      .execute();
    await db.deleteFrom("actionrail_locks").where("process_id", "in", ids).execute();
    await db.deleteFrom("actionrail_processes").where("id", "in", ids).execute();
  }
}

export async function buryTheDead(db: Db, engine: Engine, ownId: string): Promise<void> {
  await bury(db, await theDead(db, engine, ownId));
}

export async function theDead(db: Db, engine: Engine, ownId: string): Promise<string[]> {
  const others = await db
    .selectFrom("actionrail_processes")
    .select("id")
    // A process that was taken for dead may have written since.
    .union(
      db
        .selectFrom("actionrail_activity")
        .select("process_id as id")
        .where("process_id", "is not", null)
        .$castTo<{ id: string }>(),
    )
    .execute();
  return engine.deadAmong(
    db,
    others.map(({ id }) => id).filter((id) => id !== ownId),
  );
}
