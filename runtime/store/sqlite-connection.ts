import type Sqlite from "better-sqlite3";
import { Kysely, SqliteDialect } from "kysely";
import type { Connection } from "../sources/pool.js";
import { openFile } from "../sources/sqlite/open-file.js";
import type { Db } from "./schema.js";

const MAX_STATEMENTS = 500;

export class FileConnection implements Connection {
  alive = true;
  readonly file: Sqlite.Database;
  readonly db: Db;
  readonly #statements = new Map<string, Sqlite.Statement>();
  #configured = false;
  #durable: boolean | undefined;

  constructor(path: string) {
    this.file = openFile(path, { timeout: 0 });
    const database = { prepare: (text: string) => this.prepare(text), close() {} };
    this.db = new Kysely({ dialect: new SqliteDialect({ database }) });
  }

  open(): Promise<void> {
    return Promise.resolve();
  }

  configure(): void {
    if (!this.#configured) this.file.exec("PRAGMA journal_mode = WAL; PRAGMA secure_delete = FAST");
    this.#configured = true;
  }

  prepare(text: string): Sqlite.Statement {
    let statement = this.#statements.get(text);
    if (!statement) {
      if (this.#statements.size === MAX_STATEMENTS) this.#statements.clear();
      this.#statements.set(text, (statement = this.file.prepare(text)));
    }
    return statement;
  }

  /** FULL, so that a call's record survives a power cut as its effect does. */
  begin(durable: boolean): void {
    if (durable !== this.#durable)
      this.file.exec(`PRAGMA synchronous = ${durable ? "FULL" : "NORMAL"}`);
    this.#durable = durable;
    this.prepare("BEGIN IMMEDIATE").run();
  }

  destroy(): void {
    this.alive = false;
    this.file.close();
  }
}
