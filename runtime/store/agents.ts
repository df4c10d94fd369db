// What each agent has and does: its tools, mode, rule version and heartbeat.
import { createHash } from "node:crypto";
import type { Agent, InventoryEntry } from "../execute/ledger.js";
import { storable } from "./approvals.js";
import { inChunks } from "./processes.js";
import type { Db } from "./schema.js";

export async function register(
  db: Db,
  { name: agent, tools, modeOf, now }: Agent,
  discovered: Iterable<InventoryEntry>,
  process_id: string,
): Promise<void> {
  const seen_at = now();
  const inventory = new Map([...tools, ...discovered].map((entry) => [entry.settings.name, entry]));
  const rows = [...inventory].map(([name, { settings, arguments: all, interceptable }]) => {
    const guarded = Object.values(settings.rules ?? {}).flatMap(
      (rule) => rule.settings.argument ?? [],
    );
    return {
      agent,
      name: storable(name, Infinity),
      kind: settings.kind ?? "consequential",
      covered: Number(settings.unruled === undefined && interceptable !== false),
      mode: modeOf(name),
      version: settings.version ?? "",
      arguments: JSON.stringify(all ?? settings.arguments ?? []),
      guarded: JSON.stringify([...new Set(guarded)]),
      seen_at,
    };
  });
  // The newest process speaks for the agent.
  await db.deleteFrom("actionrail_tools").where("agent", "=", agent).execute();
  for (const chunk of inChunks(rows))
    await db.insertInto("actionrail_tools").values(chunk).execute();

  const modes = new Set(rows.map(({ mode }) => mode));
  const [mode = modeOf("")] = modes.size > 1 ? (["mixed"] as const) : modes;
  const versions = JSON.stringify(
    tools.map(({ settings }) => `${settings.name} ${settings.version}`).sort(),
  );
  const state = {
    version: createHash("sha256").update(versions).digest("hex").slice(0, 16),
    mode,
    seen_at,
  };
  await db
    .insertInto("actionrail_agents")
    .values({ ...state, process_id, agent, started_at: seen_at })
    .onConflict((conflict) => conflict.columns(["process_id", "agent"]).doUpdateSet(state))
    .execute();
}

export async function beat(db: Db, { name, now }: Agent, processId: string): Promise<void> {
  await db
    .updateTable("actionrail_agents")
    .set({ seen_at: now() })
    .where("process_id", "=", processId)
    .where("agent", "=", name)
    .execute();
}
