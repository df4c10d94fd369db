import { resolve } from "node:path";
import type { Deadline, TimeoutOption } from "../../deadline.js";
import { permanent, type Row } from "../../source.js";
import type { InspectableSource } from "../../inspection.js";
import { Pool } from "../pool.js";
import { decodeNumber, rowReader } from "../sql/rows.js";
import { sqlSource } from "../sql/sql-source.js";
import { Child } from "./child.js";
import { Database, read, type Result } from "./database.js";
import { dialect, PROBE_ERROR, type SqliteValue } from "./dialect.js";
import { answered, isBusy } from "./errors.js";
import { inspect } from "./inspect.js";

const BUSY_PAUSE_MS = 5;
const MAX_CHILDREN = 4;
/** A statement that blocks the event loop for longer runs in a child from then on. */
const MAX_BLOCKING_MS = 100;
/** A transaction that is read for longer would keep other processes from writing. */
const MAX_SHARED_MS = 2;

interface Asked {
  readonly sql: string;
  readonly parameters: SqliteValue[];
  readonly deadline: Deadline;
  readonly resolve: (rows: Row[]) => void;
  readonly reject: (error: unknown) => void;
}

/**
 * A SQLite file as a Source. It is opened read-only, and never created.
 *
 * @example
 * const sources = { billing: sqlite("data/billing.db") };
 */
export function sqlite(path: string, options: TimeoutOption = {}): InspectableSource {
  if (typeof path !== "string" || path === "")
    throw new TypeError("A SQLite Source needs the path of a file.");
  const database = new Database(resolve(path));
  const children = new Pool(() => new Child(), { maxConnections: MAX_CHILDREN });
  let closed = false;

  const readers = new WeakMap<Result["columns"], (lists: Result["lists"]) => Row[]>();
  let waiting: Asked[] = [];

  /** The lookups of a decision are asked together, and so are read together. */
  function ask(asked: Asked): void {
    if (waiting.push(asked) === 1) void Promise.resolve().then(readWaiting);
  }

  function readWaiting(): void {
    const batch = waiting;
    waiting = [];
    let next = 0;
    try {
      if (closed) throw permanent("the Source is closed");
      database.reading(() => {
        const until = performance.now() + MAX_SHARED_MS;
        while (next < batch.length && attempt(batch[next++] as Asked) < until);
      });
      for (const asked of batch.slice(next)) ask(asked);
    } catch (cause) {
      for (const asked of batch.slice(next)) fail(asked, cause);
    }
  }

  /** Gives the time at which it ended. */
  function attempt(asked: Asked): number {
    const { sql, parameters, deadline, resolve } = asked;
    const started = performance.now();
    try {
      const prepared = database.prepare(sql, parameters);
      if (prepared.slow) {
        children
          .use(deadline, (child) => child.read(database.path, sql, parameters))
          .then(rowsOf)
          .then(resolve, (cause) => fail(asked, cause));
        return started;
      }
      const result = read(prepared, parameters);
      const ended = performance.now();
      prepared.slow = ended - started > MAX_BLOCKING_MS;
      if (ended - started > deadline.timeoutMs) throw deadline.missed();
      resolve(rowsOf(result));
      return ended;
    } catch (cause) {
      fail(asked, cause);
      return performance.now();
    }
  }

  function rowsOf({ columns, lists }: Result): Row[] {
    let reader = readers.get(columns);
    if (!reader)
      readers.set(columns, (reader = rowReader(columns.map((name) => ({ name, decode })))));
    return reader(lists);
  }

  function fail(asked: Asked, cause: unknown): void {
    if (!isBusy(cause)) asked.reject(answered(cause));
    else if (asked.deadline.remainingMs === 0) asked.reject(asked.deadline.missed());
    else setTimeout(ask, BUSY_PAUSE_MS, asked);
  }

  return sqlSource(
    {
      dialect,
      run: ({ sql }, parameters, deadline) =>
        new Promise((resolve, reject) => ask({ sql, parameters, deadline, resolve, reject })),
      isProbeError: (cause) => cause instanceof Error && cause.message === PROBE_ERROR,
      inspect: ({ sql }, parameters) =>
        new Promise((done) => done(inspect(database, sql, parameters))),
      close() {
        closed = true;
        database.close();
        children.close();
      },
    },
    options,
  );
}

function decode(stored: unknown): unknown {
  return typeof stored === "bigint" || typeof stored === "number" ? decodeNumber(stored) : stored;
}
