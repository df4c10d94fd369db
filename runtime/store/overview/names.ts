import type { SegmentReader } from "../segments/reader.js";
import { COVERED } from "../segments/traits.js";
import type { Session } from "../session.js";
import { sumOf } from "./counts.js";
import type { Counts, OverviewQueries } from "./types.js";
import { mostCalled, usageOf, wasUnknown } from "./usage.js";

export async function names(
  session: Session,
  segments: SegmentReader,
): ReturnType<OverviewQueries["names"]> {
  const [agents, listed] = await session.read(async (db) => [
    await db.selectFrom("actionrail_agents").select("agent as name").distinct().execute(),
    await db
      .selectFrom("actionrail_tools")
      .select("name")
      .union(db.selectFrom("actionrail_registered").select("name"))
      .execute(),
  ]);
  const usage = await usageOf(segments);
  const used = [...usage.values()].flat();
  // A tool that had rules was not made up, even if no agent has it now.
  const tools = new Set(listed.map(({ name }) => name));
  for (const { tool, newest } of used) if (newest & COVERED) tools.add(tool);
  const others = new Map<string, Counts & { tool: string }>();
  for (const one of used) {
    if (tools.has(one.tool) || wasUnknown(one)) continue;
    const before = others.get(one.tool);
    others.set(one.tool, before ? { ...sumOf([before, one]), tool: one.tool } : one);
  }
  for (const { tool } of mostCalled([...others.values()])) tools.add(tool);
  return {
    agents: [...new Set([...agents.map(({ name }) => name), ...usage.keys()])].sort(),
    tools: [...tools].sort(),
  };
}
