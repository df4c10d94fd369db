import type { ToolResult } from "../execute/ledger.js";
import { releaseLocks } from "./processes.js";
import type { Db } from "./schema.js";
import { statement } from "./statement.js";

/** What ends a call in the store: its tool's result or, without one, the release of its locks. */
export interface Ending {
  readonly id: string;
  readonly finished?: { readonly result: ToolResult; readonly at: number };
}

const finish = statement<{ id: string; result: ToolResult; at: number }>((db, { id, result, at }) =>
  db
    .updateTable("actionrail_activity")
    .set({ result, finished_at: at, process_id: null })
    .where("id", "=", id)
    .where("result", "in", ["running", "unknown"]),
);

export async function end(db: Db, endings: readonly Ending[]): Promise<void> {
  for (const { id, finished } of endings) if (finished) await finish(db, { id, ...finished });
  const unlocked = endings.filter(({ finished }) => !finished).map(({ id }) => id);
  if (unlocked.length > 0) await releaseLocks(db, unlocked);
}
