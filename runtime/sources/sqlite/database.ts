import { statSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { SourceError, type Answer, type Row } from "../../source.js";
import { RowCollector } from "../rows.js";
import { fromSqlite, type SqliteValue } from "./values.js";

/** Called for each row whose key the database matched. Its argument says if it matched exactly. */
export const KEY_FUNCTION = "actionrail_key";

const MAX_STATEMENTS = 500;

export interface Statement {
  readonly sql: string;
  readonly parameters: readonly SqliteValue[];
}

/** A read-only connection to one file, opened when first needed. */
export class Database {
  #connection: Sqlite.Database | undefined;
  #inode = 0;
  readonly #prepared = new Map<string, Sqlite.Statement<SqliteValue[], unknown[]>>();
  #exactKeys = false;
  #matchedLoosely = false;

  constructor(private readonly path: string) {}

  answer(statement: Statement): Answer {
    const connection = this.#open();
    const rows = this.#rows(connection, statement, false);
    return this.#matchedLoosely
      ? { rows, exactRows: this.#rows(connection, statement, true) }
      : { rows };
  }

  close(): void {
    this.#connection?.close();
    this.#connection = undefined;
    this.#prepared.clear();
  }

  #open(): Sqlite.Database {
    const file = statSync(this.path, { throwIfNoEntry: false });
    // After the file is swapped for another, an open handle would go on reading the old one.
    if (file?.ino !== this.#inode) this.close();
    if (!file) throw new SourceError("the database file does not exist");
    this.#inode = file.ino;
    // No busy timeout: waiting for a lock would freeze the event loop.
    return (this.#connection ??= new Sqlite(this.path, {
      readonly: true,
      fileMustExist: true,
      timeout: 0,
    })
      .defaultSafeIntegers()
      .function(KEY_FUNCTION, { safeIntegers: false, directOnly: true }, (exact: unknown) => {
        if (exact === 0) this.#matchedLoosely = true;
        return exact === 0 && this.#exactKeys ? 0 : 1;
      }));
  }

  #rows(connection: Sqlite.Database, { sql, parameters }: Statement, exactKeys: boolean): Row[] {
    this.#exactKeys = exactKeys;
    this.#matchedLoosely = false;
    const statement = this.#prepare(connection, sql);
    // The columns are read after the first step, when SQLite has noticed a changed schema.
    const collect = (): RowCollector =>
      new RowCollector(statement.columns().map(({ name }) => name));
    let collector: RowCollector | undefined;
    for (const values of statement.iterate(...parameters))
      (collector ??= collect()).add(values.map(fromSqlite));
    return (collector ?? collect()).rows;
  }

  #prepare(connection: Sqlite.Database, sql: string): Sqlite.Statement<SqliteValue[], unknown[]> {
    const known = this.#prepared.get(sql);
    if (known) return known;
    const statement = connection.prepare<SqliteValue[], unknown[]>(sql);
    // A read-only connection alone would still run ATTACH, PRAGMA and VACUUM INTO.
    if (!statement.reader || !statement.readonly)
      throw new SourceError("the query does not only read", { permanent: true });
    if (this.#prepared.size >= MAX_STATEMENTS) this.#prepared.clear();
    this.#prepared.set(sql, statement.raw());
    return statement;
  }
}
