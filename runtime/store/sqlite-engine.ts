import { closeSync, mkdirSync, openSync, realpathSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import type { Deadline } from "../deadline.js";
import { Pool } from "../sources/pool.js";
import { isBusy } from "../sources/sqlite/errors.js";
import { batched } from "./batches.js";
import type { Engine } from "./engine.js";
import { makeFolder } from "./folder.js";
import type { Db } from "./schema.js";
import { FileConnection } from "./sqlite-connection.js";

const BUSY_PAUSE_MS = 4;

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

/** One caller's transaction. It shares its commit with the others of its turn of the event loop. */
interface Step {
  readonly deadline: Deadline;
  readonly durable: boolean;
  readonly work: (db: Db) => Promise<unknown>;
  outcome?: { value: unknown } | { error: unknown };
}

async function commitTogether(connection: FileConnection, steps: readonly Step[]): Promise<void> {
  const { file, db } = connection;
  // In a turn of its own, no other code runs while we hold the write lock: not even a slow tool.
  await setImmediate();
  connection.begin(steps.some(({ durable }) => durable));
  try {
    for (const step of steps) {
      connection.run("SAVEPOINT step");
      try {
        step.outcome = { value: await step.work(db) };
      } catch (error) {
        // Some errors, such as a full disk, undo the whole transaction.
        if (!file.isTransaction || isBusy(error)) throw error;
        connection.run("ROLLBACK TO step");
        step.outcome = { error };
      }
      connection.run("RELEASE step");
    }
    connection.run("COMMIT");
  } finally {
    if (file.isOpen && file.isTransaction) file.exec("ROLLBACK");
  }
}

export function sqliteEngine(given: string): Engine {
  makeFolder(dirname(given));
  createPrivately(given);
  // Processes that reach the file by different links must look for each other in one folder.
  const path = realpathSync(given);
  mkdirSync(`${path}-live`, { recursive: true });
  const pool = new Pool(() => new FileConnection(path), { maxConnections: 1 });
  const markerOf = (processId: string): string => join(`${path}-live`, processId);
  let marker: { path: string; file: DatabaseSync } | undefined;

  function use<T>(
    deadline: Deadline,
    work: (connection: FileConnection) => Promise<T>,
  ): Promise<T> {
    return pool.use(deadline, (connection) =>
      whenFree(deadline, () => (connection.configure(), work(connection))),
    );
  }

  const commit = batched<Step, void>((steps) =>
    use(steps[0].deadline, (connection) => commitTogether(connection, steps)),
  );

  /** The system drops a file's lock when its process ends, and at no other time. */
  function isDead(processId: string): boolean {
    try {
      using file = new DatabaseSync(markerOf(processId));
      file.exec("PRAGMA schema_version");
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
    async transact<T>(
      deadline: Deadline,
      _: unknown,
      work: (db: Db) => Promise<T>,
      { durable = true } = {},
    ) {
      const step: Step = { deadline, durable, work };
      await commit(step);
      if (step.outcome && "value" in step.outcome) return step.outcome.value as T;
      throw step.outcome?.error;
    },
    announce(processId) {
      if (!marker) {
        const file = new DatabaseSync(markerOf(processId));
        file.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
        marker = { path: markerOf(processId), file };
      }
      return Promise.resolve();
    },
    barBurial: () => Promise.resolve(),
    deadAmong: (_, processIds) => Promise.resolve(processIds.filter(isDead)),
    // With one writer at a time, calls commit in the order of their `seq`.
    outlastWriters: () => Promise.resolve(true),
    close() {
      pool.close();
      if (!marker?.file.isOpen) return;
      marker.file.close();
      rmSync(marker.path, { force: true });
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
