import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { timeoutOf, type Deadline, type TimeoutOption } from "../../deadline.js";
import type { InspectableSource } from "../../inspection.js";
import type { Row } from "../../source.js";
import { decodeNumber, rowReader } from "../sql/rows.js";
import { sqlSource } from "../sql/sql-source.js";
import { dialect, PROBE_ERROR } from "./dialect.js";
import { answered, isBusy } from "./errors.js";
import { inspectionOf } from "./inspect.js";
import { Lanes } from "./lanes.js";
import type { Query, Result } from "./reader.js";

const BUSY_PAUSE_MS = 5;

export interface SqliteOptions extends TimeoutOption {
  /**
   * Reads in this process instead of a child, which is faster. Set it only if nothing in the process
   * opens the file but `node:sqlite`: two copies of SQLite there undo each other's locks, and lose writes.
   */
  readonly inProcess?: boolean | undefined;
}

/**
 * A SQLite file as a Source. It is opened read-only, and never created.
 *
 * @example
 * const sources = { billing: sqlite("data/billing.db") };
 */
export function sqlite(path: string, options: SqliteOptions = {}): InspectableSource {
  if (typeof path !== "string" || path === "")
    throw new TypeError("A SQLite Source needs the path of a file.");
  const lanes = new Lanes(resolve(path), timeoutOf(options), options.inProcess === true);
  const readers = new WeakMap<Result["columns"], (lists: Result["lists"]) => Row[]>();

  async function run(query: Query, deadline: Deadline): Promise<Row[]> {
    for (;;) {
      const outcome = await lanes.read(query, deadline);
      if ("lists" in outcome)
        return readers.getOrInsertComputed(outcome.columns, readerOf)(outcome.lists);
      if (!isBusy(outcome)) throw answered(outcome);
      await sleep(BUSY_PAUSE_MS);
    }
  }

  return sqlSource(
    {
      dialect,
      run: ({ sql }, parameters, deadline) => run({ sql, parameters }, deadline),
      isProbeError: (cause) => cause instanceof Error && cause.message === PROBE_ERROR,
      inspect: async ({ sql }, parameters, deadline) =>
        inspectionOf(await lanes.describe({ sql, parameters }, deadline)),
      close: () => lanes.close(),
    },
    options,
  );
}

function readerOf(columns: Result["columns"]): (lists: Result["lists"]) => Row[] {
  return rowReader(columns.map((name) => ({ name, decode })));
}

function decode(stored: unknown): unknown {
  return typeof stored === "bigint" || typeof stored === "number" ? decodeNumber(stored) : stored;
}
