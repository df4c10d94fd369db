// Keeps the stored segments equal to Activity. No call waits for it: a segment is sealed only once
// nothing can be added to it.
import { sql } from "kysely";
import type { Db } from "../schema.js";
import type { Session } from "../session.js";
import { pack, segmentOf, SEGMENT_SIZE } from "./segment.js";

/** Whoever deletes Activity or writes a segment has this turn. */
export const SEGMENTS_TURN = "segments";

/** The numbers of the first and last segments that are not sealed. The last is still filling. */
export async function unsealed(db: Db): Promise<{ first: number; last: number } | undefined> {
  const { rows } = await sql<{ first: number | null; last: number }>`
    SELECT (SELECT max(seq) FROM actionrail_activity) AS last,
      (SELECT min(seq) FROM actionrail_activity WHERE seq >=
        (SELECT coalesce(max(number) + 1, 0) * ${sql.lit(SEGMENT_SIZE)} FROM actionrail_segments)) AS first`.execute(
    db,
  );
  const [{ first, last } = { first: null, last: 0 }] = rows;
  return first === null ? undefined : { first: segmentOf(first), last: segmentOf(last) };
}

/** Seals up to `most` segments, in order, and each in a short transaction of its own. */
export async function seal(session: Session, most = Infinity): Promise<void> {
  const open = await session.read(unsealed);
  if (!open || open.first === open.last) return;
  // A call that has drawn an earlier `seq` may not have committed yet.
  if (!(await session.use((engine) => engine.outlastWriters(session.deadline())))) return;
  const sealNext = async (db: Db): Promise<boolean> => {
    const next = (await unsealed(db))?.first ?? Infinity;
    if (next < open.last) await write(db, next);
    return next + 1 < open.last;
  };
  for (let left = most; left > 0; left--)
    if (!(await session.transact([SEGMENTS_TURN], sealNext))) return;
}

/** Takes deleted calls out of their segments. */
export async function reseal(db: Db, deletedSeqs: readonly number[]): Promise<void> {
  for (const number of new Set(deletedSeqs.map(segmentOf))) {
    const { numDeletedRows } = await db
      .deleteFrom("actionrail_segments")
      .where("number", "=", number)
      .executeTakeFirst();
    if (numDeletedRows > 0) await write(db, number);
  }
}

async function write(db: Db, number: number): Promise<void> {
  const packed = await pack(db, number);
  if (packed) await db.insertInto("actionrail_segments").values(packed).execute();
}
