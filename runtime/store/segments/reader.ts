import type { Session } from "../session.js";
import { seal, unsealed } from "./seal.js";
import { pack, segmentOf, unpack, type PackedSegment, type Segment } from "./segment.js";

/** How many segments one query lists. Other work gets its turn between two. */
const BATCH = 32;
/** Ten million calls, in about 150 MB. Those beyond are read again each time. */
const MAX_KEPT = 2_500;
/** With more unsealed than this, no heartbeat is keeping up, and the reader seals them. */
const MAX_UNSEALED = 3;

export interface Range {
  readonly from?: number | undefined;
  readonly to?: number | undefined;
  /** A `seq`. */
  readonly before?: number | undefined;
}

type Head = Pick<PackedSegment, "number" | "calls">;

/** All of Activity as segments: the sealed ones, which it remembers, and the rows after them. */
export class SegmentReader {
  /** A sealed segment can only lose calls, so their count tells whether it has changed. */
  readonly #kept = new Map<number, { calls: number; segment: Segment }>();

  constructor(private readonly session: Session) {}

  /** The newest first. They have every call in the range, and may have others. */
  async *within({ from, to, before = Infinity }: Range): AsyncGenerator<Segment> {
    let below = segmentOf(before - 1) + 1;
    let open = await this.session.read(unsealed);
    if (open && open.last - open.first >= MAX_UNSEALED) {
      await seal(this.session);
      open = await this.session.read(unsealed);
    }
    if (open) {
      for (let number = Math.min(open.last, below - 1); number >= open.first; number--) {
        const packed = await this.session.read((db) => pack(db, number));
        if (packed) yield unpack(packed);
      }
      below = Math.min(below, open.first);
    }
    for (;;) {
      const heads = await this.#list(below, from, to);
      yield* await this.#load(heads);
      if (heads.length < BATCH) break;
      below = (heads.at(-1) as Head).number;
    }
    await this.#forgetPruned();
  }

  #list(below: number, from: number | undefined, to: number | undefined): Promise<Head[]> {
    return this.session.read((db) => {
      let query = db.selectFrom("actionrail_segments").select(["number", "calls"]);
      if (below !== Infinity) query = query.where("number", "<", bigint(below));
      if (from !== undefined) query = query.where("last_at", ">=", bigint(from));
      if (to !== undefined) query = query.where("first_at", "<", bigint(to));
      return query.orderBy("number", "desc").limit(BATCH).execute();
    });
  }

  async #load(heads: readonly Head[]): Promise<Segment[]> {
    const found = new Map<number, Segment | undefined>();
    for (const { number, calls } of heads) {
      const kept = this.#kept.get(number);
      found.set(number, kept?.calls === calls ? kept.segment : undefined);
    }
    const missing = [...found.keys()].filter((number) => !found.get(number));
    if (missing.length > 0) {
      const rows = await this.session.read((db) =>
        db.selectFrom("actionrail_segments").selectAll().where("number", "in", missing).execute(),
      );
      for (const row of rows) {
        const segment = unpack(row);
        found.set(row.number, segment);
        this.#kept.delete(row.number);
        if (this.#kept.size < MAX_KEPT) this.#kept.set(row.number, { calls: row.calls, segment });
      }
    }
    return [...found.values()].filter((segment) => segment !== undefined);
  }

  async #forgetPruned(): Promise<void> {
    const oldest = await this.session.read((db) =>
      db
        .selectFrom("actionrail_segments")
        .select("number")
        .orderBy("number")
        .limit(1)
        .executeTakeFirst(),
    );
    for (const number of this.#kept.keys())
      if (number < (oldest?.number ?? Infinity)) this.#kept.delete(number);
  }
}

/** PostgreSQL refuses to compare its integers with a fraction, or with a number too large for them. */
function bigint(bound: number): number {
  return Math.max(Number.MIN_SAFE_INTEGER, Math.min(Math.ceil(bound), Number.MAX_SAFE_INTEGER));
}
