import { sql } from "kysely";
import { inChunks } from "./batches.js";
import type { Engine } from "./engine.js";
import { bury } from "./processes.js";
import type { Db } from "./schema.js";
import { statement } from "./statement.js";

/**
 * Takes all the locks or none, and borrows those of the enclosing calls. Gives the calls whose locks
 * it then relies on. `hashes` are sorted, so that two transactions never wait on each other.
 */
export async function takeLocks(
  db: Db,
  engine: Engine,
  hashes: readonly string[],
  { call_id, process_id }: { call_id: string; process_id: string },
  enclosing: readonly string[],
): Promise<string[] | undefined> {
  const lenders = await locksOf(db, enclosing);
  const missing = hashes.filter((hash) => !lenders.has(hash));
  const rivals = new Set<string>();
  for (const chunk of inChunks(missing)) {
    const { numInsertedOrUpdatedRows: taken } = await db
      .insertInto("actionrail_locks")
      .values(chunk.map((hash) => ({ hash, call_id, process_id })))
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirst();
    if (Number(taken) === chunk.length) continue;
    const holders = await db
      .selectFrom("actionrail_locks")
      .select("process_id")
      .where("hash", "in", chunk)
      .execute();
    for (const holder of holders)
      if (holder.process_id !== process_id) rivals.add(holder.process_id);
    await releaseLocks(db, [call_id]);
    await bury(db, await engine.deadAmong(db, [...rivals]));
    return undefined;
  }
  return [...new Set(hashes.map((hash) => lenders.get(hash) ?? call_id))];
}

/** The call that holds each lock, by its hash. */
async function locksOf(db: Db, callIds: readonly string[]): Promise<Map<string, string>> {
  if (callIds.length === 0) return new Map();
  const rows = await db
    .selectFrom("actionrail_locks")
    .select(["hash", "call_id"])
    .where("call_id", "in", callIds)
    .execute();
  return new Map(rows.map(({ hash, call_id }) => [hash, call_id]));
}

export async function releaseLocks(db: Db, callIds: readonly string[]): Promise<void> {
  await db.deleteFrom("actionrail_locks").where("call_id", "in", callIds).execute();
}

const anyLock = statement<{ callId: string }>((db, { callId }) =>
  db.selectFrom("actionrail_locks").select("hash").where("call_id", "=", callId).limit(sql.lit(1)),
);

export async function holdsLocks(db: Db, callId: string): Promise<boolean> {
  return (await anyLock(db, { callId })).rows.length > 0;
}
