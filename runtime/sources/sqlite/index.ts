import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { timedOut } from "../../deadline.js";
import {
  DEFAULT_TIMEOUT_MS,
  SourceError,
  type Answer,
  type Bound,
  type SourceAdapter,
} from "../../source.js";
import { scalarText } from "../../values/bind.js";
import { templatesFor, type SqlTemplate } from "../sql-template.js";
import { Database, KEY_FUNCTION, type Statement } from "./database.js";
import { toSqlite, type SqliteValue } from "./values.js";

const BUSY_PAUSE_MS = 5;

const templateOf = templatesFor("sqlite");

export interface SqliteOptions {
  /** How long a lookup may take, waiting for a writer included. The default is 5,000. */
  readonly timeoutMs?: number | undefined;
}

/**
 * A SQLite file as a Source. It is opened read-only, and never created.
 *
 * @example
 * const sources = { billing: sqlite("data/billing.db") };
 */
export function sqlite(
  path: string,
  { timeoutMs = DEFAULT_TIMEOUT_MS }: SqliteOptions = {},
): SourceAdapter {
  const database = new Database(resolve(path));

  function attempt(statement: Statement, deadline: number): Answer | Promise<Answer> {
    try {
      return database.answer(statement);
    } catch (cause) {
      const { code } = cause as { code?: string };
      if (!code?.startsWith("SQLITE_")) throw cause;
      if (!code.startsWith("SQLITE_BUSY"))
        throw new SourceError(`the database answered ${code}`, { cause });
      if (performance.now() >= deadline) throw timedOut(timeoutMs);
      return sleep(BUSY_PAUSE_MS).then(() => attempt(statement, deadline));
    }
  }

  return {
    lookup: (lookup, values) =>
      attempt(write(templateOf(lookup), values), performance.now() + timeoutMs),
    close: () => Promise.resolve(database.close()),
  };
}

function write(template: SqlTemplate, values: readonly Bound[]): Statement {
  const parameters: SqliteValue[] = [];
  const bind = (value: SqliteValue): string => (parameters.push(value), "?");
  const sql = template.write(values, {
    bind: (value) => bind(toSqlite(value)),
    key({ column, values, asWritten }) {
      const matched = asWritten();
      const spellings = values.map((value) =>
        bind(scalarText(typeof value === "boolean" ? Number(value) : value)),
      );
      const exact = `typeof(${column}) NOT IN ('text', 'integer') OR CAST(${column} AS TEXT) COLLATE BINARY IN (${spellings.join(", ")})`;
      return `(${matched} AND ${KEY_FUNCTION}(${exact}))`;
    },
  });
  return { sql, parameters };
}
