// What the Console asks of the store. All of it comes from reports.
import type { Mode } from "../../execute/ledger.js";
import type { Outcome, Reason, ReasonCode } from "../../reason.js";
import type { ActivityRecord, ApprovalRecord } from "../records.js";

export interface ActivityFilter {
  readonly agent?: string | undefined;
  readonly tool?: string | undefined;
  readonly outcome?: Outcome | undefined;
  /** Any of the call's reasons. */
  readonly reason?: ReasonCode | undefined;
  readonly mode?: Mode | undefined;
  /** In milliseconds since 1970. `from` is inside the range, and `to` is not. */
  readonly from?: number | undefined;
  readonly to?: number | undefined;
}

export type Counts = Readonly<Record<Outcome, number>>;

export interface ActivityPage {
  /** The newest first. */
  readonly calls: readonly ActivityRecord[];
  /** The `before` of the next page, or null after the last. */
  readonly next: number | null;
}

export interface Timeline {
  readonly stepMs: number;
  /** At most 100, the oldest first, with no gap between them. */
  readonly steps: readonly (Counts & { readonly at: Date })[];
}

export interface RuleResult {
  /** Null for a reason that comes from no rule. */
  readonly id: string | null;
  readonly argument: string | null;
  /** The author's. */
  readonly message: string | null;
  /** Empty if the rule did not object. */
  readonly reasons: readonly Reason[];
}

export interface ActivityDetail extends ActivityRecord {
  readonly version: string;
  /** Every rule of that version, in order, and then the reasons that come from none. */
  readonly rules: readonly RuleResult[];
  readonly approval: ApprovalRecord | null;
}

export interface ReviewQueue {
  readonly total: number;
  /** The 200 that expire soonest, each with the rules that held it. */
  readonly pending: readonly (ApprovalRecord & { readonly rules: readonly RuleResult[] })[];
  /** The 20 that a reviewer settled last. */
  readonly settled: readonly ApprovalRecord[];
}

/**
 * `partial` has rules, and arguments that none reads. `read` needs none. `stopped` has none, and
 * `unruled` holds or blocks its calls. `passing` has none, or runs where they cannot be applied.
 */
export type Protection = "protected" | "partial" | "passing" | "stopped" | "read";

export interface ToolCoverage {
  readonly name: string;
  readonly protection: Protection;
  readonly mode: Mode | null;
  readonly arguments: readonly { readonly name: string; readonly guarded: boolean }[];
  /** Set if it was registered in the Console. */
  readonly registered: boolean;
  /** In the last seven days. */
  readonly calls: Counts;
}

export interface AgentCoverage {
  readonly agent: string;
  readonly tools: readonly ToolCoverage[];
}

export interface RegisteredTool {
  readonly agent: string;
  readonly name: string;
  readonly arguments: readonly string[];
}

export interface SourceHealth {
  readonly name: string;
  readonly lookups: number;
  readonly errors: number;
  readonly medianMs: number | null;
  readonly p95Ms: number | null;
  /** Our own words, never a driver's. */
  readonly lastError: { readonly at: Date; readonly message: string } | null;
}

/** Its counts are of the last 24 hours. */
export interface AgentHealth {
  readonly name: string;
  readonly seenAt: Date;
  /** Those that run now, or else the last that did. */
  readonly instances: readonly {
    readonly id: string;
    readonly running: boolean;
    readonly version: string;
    readonly mode: Mode | "mixed";
    readonly startedAt: Date;
    readonly seenAt: Date;
  }[];
  /** Set when running instances differ in their rules or mode. */
  readonly drift: boolean;
  readonly calls: Counts;
  readonly sources: readonly SourceHealth[];
  /** For each tool that was called in monitor mode, what enforcing would have done. */
  readonly monitored: readonly (Counts & { readonly tool: string })[];
}

export interface OverviewQueries {
  activity(
    filter: ActivityFilter,
    page?: { before?: number | undefined; limit?: number | undefined },
  ): Promise<ActivityPage>;
  /** Without `from`, it starts at the first call. Without `to`, it ends now. */
  timeline(filter: ActivityFilter): Promise<Timeline>;
  /** The choices for a filter. */
  names(): Promise<{ readonly agents: readonly string[]; readonly tools: readonly string[] }>;
  call(id: string): Promise<ActivityDetail | undefined>;
  reviews(): Promise<ReviewQueue>;
  coverage(): Promise<readonly AgentCoverage[]>;
  /** It replaces one of the same agent and name. */
  register(tool: RegisteredTool): Promise<void>;
  unregister(agent: string, name: string): Promise<void>;
  health(): Promise<readonly AgentHealth[]>;
}
