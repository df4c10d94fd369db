import { inChunks } from "../batches.js";
import { activityRecord, type ActivityRecord } from "../records.js";
import type { SegmentReader } from "../segments/reader.js";
import type { Session } from "../session.js";
import { matching } from "./matching.js";
import type { ActivityFilter, ActivityPage } from "./types.js";

export async function feed(
  session: Session,
  segments: SegmentReader,
  filter: ActivityFilter,
  before: number,
  limit: number,
): Promise<ActivityPage> {
  if (!(Number.isInteger(limit) && limit > 0))
    throw new TypeError("A page's `limit` must be a positive integer.");
  // One more than the page tells whether there is a next.
  const seqs: number[] = [];
  for await (const segment of segments.within({ ...filter, before })) {
    for (const place of matching(segment, filter))
      if (segment.start + place < before && seqs.push(segment.start + place) > limit) break;
    if (seqs.length > limit) break;
  }
  const calls: ActivityRecord[] = [];
  for (const chunk of inChunks(seqs.slice(0, limit))) {
    const rows = await session.read((db) =>
      db
        .selectFrom("actionrail_activity")
        .selectAll()
        .where("seq", "in", chunk)
        .orderBy("seq", "desc")
        .execute(),
    );
    calls.push(...rows.map(activityRecord));
  }
  return { calls, next: seqs.length > limit ? (seqs[limit - 1] as number) : null };
}
