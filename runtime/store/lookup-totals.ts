// What an agent's lookups in one Source came to, by the hour.
import type { Db, Tables } from "./schema.js";

/** Bands that grow by 9% give a quantile to within 5%, and unlike quantiles they add up. */
const BANDS_PER_DOUBLING = 8;
const SHORTEST_MS = 0.001;

export type LookupRow = Tables["actionrail_lookups"];

export class LookupTotals {
  lookups = 0;
  errors = 0;
  lastError: { at: number; message: string } | undefined;
  /** How many lookups took a time in each band. */
  readonly #bands = new Map<number, number>();

  addLookup(ms: number): void {
    this.#addBand(Math.round(Math.log2(Math.max(ms, SHORTEST_MS)) * BANDS_PER_DOUBLING), 1);
  }

  addErrors(errors: number, at: number, message: string): void {
    this.errors += errors;
    if (at >= (this.lastError?.at ?? -Infinity)) this.lastError = { at, message };
  }

  addRow({ latencies, errors, error_at, error }: LookupRow): this {
    for (const [band, count] of JSON.parse(latencies) as [number, number][])
      this.#addBand(band, count);
    if (error_at !== null && error !== null) this.addErrors(errors, error_at, error);
    return this;
  }

  toRow(key: Pick<LookupRow, "hour" | "agent" | "source">): LookupRow {
    return {
      ...key,
      latencies: JSON.stringify([...this.#bands]),
      errors: this.errors,
      error_at: this.lastError?.at ?? null,
      error: this.lastError?.message ?? null,
    };
  }

  quantileMs(share: number): number | null {
    let left = share * this.lookups;
    for (const [band, count] of [...this.#bands].sort(([a], [b]) => a - b))
      if ((left -= count) <= 0) return Number((2 ** (band / BANDS_PER_DOUBLING)).toPrecision(3));
    return null;
  }

  #addBand(band: number, count: number): void {
    this.lookups += count;
    this.#bands.set(band, (this.#bands.get(band) ?? 0) + count);
  }
}

/** Replicas share a row, so it needs the agent's turn. */
export async function addLookups(db: Db, row: LookupRow): Promise<void> {
  const { hour, agent, source } = row;
  const stored = await db
    .selectFrom("actionrail_lookups")
    .selectAll()
    .where((eb) => eb.and({ hour, agent, source }))
    .executeTakeFirst();
  const sum = stored ? new LookupTotals().addRow(stored).addRow(row).toRow(row) : row;
  await db
    .insertInto("actionrail_lookups")
    .values(sum)
    .onConflict((conflict) => conflict.columns(["hour", "agent", "source"]).doUpdateSet(sum))
    .execute();
}
