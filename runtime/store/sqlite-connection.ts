import { DatabaseSync, type SQLInputValue } from "node:sqlite";
import { Kysely, SqliteDialect, type SqliteStatement } from "kysely";
import { permanent } from "../source.js";
import type { Connection } from "../sources/pool.js";
import type { Db } from "./schema.js";

const MAX_STATEMENTS = 500;

export class FileConnection implements Connection {
  alive = true;
  readonly file: DatabaseSync;
  readonly db: Db;
  readonly #statements = new Map<string, SqliteStatement>();
  #configured = false;
  #durable: boolean | undefined;

  constructor(path: string) {
    this.file = new DatabaseSync(path);
    const database = { prepare: (text: string) => this.#prepare(text), close() {} };
    this.db = new Kysely({ dialect: new SqliteDialect({ database }) });
  }

  open(): Promise<void> {
    return Promise.resolve();
  }

  configure(): void {
    if (this.#configured) return;
    const tables = this.file.prepare("SELECT name FROM sqlite_schema").all();
    // Its owner may have it open with another copy of SQLite, and each would undo the other's locks.
    if (tables.length > 0 && !tables.some(({ name }) => name === "actionrail_meta"))
      throw permanent("the store's file holds another database; give the store a file of its own");
    this.file.exec("PRAGMA journal_mode = WAL; PRAGMA secure_delete = FAST");
    this.#configured = true;
  }

  run(text: string): void {
    this.#prepare(text).run([]);
  }

  /** FULL, so that a call's record survives a power cut as its effect does. */
  begin(durable: boolean): void {
    if (durable !== this.#durable)
      this.file.exec(`PRAGMA synchronous = ${durable ? "FULL" : "NORMAL"}`);
    this.#durable = durable;
    this.run("BEGIN IMMEDIATE");
  }

  destroy(): void {
    if (this.alive) this.file.close();
    this.alive = false;
  }

  #prepare(text: string): SqliteStatement {
    if (this.#statements.size > MAX_STATEMENTS) this.#statements.clear();
    return this.#statements.getOrInsertComputed(text, () => {
      const statement = this.file.prepare(text);
      return {
        reader: statement.columns().length > 0,
        all: (values) => statement.all(...(values as SQLInputValue[])),
        run: (values) => statement.run(...(values as SQLInputValue[])),
        iterate: (values) => statement.iterate(...(values as SQLInputValue[])),
      };
    });
  }
}
