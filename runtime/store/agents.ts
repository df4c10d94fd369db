// What each agent has and does: its tools, mode, rule version and heartbeat.
import { createHash } from "node:crypto";
import type { Agent } from "../execute/ledger.js";
import { inChunks } from "./processes.js";
import type { Db } from "./schema.js";

export async function register(
  db: Db,
  { name: agent, tools, modeOf, now }: Agent,
  process_id: string,
): Promise<void> {
  const seen_at = now();
  const rows = tools.map(
    ({ settings: { name, kind = "consequential", unruled, version = "", rules = {} } }) => ({
      agent,
      name,
      kind,
      covered: Number(unruled === undefined),
      mode: modeOf(name),
      version,
      arguments: JSON.stringify([
        ...new Set(Object.values(rules).flatMap(({ settings }) => settings.argument ?? [])),
      ]),
      seen_at,
    }),
  );
  // The newest process speaks for the agent.
  await db.deleteFrom("actionrail_tools").where("agent", "=", agent).execute();
  for (const chunk of inChunks(rows))
    await db.insertInto("actionrail_tools").values(chunk).execute();

  const modes = new Set(rows.map(({ mode }) => mode));
  const [mode = modeOf("")] = modes.size > 1 ? (["mixed"] as const) : modes;
  const versions = JSON.stringify(rows.map(({ name, version }) => `${name} ${version}`).sort());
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
