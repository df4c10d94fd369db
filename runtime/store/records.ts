// What the store holds, for people and their tools.
import type { Selectable } from "kysely";
import type { Report } from "../decision.js";
import type { ApprovalStatus, Mode } from "../execute/ledger.js";
import { statusAt } from "./approvals.js";
import type { ActivityResult, Db, Tables } from "./schema.js";

export interface ActivityRecord {
  readonly id: string;
  readonly at: Date;
  readonly agent: string;
  readonly mode: Mode;
  readonly report: Report;
  readonly approvalId: string | null;
  readonly result: ActivityResult;
  readonly finishedAt: Date | null;
}

export interface ApprovalRecord {
  readonly id: string;
  readonly agent: string;
  readonly status: ApprovalStatus;
  readonly report: Report;
  readonly createdAt: Date;
  readonly expiresAt: Date;
  readonly by: string | null;
  readonly note: string | null;
}

export interface AgentRecord {
  readonly name: string;
  /** One for each process that has run the agent. */
  readonly instances: readonly {
    readonly version: string;
    readonly mode: Mode | "mixed";
    readonly startedAt: Date;
    readonly seenAt: Date;
  }[];
  readonly tools: readonly {
    readonly name: string;
    readonly kind: string;
    readonly covered: boolean;
    readonly mode: Mode;
    readonly arguments: readonly string[];
    /** Those of `arguments` that a rule or limit reads. */
    readonly guarded: readonly string[];
  }[];
}

export async function listActivity(db: Db, limit: number): Promise<ActivityRecord[]> {
  const rows = await db
    .selectFrom("actionrail_activity")
    .selectAll()
    .orderBy("seq", "desc")
    .limit(limit)
    .execute();
  return rows.map(activityRecord);
}

export function activityRecord(row: Selectable<Tables["actionrail_activity"]>): ActivityRecord {
  return {
    id: row.id,
    at: new Date(row.at),
    agent: row.agent,
    mode: row.mode,
    report: JSON.parse(row.report) as Report,
    approvalId: row.approval_id,
    result: row.result,
    finishedAt: row.finished_at === null ? null : new Date(row.finished_at),
  };
}

export async function firstCallAt(db: Db): Promise<number | undefined> {
  const first = db.selectFrom("actionrail_activity").select("at").orderBy("at").limit(1);
  return (await first.executeTakeFirst())?.at;
}

export async function listApprovals(
  db: Db,
  limit: number,
  pending: boolean,
  now: number,
): Promise<ApprovalRecord[]> {
  const all = db.selectFrom("actionrail_approvals").selectAll();
  const wanted = pending ? all.where("status", "=", "pending").where("expires_at", ">", now) : all;
  const rows = await wanted.orderBy("created_at", "desc").limit(limit).execute();
  return rows.map((row) => approvalRecord(row, now));
}

export function approvalRecord(
  row: Selectable<Tables["actionrail_approvals"]>,
  now: number,
): ApprovalRecord {
  return {
    id: row.id,
    agent: row.agent,
    status: statusAt(row, now),
    report: JSON.parse(row.report) as Report,
    createdAt: new Date(row.created_at),
    expiresAt: new Date(row.expires_at),
    by: row.reviewer,
    note: row.note,
  };
}

export async function listAgents(db: Db): Promise<AgentRecord[]> {
  const instances = await db
    .selectFrom("actionrail_agents")
    .selectAll()
    .orderBy("agent")
    .orderBy("started_at")
    .execute();
  const tools = await db.selectFrom("actionrail_tools").selectAll().orderBy("name").execute();
  return [...new Set(instances.map(({ agent }) => agent))].map((name) => ({
    name,
    instances: instances
      .filter(({ agent }) => agent === name)
      .map(({ version, mode, started_at, seen_at }) => ({
        version,
        mode,
        startedAt: new Date(started_at),
        seenAt: new Date(seen_at),
      })),
    tools: tools
      .filter(({ agent }) => agent === name)
      .map((tool) => ({
        name: tool.name,
        kind: tool.kind,
        covered: tool.covered === 1,
        mode: tool.mode,
        arguments: JSON.parse(tool.arguments) as string[],
        guarded: JSON.parse(tool.guarded) as string[],
      })),
  }));
}
