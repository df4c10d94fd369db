// What `execute` needs of a store. Nothing here may be written down as it is but a Report: the
// `binding`, `locks` and `counter` texts hold the call's values.
import type { Report } from "../decision.js";
import type { Sources } from "../source.js";
import type { ToolSettings } from "../tool.js";
import type { Num } from "../values/number.js";

export type Mode = "enforce" | "monitor";

/** `withdrawn` is a request that the rules no longer need, or that a newer one has replaced. */
export type ApprovalStatus =
  "pending" | "approved" | "rejected" | "spent" | "withdrawn" | "expired";

export type ToolResult = "returned" | "threw" | "not_run";

export interface Review {
  /** Who decided. It goes on the record. */
  readonly by: string;
  readonly note?: string | undefined;
}

export interface Approval {
  readonly id: string;
  readonly status: ApprovalStatus;
  /** The version of the tool's rules when the call was held. */
  readonly version: string;
  /** The ids of the rules that held it. */
  readonly holds: readonly (string | null)[];
}

/** What a call would add to one limit's counter. */
export interface Charge {
  readonly counter: string;
  readonly amount: Num;
  readonly windowMs: number;
  readonly max: Num;
}

export interface Attempt {
  readonly id: string;
  readonly mode: Mode;
  readonly version: string;
  /** The same text for identical calls, and for no others. */
  readonly binding: string;
  readonly charges: readonly Charge[];
}

export interface Ruling {
  readonly report: Report;
  /** Whether the tool runs, and so whether its charges count. */
  readonly runs: boolean;
  /** What becomes of the call's open approval. */
  readonly closeAs?: "spent" | "withdrawn" | undefined;
  /** A new request for review. */
  readonly request?: Approval | undefined;
  readonly approvalId?: string | undefined;
  /** Set for a rehearsal, which stays out of Activity. */
  readonly unrecorded?: boolean;
}

/** `open` is the identical call's pending, approved or rejected request, if it has not expired. */
export type Judge<R extends Ruling> = (
  open: Approval | undefined,
  overLimit: readonly boolean[],
) => R;

export interface InventoryEntry {
  readonly settings: ToolSettings;
  /** All of the tool's arguments, where an adapter has seen its schema. */
  readonly arguments?: readonly string[] | undefined;
  readonly interceptable?: boolean;
}

export interface Agent {
  readonly name: string;
  readonly approvalTtlMs: number;
  readonly tools: readonly InventoryEntry[];
  readonly modeOf: (tool: string) => Mode;
  readonly now: () => number;
  readonly onError: ((error: Error) => unknown) | undefined;
}

/** Its errors have messages that are safe to show. */
export interface Ledger {
  /** The Sources to ask instead of these, so that their errors and latency are recorded. */
  watch?(sources: Sources): Sources;
  /** Adds tools that an adapter has found to the inventory. */
  discover?(tools: readonly InventoryEntry[]): void;
  /**
   * Takes all the locks or none, but for those that the `enclosing` calls hold in this store. False
   * means that another process holds one.
   */
  lock?(id: string, locks: readonly string[], enclosing: readonly string[]): Promise<boolean>;
  /** Reads what the judge needs, and records its ruling, as one atomic step. */
  admit<R extends Ruling>(attempt: Attempt, judge: Judge<R>): Promise<R>;
  /** Neither rejects: what cannot be written now is written later. */
  finish?(id: string, result: ToolResult): Promise<void>;
  unlock?(id: string): Promise<void>;
  /** Settles a pending request. Gives the status that it had, or undefined if there is none. */
  settle(
    id: string,
    status: "approved" | "rejected",
    review: Review,
  ): Promise<ApprovalStatus | undefined>;
  statusOf(id: string): Promise<ApprovalStatus | undefined>;
}

/** From `sqliteStore` or `postgresStore`. */
export interface Store {
  attach(agent: Agent): Ledger;
  close(): Promise<void>;
}
