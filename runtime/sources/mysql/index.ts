import type { QueryError } from "mysql2";
import { timeoutOf } from "../../deadline.js";
import type { InspectableSource, Inspection } from "../../inspection.js";
import { Pool } from "../pool.js";
import { rowReader } from "../sql/rows.js";
import type { ServerOptions } from "../sql/server-options.js";
import { sqlSource } from "../sql/sql-source.js";
import { MysqlConnection } from "./connection.js";
import { dialect, PROBE_ERRNO } from "./dialect.js";
import { readSettings } from "./settings.js";
import { kindOf, toColumn } from "./types.js";

export type { ServerOptions as MysqlOptions };

/**
 * A MySQL or MariaDB database as a Source. It keeps connections of its own, and opens them when needed.
 *
 * @example
 * const sources = { shop: mysql(shopUrl) };
 */
export function mysql(url: string, options: ServerOptions = {}): InspectableSource {
  const settings = readSettings(url, options);
  const timeoutMs = timeoutOf(options);
  const pool = new Pool(() => new MysqlConnection(settings, timeoutMs), options);
  return sqlSource(
    {
      dialect,
      async run({ sql }, values, deadline) {
        const { fields, lists } = await pool.use(deadline, (connection) =>
          connection.execute(sql, values),
        );
        return rowReader(fields.map(toColumn))(lists);
      },
      isProbeError: (cause) => (cause as QueryError | undefined)?.errno === PROBE_ERRNO,
      inspect: ({ sql }, values, deadline) =>
        pool.use(deadline, (connection) => inspect(connection, sql, values)),
      close: () => pool.close(),
    },
    options,
  );
}

async function inspect(
  connection: MysqlConnection,
  sql: string,
  values: readonly string[],
): Promise<Inspection> {
  let described;
  try {
    described = await connection.describe(sql);
  } catch (error) {
    if (!connection.alive) throw error;
    return { refusal: (error as Error).message };
  }
  const { fields, lists } = await connection.execute(`EXPLAIN FORMAT=TRADITIONAL ${sql}`, values);
  const steps = rowReader(fields.map(toColumn))(lists);
  const scans = steps.filter(
    (step) => ["ALL", "index"].includes(step["type"] as string) && step["possible_keys"] === null,
  );
  return {
    columns: described.map((field) => ({ name: field.name, kind: kindOf(field) })),
    scans: scans.map((step) => String(step["table"])).filter((table) => !table.startsWith("<")),
  };
}
