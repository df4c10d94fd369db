import type { ToolResult } from "../execute/ledger.js";
import { releaseLocks } from "./locks.js";
import type { Db } from "./schema.js";

/** What ends a call in the store: its tool's result or, without one, the release of its locks. */
export interface Ending {
  readonly id: string;
  readonly finished?: { readonly result: ToolResult; readonly at: number };
}

export async function end(db: Db, endings: readonly Ending[]): Promise<void> {
  // Calls that end alike share a statement.
  const groups = new Map<string, { finished: Ending["finished"]; ids: string[] }>();
  for (const { id, finished } of endings) {
    const key = `${finished?.result} ${finished?.at}`;
    const group = groups.get(key) ?? { finished, ids: [] };
    groups.set(key, group);
    group.ids.push(id);
  }
  for (const { finished, ids } of groups.values()) {
    if (!finished) await releaseLocks(db, ids);
    else
      await db
        .updateTable("actionrail_activity")
        .set({ result: finished.result, finished_at: finished.at, process_id: null })
        .where("id", "in", ids)
        .where("result", "in", ["running", "unknown"])
        .execute();
  }
}
