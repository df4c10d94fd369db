import {
  MAX_ANSWER_BYTES,
  MAX_ROWS,
  SourceError,
  tooManyBytes,
  tooManyRows,
  type Row,
} from "../source.js";

/** Collects a SQL answer within the limits. Drivers give lists, as their objects drop a repeated column. */
export class RowCollector {
  readonly rows: Row[] = [];
  #bytes = 0;

  constructor(private readonly columns: readonly string[]) {
    if (columns.length === 0)
      throw new SourceError("the query selects no column", { permanent: true });
    if (columns.length > 1 && new Set(columns).size < columns.length) {
      throw new SourceError("the query selects two columns of one name", { permanent: true });
    }
  }

  add(values: readonly unknown[]): void {
    const row: Record<string, unknown> = this.columns.includes("__proto__")
      ? (Object.create(null) as Row)
      : {};
    for (const [i, column] of this.columns.entries()) {
      const value = values[i];
      this.#bytes +=
        typeof value === "string" || Buffer.isBuffer(value) ? Buffer.byteLength(value) : 8;
      row[column] = value;
    }
    if (this.rows.push(row) > MAX_ROWS) throw tooManyRows();
    if (this.#bytes > MAX_ANSWER_BYTES) throw tooManyBytes();
  }
}
