import type { Selectable } from "kysely";
import type { Agent, Attempt, Judge, Ruling } from "../execute/ledger.js";
import { openApproval } from "./approvals.js";
import { reserve, weigh } from "./charges.js";
import type { Db, Tables } from "./schema.js";
import { traitsOf } from "./segments/traits.js";
import { statement } from "./statement.js";
import { storedReport } from "./stored-report.js";

const record = statement<Omit<Selectable<Tables["actionrail_activity"]>, "seq" | "finished_at">>(
  (db, row) => db.insertInto("actionrail_activity").values(row),
);

/**
 * Spends or files the approval, reserves the limits and records the call, all in the caller's
 * transaction. The attempt's binding and counters are hashed by now.
 */
export async function admit<R extends Ruling>(
  db: Db,
  agent: Agent,
  processId: string,
  attempt: Attempt,
  judge: Judge<R>,
): Promise<R> {
  const { id, mode, version, binding } = attempt;
  const at = agent.now();
  const open = await openApproval(db, binding, at);
  const charges = [];
  for (const charge of attempt.charges) charges.push(await weigh(db, charge, at));
  const ruling = judge(
    open,
    charges.map(({ overLimit }) => overLimit),
  );
  if (ruling.unrecorded) return ruling;
  const { runs, closeAs, request, approvalId } = ruling;
  const report = storedReport(ruling.report);
  const common = { agent: agent.name, version, report: JSON.stringify(report) };

  if (open && closeAs)
    await db
      .updateTable("actionrail_approvals")
      .set({ status: closeAs })
      .where("id", "=", open.id)
      .execute();
  if (request) {
    const ttl_ms = Math.ceil(agent.approvalTtlMs);
    const times = { created_at: at, ttl_ms, expires_at: at + ttl_ms };
    await db
      .insertInto("actionrail_approvals")
      .values({
        ...common,
        ...times,
        id: request.id,
        binding,
        status: "pending",
        notify_at: at,
        notify_attempts: 0,
        holds: JSON.stringify(request.holds),
      })
      .execute();
  }
  if (runs) await reserve(db, charges);
  await record(db, {
    ...common,
    id,
    at,
    tool: report.tool,
    mode,
    outcome: ruling.report.outcome,
    traits: traitsOf(report, mode),
    approval_id: approvalId ?? null,
    result: runs ? "running" : "not_run",
    process_id: runs ? processId : null,
  });
  return ruling;
}
