// Runs in the application's process or in a child, so all that it takes and gives is plain data.
import { statSync, type Stats } from "node:fs";
import { DatabaseSync, type StatementSync } from "node:sqlite";
import { MAX_ANSWER_BYTES, MAX_ROWS } from "../../source.js";
import { sizeOf } from "../sql/rows.js";
import type { SqliteValue } from "./dialect.js";
import { refusalOf, type Refusal } from "./errors.js";

const MAX_STATEMENTS = 500;
/** One pass over a file of this size takes a few milliseconds. */
const SMALL_FILE_BYTES = 4_000_000;
/** A statement that has taken longer is slow from then on. */
export const MAX_QUICK_MS = 100;
/** A transaction that is read for longer would keep other processes from writing. */
const MAX_SHARED_MS = 2;

export interface Query {
  readonly sql: string;
  readonly parameters: readonly SqliteValue[];
}

export interface Result {
  readonly columns: readonly string[];
  /** Reading stops just past a limit. */
  readonly lists: readonly unknown[][];
}

export type Outcome = Result | Refusal;

export interface Description {
  readonly columns: readonly { readonly name: string; readonly type: string | null }[];
  readonly plan: readonly string[];
}

interface Prepared {
  readonly statement: StatementSync;
  readonly plan: readonly string[];
  readonly schema: unknown;
  slow: boolean;
  columns?: readonly string[];
}

interface Open {
  readonly connection: DatabaseSync;
  readonly file: Stats;
  readonly begin: StatementSync;
  readonly end: StatementSync;
  readonly schemaVersion: StatementSync;
  readonly prepared: Map<string, Prepared>;
  schema?: unknown;
}

/** A read-only connection to one file, opened when first needed. It never waits for a lock. */
export class Reader {
  #open: Open | undefined;

  constructor(private readonly path: string) {}

  /**
   * Answers the first queries, at least one, in one transaction, which spares each a file lock.
   * One that may run long gets `null`: SQLite cannot be interrupted.
   */
  readQuick(queries: readonly Query[]): (Outcome | null)[] {
    const outcomes = this.#reading((open) => {
      const answered: (Outcome | null)[] = [];
      const until = performance.now() + MAX_SHARED_MS;
      for (const query of queries) {
        answered.push(
          orRefusal(() => {
            const prepared = prepare(open, query);
            return prepared.slow ? null : read(prepared, query);
          }),
        );
        if (performance.now() > until) break;
      }
      return answered;
    });
    return Array.isArray(outcomes) ? outcomes : queries.map(() => outcomes);
  }

  read(query: Query): Outcome {
    return this.#reading((open) => read(prepare(open, query), query));
  }

  describe(query: Query): Description | Refusal {
    return this.#reading((open) => {
      const { statement, plan } = prepare(open, query);
      return { columns: statement.columns(), plan };
    });
  }

  close(): void {
    this.#open?.connection.close();
    this.#open = undefined;
  }

  #reading<T>(work: (open: Open) => T): T | Refusal {
    return orRefusal(() => {
      const file = statSync(this.path, { throwIfNoEntry: false });
      const known = this.#open?.file;
      // After another file is moved or copied over it, an open handle would go on showing the old one.
      if (file?.ino !== known?.ino || file?.ctimeMs !== known?.ctimeMs) this.close();
      if (!file) return { message: "the database file does not exist" };
      const open = (this.#open ??= openFile(this.path, file));
      open.begin.run();
      try {
        open.schema = open.schemaVersion.get()?.["schema_version"];
        return work(open);
      } finally {
        if (open.connection.isTransaction) open.end.run();
      }
    });
  }
}

function orRefusal<T>(work: () => T): T | Refusal {
  try {
    return work();
  } catch (error) {
    return refusalOf(error);
  }
}

function openFile(path: string, file: Stats): Open {
  const connection = new DatabaseSync(path, { readOnly: true });
  try {
    return {
      connection,
      file,
      schemaVersion: connection.prepare("PRAGMA schema_version"),
      begin: connection.prepare("BEGIN"),
      end: connection.prepare("ROLLBACK"),
      prepared: new Map(),
    };
  } catch (error) {
    connection.close();
    throw error;
  }
}

function prepare({ connection, file, prepared, schema }: Open, query: Query): Prepared {
  const { sql, parameters } = query;
  const known = prepared.get(sql);
  if (known && known.schema === schema) return known;

  const statement = connection.prepare(sql, { returnArrays: true, readBigInts: true });
  const steps = connection.prepare(`EXPLAIN QUERY PLAN ${sql}`).all(...parameters);
  const plan = steps.map((step) => step["detail"] as string);
  const passes = plan.filter((step) => /^(?:SCAN (?!CONSTANT)|RECURSIVE)|AUTOMATIC/.test(step));
  const slow =
    passes.length > (file.size <= SMALL_FILE_BYTES ? 1 : 0) ||
    plan.some((step) => step.includes("VIRTUAL TABLE"));
  if (prepared.size >= MAX_STATEMENTS) prepared.clear();
  const fresh = { statement, plan, slow, schema };
  prepared.set(sql, fresh);
  return fresh;
}

function read(prepared: Prepared, { parameters }: Query): Result {
  const { statement } = prepared;
  const lists: unknown[][] = [];
  const started = performance.now();
  let bytes = 0;
  for (const list of statement.iterate(...parameters) as Iterable<unknown> as Iterable<unknown[]>) {
    for (const value of list) bytes += sizeOf(value);
    if (lists.push(list) > MAX_ROWS || bytes > MAX_ANSWER_BYTES) break;
  }
  prepared.slow ||= performance.now() - started > MAX_QUICK_MS;
  // Read last: SQLite notices a changed schema only when the statement runs.
  return { columns: (prepared.columns ??= statement.columns().map(({ name }) => name)), lists };
}
