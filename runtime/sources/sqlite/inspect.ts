import type { ColumnKind, Inspection } from "../../inspection.js";
import type { Database } from "./database.js";
import type { SqliteValue } from "./dialect.js";
import { answered, sqliteCodeOf } from "./errors.js";

export function inspect(database: Database, sql: string, parameters: SqliteValue[]): Inspection {
  try {
    const { statement, plan } = database.reading(() => database.prepare(sql, parameters));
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
    if (sqliteCodeOf(error) !== "SQLITE_ERROR") throw answered(error);
    return { refusal: (error as Error).message };
  }
}

/** By SQLite's rules of affinity. A column declared as a date or a boolean may hold anything. */
function kindOf(declared: string): ColumnKind {
  if (/CHAR|CLOB|TEXT/i.test(declared)) return "text";
  return /INT|REAL|FLOA|DOUB|NUMERIC|DECIMAL/i.test(declared) ? "number" : "other";
}
