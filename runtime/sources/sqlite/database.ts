import { statSync, type Stats } from "node:fs";
import type Sqlite from "better-sqlite3";
import { MAX_ANSWER_BYTES, MAX_ROWS, permanent, SourceError } from "../../source.js";
import { sizeOf } from "../sql/rows.js";
import type { SqliteValue } from "./dialect.js";
import { openFile } from "./open-file.js";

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
  readonly schema: unknown;
  columns?: readonly string[];
}

interface Open {
  readonly connection: Sqlite.Database;
  readonly begin: Sqlite.Statement;
  readonly end: Sqlite.Statement;
  readonly schemaVersion: Sqlite.Statement;
}

function open(path: string): Open {
  // No busy timeout: waiting for a lock would block the event loop.
  const connection = openFile(path, { readonly: true, fileMustExist: true, timeout: 0 });
  try {
    const schemaVersion = connection.prepare("PRAGMA schema_version").pluck();
    return {
      connection,
      schemaVersion,
      begin: connection.prepare("BEGIN"),
      end: connection.prepare("ROLLBACK"),
    };
  } catch (error) {
    connection.close();
    throw error;
  }
}

/** A read-only connection to one file, opened when first needed. */
export class Database {
  #open: Open | undefined;
  #schema: unknown;
  #file: Stats | undefined;
  readonly #prepared = new Map<string, Prepared>();

  constructor(readonly path: string) {}

  /**
   * Runs `work` in one reading transaction, which spares its statements a file lock each. It must
   * not wait: a writer in this process could never get its turn.
   */
  reading<T>(work: () => T): T {
    const file = statSync(this.path, { throwIfNoEntry: false });
    // After another file is moved or copied over it, an open handle would go on showing the old one.
    if (file?.ino !== this.#file?.ino || file?.ctimeMs !== this.#file?.ctimeMs) this.close();
    if (!file) throw new SourceError("the database file does not exist");
    this.#file = file;
    const { connection, begin, end, schemaVersion } = (this.#open ??= open(this.path));
    begin.run();
    try {
      this.#schema = schemaVersion.get();
      return work();
    } finally {
      if (connection.inTransaction) end.run();
    }
  }

  /** Only within `reading`. */
  prepare(sql: string, parameters: readonly SqliteValue[]): Prepared {
    const [{ connection }, file] = [this.#open as Open, this.#file as Stats];
    const known = this.#prepared.get(sql);
    if (known?.statement.database.open && known.schema === this.#schema) return known;

    const statement = connection.prepare<SqliteValue[], unknown[]>(sql);
    // A read-only connection alone would still run ATTACH, PRAGMA and VACUUM INTO.
    if (!statement.reader || !statement.readonly) throw permanent("the query does not only read");
    const steps = connection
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
    const prepared = {
      statement: statement.raw().safeIntegers(),
      plan,
      slow,
      schema: this.#schema,
    };
    this.#prepared.set(sql, prepared);
    return prepared;
  }

  close(): void {
    this.#open?.connection.close();
    this.#open = undefined;
  }
}

export function read(prepared: Prepared, parameters: readonly SqliteValue[]): Result {
  const { statement } = prepared;
  const lists: unknown[][] = [];
  let bytes = 0;
  for (const list of statement.iterate(...parameters)) {
    for (const value of list) bytes += sizeOf(value);
    if (lists.push(list) > MAX_ROWS || bytes > MAX_ANSWER_BYTES) break;
  }
  // Read last: SQLite notices a changed schema only when the statement runs.
  return { columns: (prepared.columns ??= statement.columns().map(({ name }) => name)), lists };
}
