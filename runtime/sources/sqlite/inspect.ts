import type { ColumnKind, Inspection } from "../../inspection.js";
import { answered, blamesQuery, type Refusal } from "./errors.js";
import type { Description } from "./reader.js";

export function inspectionOf(described: Description | Refusal): Inspection {
  if ("message" in described) {
    if (!blamesQuery(described)) throw answered(described);
    return { refusal: described.message };
  }
  return {
    columns: described.columns.map(({ name, type }) => ({ name, kind: kindOf(type ?? "") })),
    scans: described.plan.flatMap(
      (step) =>
        /^SCAN (?!CONSTANT|\()(\S+)|^SEARCH (\S+) USING AUTOMATIC/
          .exec(step)
          ?.slice(1)
          .find(Boolean) ?? [],
    ),
  };
}

/** By SQLite's rules of affinity. A column declared as a date or a boolean may hold anything. */
function kindOf(declared: string): ColumnKind {
  if (/CHAR|CLOB|TEXT/i.test(declared)) return "text";
  return /INT|REAL|FLOA|DOUB|NUMERIC|DECIMAL/i.test(declared) ? "number" : "other";
}
