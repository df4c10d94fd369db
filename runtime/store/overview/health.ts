import { sql } from "kysely";
import { DAY_MS, HOUR_MS } from "../durations.js";
import { LookupTotals, type LookupRow } from "../lookup-totals.js";
import type { Db, Tables } from "../schema.js";
import type { SegmentReader } from "../segments/reader.js";
import { COVERED } from "../segments/traits.js";
import type { Session } from "../session.js";
import { sumOf } from "./counts.js";
import { byName, groupedByAgent } from "./lists.js";
import type { AgentHealth, SourceHealth } from "./types.js";
import { countsOf, mostCalled, usageOf, type ToolUsage } from "./usage.js";

type Instance = Tables["actionrail_agents"] & { running: number };

export async function health(session: Session, segments: SegmentReader): Promise<AgentHealth[]> {
  const from = Date.now() - DAY_MS;
  const usage = await usageOf(segments, from);
  const { instances, lookups } = await session.read(async (db) => ({
    instances: groupedByAgent(await runningOrLast(db)),
    lookups: groupedByAgent(
      await db
        .selectFrom("actionrail_lookups")
        .selectAll()
        .where("hour", ">", from - HOUR_MS)
        .execute(),
    ),
  }));
  const agents = [...instances].map(([name, rows]): AgentHealth => {
    const running = rows.filter((row) => row.running);
    const shown = running.length > 0 ? running : rows.slice(-1);
    return {
      name,
      seenAt: new Date(Math.max(...rows.map(({ seen_at }) => seen_at))),
      instances: shown.map((row) => ({
        id: row.process_id,
        running: row.running === 1,
        version: row.version,
        mode: row.mode,
        startedAt: new Date(row.started_at),
        seenAt: new Date(row.seen_at),
      })),
      drift:
        new Set(running.map(({ version, mode, monitored }) => version + mode + monitored)).size > 1,
      calls: sumOf(usage.get(name) ?? []),
      sources: sourcesOf(shown, lookups.get(name) ?? []),
      monitored: wouldHaveDone(usage.get(name) ?? []),
    };
  });
  return agents.sort(byName);
}

/** Short-lived processes leave many rows, so it steps through the index from one agent to the next. */
async function runningOrLast(db: Db): Promise<Instance[]> {
  const { rows } = await sql<Instance>`
    WITH RECURSIVE names (agent) AS (
      SELECT min(agent) FROM actionrail_agents
      UNION ALL
      SELECT (SELECT min(agent) FROM actionrail_agents WHERE agent > names.agent)
      FROM names WHERE agent IS NOT NULL
    )
    SELECT instance.*, 0 AS running FROM names CROSS JOIN actionrail_agents AS instance
    WHERE instance.agent = names.agent AND instance.process_id = (
      SELECT process_id FROM actionrail_agents WHERE agent = names.agent ORDER BY seen_at DESC LIMIT 1)
    UNION ALL
    SELECT *, 1 FROM actionrail_agents WHERE process_id IN (SELECT id FROM actionrail_processes)
    ORDER BY started_at, process_id`.execute(db);
  return rows;
}

function sourcesOf(instances: readonly Instance[], rows: readonly LookupRow[]): SourceHealth[] {
  const names = new Set([
    ...instances.flatMap(({ sources }) => JSON.parse(sources) as string[]),
    ...rows.map(({ source }) => source),
  ]);
  return [...names].sort().map((name) => {
    const totals = new LookupTotals();
    for (const row of rows) if (row.source === name) totals.addRow(row);
    const { lookups, errors, lastError } = totals;
    return {
      name,
      lookups,
      errors,
      medianMs: totals.quantileMs(0.5),
      p95Ms: totals.quantileMs(0.95),
      lastError: lastError ? { at: new Date(lastError.at), message: lastError.message } : null,
    };
  });
}

function wouldHaveDone(tools: readonly ToolUsage[]): AgentHealth["monitored"] {
  const monitored = (covered: number): AgentHealth["monitored"] =>
    tools
      .filter((one) => one.monitored && (one.newest & COVERED) === covered)
      .map((one) => ({ tool: one.tool, ...countsOf(one.monitored) }));
  return [...monitored(COVERED), ...mostCalled(monitored(0))].sort((a, b) =>
    a.tool < b.tool ? -1 : 1,
  );
}
