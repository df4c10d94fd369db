import { statSync, type Stats } from "node:fs";
import Sqlite from "better-sqlite3";
import { MAX_ANSWER_BYTES, MAX_ROWS, permanent, SourceError } from "../../source.js";
import { sizeOf } from "../sql/rows.js";
import type { SqliteValue } from "./dialect.js";

const MAX_STATEMENTS = 500;
/** One pass over a file of this size takes a few milliseconds. */
const SMALL_FILE_BYTES = 4_000_000;

export interface Result {
  readonly columns: readonly string[];
  /** Reading stops just past a limit. */
  readonly lists: readonly unknown[][];
}

export interface Prepared {
  readonly statement: Sqlite.Statement<SqliteValue[], unknown[]>;
  readonly plan: readonly string[];
  /** Set where it may run long. The driver blocks the event loop, and cannot be interrupted. */
  slow: boolean;
}

/** A read-only connection to one file, opened when first needed. */
export class Database {
  #connection: Sqlite.Database | undefined;
  #file: Stats | undefined;
  readonly #prepared = new Map<string, Prepared>();

  constructor(readonly path: string) {}

  prepare(sql: string, parameters: readonly SqliteValue[]): Prepared {
    const file = statSync(this.path, { throwIfNoEntry: false });
    // After another file is moved or copied over it, an open handle would go on showing the old one.
    if (file?.ino !== this.#file?.ino || file?.ctimeMs !== this.#file?.ctimeMs) this.close();
    if (!file) throw new SourceError("the database file does not exist");
    this.#file = file;
    const known = this.#prepared.get(sql);
    if (known?.statement.database.open) return known;

    // No busy timeout: waiting for a lock would block the event loop.
    this.#connection ??= new Sqlite(this.path, { readonly: true, fileMustExist: true, timeout: 0 });
    const statement = this.#connection.prepare<SqliteValue[], unknown[]>(sql);
    // A read-only connection alone would still run ATTACH, PRAGMA and VACUUM INTO.
    if (!statement.reader || !statement.readonly) throw permanent("the query does not only read");
    const steps = this.#connection
      .prepare<SqliteValue[], { detail: string }>(`EXPLAIN QUERY PLAN ${sql}`)
      .all(...parameters);
    const plan = steps.map(({ detail }) => detail);
    const passes = plan.filter((step) =>
      /^(?:SCAN (?!CONSTANT)|RECURSIVE)|AUTOMATIC/.test(step),
    ).length;
    const slow =
      known?.slow === true ||
      passes > (file.size <= SMALL_FILE_BYTES ? 1 : 0) ||
      plan.some((step) => step.includes("VIRTUAL TABLE"));
    if (this.#prepared.size >= MAX_STATEMENTS) this.#prepared.clear();
    const prepared = { statement: statement.raw().safeIntegers(), plan, slow };
    this.#prepared.set(sql, prepared);
    return prepared;
  }

  close(): void {
    this.#connection?.close();
    this.#connection = undefined;
  }
}

export function read({ statement }: Prepared, parameters: readonly SqliteValue[]): Result {
  const lists: unknown[][] = [];
  let bytes = 0;
  for (const list of statement.iterate(...parameters)) {
    for (const value of list) bytes += sizeOf(value);
    if (lists.push(list) > MAX_ROWS || bytes > MAX_ANSWER_BYTES) break;
  }
  // Read last: SQLite notices a changed schema only when the statement runs.
  return { columns: statement.columns().map(({ name }) => name), lists };
}
