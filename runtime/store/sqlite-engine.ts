import { closeSync, mkdirSync, openSync, realpathSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { Kysely, sql, SqliteDialect } from "kysely";
import type { Deadline } from "../deadline.js";
import { Pool, type Connection } from "../sources/pool.js";
import type { Engine } from "./engine.js";
import type { Db } from "./schema.js";

const BUSY_PAUSE_MS = 4;

function isBusy(error: unknown): boolean {
  return String((error as { code?: unknown }).code).startsWith("SQLITE_BUSY");
}

/** Waits for other writers here: the driver's own wait would block the event loop. */
async function whenFree<T>(deadline: Deadline, work: () => T | Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!isBusy(error) || deadline.remainingMs === 0) throw error;
      await sleep(1 + Math.random() * BUSY_PAUSE_MS);
    }
  }
}

class FileConnection implements Connection {
  alive = true;
  readonly file: Sqlite.Database;
  readonly db: Db;
  #configured = false;

  constructor(path: string) {
    this.file = new Sqlite(path, { timeout: 0 });
    this.db = new Kysely({ dialect: new SqliteDialect({ database: this.file }) });
  }

  open(): Promise<void> {
    return Promise.resolve();
  }

  /** FULL, so that a call's record survives a power cut as its effect does. */
  configure(): void {
    if (!this.#configured)
      this.file.exec(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST",
      );
    this.#configured = true;
  }

  destroy(): void {
    this.alive = false;
    this.file.close();
  }
}

export function sqliteEngine(given: string): Engine {
  mkdirSync(dirname(given), { recursive: true });
  createPrivately(given);
  // Processes that reach the file by different links must look for each other in one folder.
  const path = realpathSync(given);
  mkdirSync(`${path}-live`, { recursive: true });
  const pool = new Pool(() => new FileConnection(path), { maxConnections: 1 });
  const markerOf = (processId: string): string => join(`${path}-live`, processId);
  let marker: Sqlite.Database | undefined;

  function use<T>(
    deadline: Deadline,
    work: (connection: FileConnection) => Promise<T>,
  ): Promise<T> {
    return pool.use(deadline, (connection) =>
      whenFree(deadline, () => (connection.configure(), work(connection))),
    );
  }

  /** The system drops a file's lock when its process ends, and at no other time. */
  function isDead(processId: string): boolean {
    try {
      const file = new Sqlite(markerOf(processId), { timeout: 0 });
      try {
        file.pragma("schema_version");
      } finally {
        file.close();
      }
    } catch (error) {
      if (isBusy(error)) return false;
      throw error;
    }
    rmSync(markerOf(processId), { force: true });
    return true;
  }

  return {
    now: sql<number>`CAST(unixepoch('subsec') * 1000 AS INTEGER)`,
    serialKey: ["integer", (column) => column.primaryKey().autoIncrement()],
    read: (deadline, work) => use(deadline, ({ db }) => work(db)),
    // One writer at a time is all the turn-taking that SQLite needs.
    transact: (deadline, _, work) =>
      use(deadline, async ({ file, db }) => {
        // In a turn of its own, no other code runs while we hold the write lock: not even a slow tool.
        await setImmediate();
        file.exec("BEGIN IMMEDIATE");
        try {
          const result = await work(db);
          file.exec("COMMIT");
          return result;
        } finally {
          if (file.open && file.inTransaction) file.exec("ROLLBACK");
        }
      }),
    announce(processId) {
      marker ??= new Sqlite(markerOf(processId)).exec(
        "PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE",
      );
      return Promise.resolve();
    },
    barBurial: () => Promise.resolve(),
    deadAmong: (_, processIds) => Promise.resolve(processIds.filter(isDead)),
    // With one writer at a time, calls commit in the order of their `seq`.
    outlastWriters: () => Promise.resolve(true),
    close() {
      pool.close();
      if (marker) rmSync(marker.close().name, { force: true });
    },
  };
}

/** Only if it is new: closing any handle on a file drops all of this process's locks on it. */
function createPrivately(path: string): void {
  try {
    closeSync(openSync(path, "wx", 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}
