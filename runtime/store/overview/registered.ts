// Tools that a person has listed, as no agent reports them. They are apart from the inventory, which
// each start of an agent replaces.
import type { Db } from "../schema.js";
import { storable } from "../storable.js";
import type { RegisteredTool } from "./types.js";

const MAX_NAME = 200;

export async function registerTool(db: Db, tool: RegisteredTool): Promise<void> {
  const listed = { arguments: JSON.stringify([...new Set(tool.arguments)]) };
  await db
    .insertInto("actionrail_registered")
    .values({
      agent: storable(tool.agent, MAX_NAME),
      name: storable(tool.name, MAX_NAME),
      ...listed,
    })
    .onConflict((conflict) => conflict.columns(["agent", "name"]).doUpdateSet(listed))
    .execute();
}

export async function unregisterTool(db: Db, agent: string, name: string): Promise<void> {
  await db
    .deleteFrom("actionrail_registered")
    .where("agent", "=", storable(agent, MAX_NAME))
    .where("name", "=", storable(name, MAX_NAME))
    .execute();
}
