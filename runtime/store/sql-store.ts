import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { millisOf } from "../deadline.js";
import type { Agent, ApprovalStatus, Ledger, Review, Store } from "../execute/ledger.js";
import { settle } from "./approvals.js";
import { DAY_MS } from "./durations.js";
import type { Engine } from "./engine.js";
import { Member } from "./member.js";
import { Notices } from "./notices.js";
import { Overview } from "./overview/index.js";
import { buryTheDead } from "./processes.js";
import {
  listActivity,
  listAgents,
  listApprovals,
  type ActivityRecord,
  type AgentRecord,
  type ApprovalRecord,
} from "./records.js";
import { Session } from "./session.js";
import { Tokens } from "./tokens.js";

export const DEFAULT_LEASE_MS = 10_000;
const CLOSE_POLL_MS = 10;

export interface StoreOptions {
  /** The key for hashing values. The default is `ACTIONRAIL_SECRET`. It is never written to the store. */
  readonly secret?: string | undefined;
  /** How long Activity and closed approvals are kept. The default is 90. */
  readonly retentionDays?: number | undefined;
  /** How long one step in the store may take. The default is 10,000. */
  readonly timeoutMs?: number | undefined;
}

/** The store, on either database. It opens and migrates when it is first used. */
export class SqlStore implements Store {
  /** What the Console shows. */
  readonly overview: Overview;
  readonly tokens: Tokens;
  readonly notices: Notices;
  readonly #processId = randomUUID();
  readonly #session: Session;
  readonly #members: Member[] = [];
  readonly #retentionMs: number;
  #closing: Promise<void> | undefined;

  constructor(
    load: () => Promise<Engine>,
    private readonly secretOf: () => string,
    { timeoutMs = 10_000, retentionDays = 90 }: StoreOptions,
    private readonly leaseMs = DEFAULT_LEASE_MS,
  ) {
    if (!(retentionDays > 0)) throw new TypeError("The store's `retentionDays` must be above 0.");
    this.#retentionMs = Math.min(Math.ceil(retentionDays * DAY_MS), Number.MAX_SAFE_INTEGER);
    this.#session = new Session(load, millisOf("The store's `timeoutMs`", timeoutMs));
    this.overview = new Overview(this.#session, this.#processId);
    this.tokens = new Tokens(this.#session);
    this.notices = new Notices(this.#session);
  }

  /** For ActionRuntime. */
  attach(agent: Agent): Ledger {
    if (this.#closing) throw new TypeError("The store is closed.");
    const member = new Member(this.#processId, this.#session, agent, {
      secret: this.secretOf(),
      leaseMs: this.leaseMs,
      retentionMs: this.#retentionMs,
    });
    this.#members.push(member);
    return member;
  }

  /** Rejects if the store cannot be used, as with another secret. Await it at start to learn that early. */
  async ready(): Promise<void> {
    await this.#session.use(() => Promise.all(this.#members.map((member) => member.join())));
  }

  /** The newest calls first. */
  async activity({ limit = 100 } = {}): Promise<ActivityRecord[]> {
    await this.#session.transact([], (db, engine) => buryTheDead(db, engine, this.#processId));
    return this.#session.read((db) => listActivity(db, limit));
  }

  /** The newest requests for review first. */
  approvals({ limit = 100, pending = false } = {}): Promise<ApprovalRecord[]> {
    const now = this.#members[0]?.now() ?? Date.now();
    return this.#session.read((db) => listApprovals(db, limit, pending, now));
  }

  /** For a reviewer's tool, which needs neither the rules nor the secret. Gives the status that the request had. */
  settle(
    id: string,
    status: "approved" | "rejected",
    review: Review,
  ): Promise<ApprovalStatus | undefined> {
    return settle(this.#session, id, status, review, Date.now());
  }

  agents(): Promise<AgentRecord[]> {
    return this.#session.read(listAgents);
  }

  /** Waits `timeoutMs` for running tools. One that takes longer keeps its locks until it ends. */
  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  async #close(): Promise<void> {
    // The members share one process id, so the first to leave would free the locks of all.
    const busy = (): boolean => this.#members.some((member) => member.busy);
    const deadline = this.#session.deadline();
    while (busy() && deadline.remainingMs > 0) await sleep(CLOSE_POLL_MS);
    for (const member of this.#members) member.refuseCalls();
    const end = async (): Promise<void> => {
      while (busy()) await sleep(CLOSE_POLL_MS, undefined, { ref: false });
      await Promise.all(this.#members.map((member) => member.leave()));
      await this.#session.close();
    };
    if (busy()) end().catch(() => {});
    else await end();
  }
}
