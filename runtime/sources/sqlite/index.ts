import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Deadline, TimeoutOption } from "../../deadline.js";
import { permanent, SourceError, type Row } from "../../source.js";
import type { ColumnKind, InspectableSource, Inspection } from "../../inspection.js";
import { Pool } from "../pool.js";
import { decodeNumber, rowReader } from "../sql/rows.js";
import { sqlSource } from "../sql/sql-source.js";
import type { Statement } from "../sql/statement.js";
import { Child } from "./child.js";
import { Database, read, type Result } from "./database.js";
import { dialect, PROBE_ERROR, type SqliteValue } from "./dialect.js";

const BUSY_PAUSE_MS = 5;
const MAX_CHILDREN = 4;
/** A statement that blocks the event loop for longer runs in a child from then on. */
const MAX_BLOCKING_MS = 100;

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

  function attempt(
    sql: string,
    parameters: SqliteValue[],
    deadline: Deadline,
  ): Result | Promise<Result> {
    if (closed) throw permanent("the Source is closed");
    const prepared = database.prepare(sql, parameters);
    if (prepared.slow)
      return children.use(deadline, (child) => child.read(database.path, sql, parameters));
    const started = performance.now();
    const result = read(prepared, parameters);
    const took = performance.now() - started;
    prepared.slow = took > MAX_BLOCKING_MS;
    if (took > deadline.timeoutMs) throw deadline.missed();
    return result;
  }

  async function run(
    { sql }: Statement<SqliteValue>,
    parameters: SqliteValue[],
    deadline: Deadline,
  ): Promise<Row[]> {
    for (;;) {
      try {
        const { columns, lists } = await attempt(sql, parameters, deadline);
        return rowReader(columns.map((name) => ({ name, decode })))(lists);
      } catch (cause) {
        if (!codeOf(cause)?.startsWith("SQLITE_BUSY")) throw asSourceError(cause);
        if (deadline.remainingMs === 0) throw deadline.missed();
        await sleep(BUSY_PAUSE_MS);
      }
    }
  }

  return sqlSource(
    {
      dialect,
      run,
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

function codeOf(error: unknown): string | undefined {
  const { code } = error as { code?: unknown };
  return typeof code === "string" && code.startsWith("SQLITE_") ? code : undefined;
}

function asSourceError(cause: unknown): unknown {
  const code = codeOf(cause);
  return code === undefined ? cause : new SourceError(`the database answered ${code}`, { cause });
}

function inspect(database: Database, sql: string, parameters: SqliteValue[]): Inspection {
  try {
    const { statement, plan } = database.prepare(sql, parameters);
    return {
      columns: statement.columns().map(({ name, type }) => ({ name, kind: kindOf(type ?? "") })),
      scans: plan.flatMap(
        (step) =>
          /^SCAN (?!CONSTANT|\()(\S+)|^SEARCH (\S+) USING AUTOMATIC/
            .exec(step)
            ?.slice(1)
            .find(Boolean) ?? [],
      ),
    };
  } catch (error) {
    if (codeOf(error) !== "SQLITE_ERROR") throw asSourceError(error);
    return { refusal: (error as Error).message };
  }
}

/** By SQLite's rules of affinity. A column declared as a date or a boolean may hold anything. */
function kindOf(declared: string): ColumnKind {
  if (/CHAR|CLOB|TEXT/i.test(declared)) return "text";
  return /INT|REAL|FLOA|DOUB|NUMERIC|DECIMAL/i.test(declared) ? "number" : "other";
}
