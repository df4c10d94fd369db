// Stores of each kind, filled with the made-up Activity.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { DAY_MS, HOUR_MS } from "../../runtime/store/durations.js";
import { postgresStore, sqliteStore, type SqlStore } from "../../runtime/store/index.js";
import { traitsOf } from "../../runtime/store/segments/traits.js";
import { startServer } from "../servers.js";
import { AGENTS, TOOLS_PER_AGENT, PAST_PROCESSES, toolOf, reportOf, type Call } from "./calls.js";

export interface Place {
  readonly afterLoading: string;
  readonly open: () => SqlStore;
  readonly sql: (text: string) => Promise<unknown>;
  readonly stop: () => Promise<void>;
}

type Row = Record<string, string | number | null>;

export const places = {
  sqlite(): Promise<Place> {
    const folder = mkdtempSync(join(tmpdir(), "actionrail-bench-"));
    const path = join(folder, "store.db");
    return Promise.resolve({
      afterLoading: "PRAGMA wal_checkpoint(TRUNCATE)",
      open: () => sqliteStore(path),
      sql(text) {
        using database = new DatabaseSync(path);
        return Promise.resolve(database.exec(`PRAGMA synchronous = OFF; ${text}`));
      },
      stop: () => Promise.resolve(rmSync(folder, { recursive: true })),
    });
  },
  async postgres(): Promise<Place> {
    const server = await startServer("startPostgres");
    return { ...server, afterLoading: "VACUUM ANALYZE", open: () => postgresStore(server.url) };
  },
};

/** Straight into the tables, as a million calls of `execute` would take too long. */
export async function fill(
  { sql }: Place,
  calls: readonly Call[],
  held: readonly Call[],
  now: number,
): Promise<void> {
  const insert = async (table: string, count: number, rowOf: (i: number) => Row): Promise<void> => {
    for (let start = 0; start < count; start += 20_000) {
      const rows = Array.from({ length: Math.min(20_000, count - start) }, (_, i) =>
        Object.values(rowOf(start + i)).map((value) =>
          typeof value === "string" ? `'${value}'` : String(value),
        ),
      );
      await sql(
        `INSERT INTO actionrail_${table} (${Object.keys(rowOf(0)).join()}) VALUES (${rows.join("),(")})`,
      );
    }
  };
  await insert("activity", calls.length, (i) => {
    const { id, at, agent, tool, mode, outcome } = calls[i] as Call;
    const report = reportOf(calls[i] as Call);
    const rest = {
      report: JSON.stringify(report),
      traits: traitsOf(report, mode),
      result: "returned",
    };
    return {
      id,
      at,
      agent,
      tool,
      mode,
      outcome,
      version: tool,
      approval_id: outcome === "hold" ? id : null,
      ...rest,
    };
  });
  // Of four requests one is pending, with its webhook due, one has expired, and two are settled.
  await insert("approvals", held.length, (i) => {
    const call = held[i] as Call;
    const { id, agent, at, tool } = call;
    const times = {
      created_at: at,
      ttl_ms: DAY_MS,
      expires_at: i % 4 === 0 ? now + DAY_MS + i : at,
    };
    const state =
      i % 4 < 2 ? { status: "pending", settled_at: null } : { status: "spent", settled_at: at };
    const notice = { notify_at: at, notify_attempts: 0 };
    return {
      id,
      binding: id,
      agent,
      version: tool,
      holds: "[]",
      report: JSON.stringify(reportOf(call)),
      ...times,
      ...state,
      ...notice,
    };
  });
  const owned = (i: number): { agent: string; tool: string } => ({
    agent: `agent_${i % AGENTS}`,
    tool: toolOf(i % AGENTS, Math.floor(i / AGENTS)),
  });
  await insert("tools", AGENTS * TOOLS_PER_AGENT, (i) => {
    const { agent, tool } = owned(i);
    const rules = {
      protection: "partial",
      arguments: '["amount","note","order_id"]',
      guarded: '["amount"]',
    };
    return {
      agent,
      name: tool,
      version: tool,
      kind: "consequential",
      mode: "enforce",
      covered: 1,
      seen_at: now,
      ...rules,
    };
  });
  await insert("rule_lists", AGENTS * TOOLS_PER_AGENT, (i) => {
    const { agent, tool } = owned(i);
    const rules = JSON.stringify([
      { id: `${tool}/amount/policy`, argument: "amount", message: "Too much." },
    ]);
    return { agent, tool, version: tool, rules, seen_at: now };
  });
  await insert("agents", AGENTS * PAST_PROCESSES, (i) => {
    const state = { version: "v", mode: "enforce", monitored: "", sources: "[]" };
    return {
      process_id: `process-${i}`,
      agent: owned(i).agent,
      started_at: now - i,
      seen_at: now - i,
      ...state,
    };
  });
  const latencies = JSON.stringify(Array.from({ length: 50 }, (_, band) => [band, 10]));
  await insert("lookups", AGENTS * 3 * 24, (i) => {
    const [hour, source] = [
      now - Math.floor(i / AGENTS / 3) * HOUR_MS,
      `source_${Math.floor(i / AGENTS) % 3}`,
    ];
    return { hour, agent: owned(i).agent, source, latencies, errors: 0 };
  });
}
