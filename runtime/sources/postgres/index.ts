import { isDeepStrictEqual } from "node:util";
import type { Deadline } from "../../deadline.js";
import type { InspectableSource } from "../../inspection.js";
import type { Row } from "../../source.js";
import { Pool } from "../pool.js";
import { sqlSource } from "../sql/sql-source.js";
import type { Statement } from "../sql/statement.js";
import { shiftedToUtc } from "../sql/time.js";
import { isStatementError, PostgresConnection } from "./connection.js";
import { dialect, PROBE_CODE } from "./dialect.js";
import { inspect } from "./inspect.js";
import type { PostgresOptions } from "./options.js";
import { Query } from "./query.js";
import { Scheduler } from "./scheduler.js";
import { readSettings } from "./settings.js";

export type { PostgresOptions };

/**
 * A PostgreSQL database as a Source. It keeps connections of its own, and opens them when needed.
 *
 * @example
 * const sources = { billing: postgres(billingUrl, { timeoutMs: 2000 }) };
 */
export function postgres(url: string, options: PostgresOptions = {}): InspectableSource {
  const settings = readSettings(url, options);
  const pool = new Pool(() => new PostgresConnection(settings), options);
  const scheduler = new Scheduler(pool);
  const queries = new WeakMap<Statement<string>, Query>();

  /** Only an answer tells the parameters' types, so a query's first lookup may be asked twice. */
  async function runInUtc(query: Query, values: string[], deadline: Deadline): Promise<Row[]> {
    const sent = query.inUtc(values);
    const rows = await scheduler.run(query, sent, deadline);
    return isDeepStrictEqual(query.inUtc(values), sent) ? rows : runInUtc(query, values, deadline);
  }

  return sqlSource(
    {
      dialect,
      run(statement, values, deadline) {
        const query = queries.getOrInsertComputed(statement, () => new Query(statement));
        return values.some(shiftedToUtc)
          ? runInUtc(query, values, deadline)
          : scheduler.run(query, values, deadline);
      },
      isProbeError: (cause) => isStatementError(cause) && cause.code === PROBE_CODE,
      inspect: (statement, _, deadline) =>
        pool.use(deadline, (connection) => inspect(connection, statement, deadline.remainingMs)),
      close: () => pool.close(),
    },
    options,
  );
}
