// The store's tables, as of the latest migration. Times are milliseconds since 1970. Every `hash`,
// `binding` and `counter` is a keyed hash, and every `report` a Report as JSON.
import type { Generated, Kysely } from "kysely";
import type { ApprovalStatus, Mode, ToolResult } from "../execute/ledger.js";
import type { Outcome } from "../reason.js";
import type { Protection } from "./overview/types.js";

/** `unknown` is a call whose process died while its tool was running. */
export type ActivityResult = ToolResult | "running" | "unknown";

export interface Tables {
  actionrail_meta: { name: string; value: string };
  /** A row for each process that may hold locks. `seen_at` is on the database's clock. */
  actionrail_processes: { id: string; seen_at: number; lease_ms: number };
  actionrail_locks: { hash: string; call_id: string; process_id: string };
  actionrail_activity: {
    seq: Generated<number>;
    id: string;
    at: number;
    agent: string;
    tool: string;
    mode: Mode;
    version: string;
    outcome: Outcome;
    /** From `traitsOf`. */
    traits: number;
    report: string;
    approval_id: string | null;
    result: ActivityResult;
    finished_at: number | null;
    /** Set only while the tool runs. */
    process_id: string | null;
  };
  /** Activity once more, in the form that segments/segment.ts gives it. */
  actionrail_segments: {
    number: number;
    calls: number;
    first_at: number;
    last_at: number;
    names: string;
    columns: string;
  };
  actionrail_approvals: {
    id: string;
    binding: string;
    agent: string;
    version: string;
    holds: string;
    report: string;
    status: ApprovalStatus;
    created_at: number;
    ttl_ms: number;
    expires_at: number;
    settled_at: number | null;
    reviewer: string | null;
    note: string | null;
    /** When its webhook is next due. NULL once that is delivered or given up. */
    notify_at: number | null;
    notify_attempts: number;
  };
  /** Sign-ins to the Console. `hash` is SHA-256 without a key, as a token is random. */
  actionrail_tokens: {
    name: string;
    role: "viewer" | "reviewer";
    hash: string;
    created_at: number;
  };
  /** With running totals, a window's sum takes two index lookups however many charges it holds. */
  actionrail_charges: {
    seq: Generated<number>;
    counter: string;
    at: number;
    total_before: string;
    total_after: string;
    expires_at: number;
  };
  actionrail_agents: {
    process_id: string;
    agent: string;
    version: string;
    mode: Mode | "mixed";
    /** A digest of which tools are monitored, where the mode is mixed. */
    monitored: string;
    sources: string;
    started_at: number;
    seen_at: number;
  };
  actionrail_lookups: {
    hour: number;
    agent: string;
    source: string;
    latencies: string;
    errors: number;
    error_at: number | null;
    error: string | null;
  };
  actionrail_rule_lists: {
    version: string;
    agent: string;
    tool: string;
    rules: string;
    seen_at: number;
  };
  actionrail_registered: { agent: string; name: string; arguments: string };
  actionrail_tools: {
    agent: string;
    name: string;
    kind: string;
    protection: Protection;
    covered: number;
    mode: Mode;
    version: string;
    arguments: string;
    guarded: string;
    seen_at: number;
  };
}

export type Db = Kysely<Tables>;
