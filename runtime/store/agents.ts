// What each agent has and does: its tools, mode, rule version and heartbeat.
import { createHash } from "node:crypto";
import type { Agent, InventoryEntry } from "../execute/ledger.js";
import { sourceNames } from "../rule-set.js";
import { inChunks } from "./batches.js";
import { protectionOf } from "./protection.js";
import type { Db } from "./schema.js";
import { storable } from "./storable.js";

/** Whoever writes rows that an agent's replicas share has this turn. */
export function turnOf({ name }: Agent): string {
  return `agent ${name}`;
}

export async function register(
  db: Db,
  { name: agent, tools, modeOf, now }: Agent,
  discovered: Iterable<InventoryEntry>,
  process_id: string,
): Promise<void> {
  const seen_at = now();
  const inventory = new Map([...tools, ...discovered].map((entry) => [entry.settings.name, entry]));
  const rows = [...inventory].map(([name, entry]) => {
    const { settings, interceptable } = entry;
    const { protection, arguments: all, guarded } = protectionOf(entry);
    return {
      agent,
      name: storable(name, Infinity),
      kind: settings.kind ?? "consequential",
      protection,
      covered: Number(settings.unruled === undefined && interceptable !== false),
      mode: modeOf(name),
      version: settings.version ?? "",
      arguments: JSON.stringify(all),
      guarded: JSON.stringify(guarded),
      seen_at,
    };
  });
  // The newest process speaks for the agent.
  await db.deleteFrom("actionrail_tools").where("agent", "=", agent).execute();
  for (const chunk of inChunks(rows))
    await db.insertInto("actionrail_tools").values(chunk).execute();

  const modes = new Set(rows.map(({ mode }) => mode));
  const [mode = modeOf("")] = modes.size > 1 ? (["mixed"] as const) : modes;
  const names = tools.map(({ settings }) => settings.name);
  const state = {
    version: digest(tools.map(({ settings }) => `${settings.name} ${settings.version}`)),
    mode,
    monitored: digest(names.filter((name) => modeOf(name) === "monitor")),
    sources: JSON.stringify(sourceNames({ tools }).map((name) => storable(name, 200))),
    seen_at,
  };
  await db
    .insertInto("actionrail_agents")
    .values({ ...state, process_id, agent, started_at: seen_at })
    .onConflict((conflict) => conflict.columns(["process_id", "agent"]).doUpdateSet(state))
    .execute();
}

function digest(texts: readonly string[]): string {
  return createHash("sha256").update(JSON.stringify(texts.toSorted())).digest("hex").slice(0, 16);
}

export async function beat(db: Db, { name, now }: Agent, processId: string): Promise<void> {
  await db
    .updateTable("actionrail_agents")
    .set({ seen_at: now() })
    .where("process_id", "=", processId)
    .where("agent", "=", name)
    .execute();
}
