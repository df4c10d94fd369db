import { createHmac } from "node:crypto";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type {
  Agent,
  Attempt,
  InventoryEntry,
  Judge,
  Ledger,
  Ruling,
  ToolResult,
} from "../execute/ledger.js";
import { notify } from "../notify.js";
import { permanent } from "../source.js";
import { admit } from "./admit.js";
import { beat, register } from "./agents.js";
import { findApproval, settle, statusAt } from "./approvals.js";
import { metaOrSet } from "./migrations.js";
import { bury, buryTheDead, holdsLocks, markSeen, releaseLocks, takeLocks } from "./processes.js";
import { prune } from "./retention.js";
import type { Db } from "./schema.js";
import { untilDone, type Session } from "./session.js";

const BEATS_PER_LEASE = 5;
const PRUNE_EVERY_MS = 600_000;

type Write = (db: Db) => Promise<unknown>;

export interface MemberSettings {
  readonly secret: string;
  readonly leaseMs: number;
  readonly retentionMs: number;
}

/** One runtime's part in the store. It hashes the calls' values, and keeps up a heartbeat. */
export class Member implements Ledger {
  /** Writes that failed after their call went on. The heartbeat repeats them. */
  readonly #owed = new Set<Write>();
  readonly #discovered = new Map<string, InventoryEntry>();
  #batch: { writes: Write[]; written: Promise<void> } | undefined;
  readonly #locking = new Set<string>();
  readonly #running = new Set<string>();
  readonly #heartbeat: NodeJS.Timeout;
  #beating: Promise<unknown> | undefined;
  #nextPruning = 0;
  #joined = false;
  #unregistered = false;
  /** While it is set, no call waits for a write that the heartbeat can make later. */
  #failing = false;

  readonly join = untilDone(() =>
    this.session.use(async (engine) => {
      await engine.announce(this.id, this.session.deadline());
      await this.session.transact([`agent ${this.agent.name}`], async (db) => {
        const check = this.#hash("key", "");
        if ((await metaOrSet(db, "key_check", check)) !== check)
          throw permanent("the store was made with another secret");
        await markSeen(db, engine, this.id);
        await register(db, this.agent, this.#discovered.values(), this.id);
      });
      this.#joined = true;
    }),
  );

  constructor(
    private readonly id: string,
    private readonly session: Session,
    private readonly agent: Agent,
    private readonly settings: MemberSettings,
  ) {
    const beatNow = (): void =>
      void (this.#beating ??= this.#beat()
        .catch(() => {})
        .finally(() => (this.#beating = undefined)));
    this.#heartbeat = setInterval(beatNow, settings.leaseMs / BEATS_PER_LEASE).unref();
    beatNow();
  }

  now(): number {
    return this.agent.now();
  }

  discover(tools: readonly InventoryEntry[]): void {
    // An application may guard its tools anew for every request.
    const spelled = (entry: InventoryEntry | undefined): string =>
      JSON.stringify([entry?.arguments, entry?.interceptable]);
    const changed = tools.filter(
      (entry) => spelled(this.#discovered.get(entry.settings.name)) !== spelled(entry),
    );
    for (const entry of changed) this.#discovered.set(entry.settings.name, entry);
    if (changed.length === 0) return;
    this.#unregistered = true;
    void this.#register().catch(() => {});
  }

  lock(id: string, locks: readonly string[]): Promise<boolean> {
    const hashes = locks.map((lock) => this.#hash("lock", lock)).sort();
    return this.#joinedDo(async () => {
      const taken = await this.session.transact([], (db, engine) =>
        takeLocks(db, engine, hashes, id, this.id),
      );
      if (taken) this.#locking.add(id);
      return taken;
    });
  }

  async admit<R extends Ruling>(attempt: Attempt, judge: Judge<R>): Promise<R> {
    const { id } = attempt;
    const binding = this.#hash("call", JSON.stringify(this.agent.name) + attempt.binding);
    const charges = attempt.charges.map((charge) => ({
      ...charge,
      counter: this.#hash("counter", charge.counter),
    }));
    const admitting = async (db: Db): Promise<R> => {
      // After a long outage others may have taken this process for dead, and its facts are then stale.
      if (this.#locking.has(id) && !(await holdsLocks(db, id)))
        throw permanent("the call's locks were lost");
      return admit(db, this.agent, this.id, { ...attempt, binding, charges }, judge);
    };
    const ruling = await this.#joinedDo(() =>
      this.session.transact([binding, ...charges.map(({ counter }) => counter)], admitting),
    );
    if (ruling.runs) this.#running.add(id);
    return ruling;
  }

  async finish(id: string, result: ToolResult): Promise<void> {
    const finished = { result, finished_at: this.agent.now(), process_id: null };
    await this.#owe((db) =>
      db
        .updateTable("actionrail_activity")
        .set(finished)
        .where("id", "=", id)
        .where("result", "in", ["running", "unknown"])
        .execute(),
    );
    this.#running.delete(id);
  }

  async unlock(id: string): Promise<void> {
    await this.#owe((db) => releaseLocks(db, id));
    this.#locking.delete(id);
  }

  settle: Ledger["settle"] = (id, status, review) =>
    this.#joinedDo(() => settle(this.session, id, status, review, this.agent.now()));

  statusOf: Ledger["statusOf"] = async (id) => {
    const row = await this.#joinedDo(() => this.session.read((db) => findApproval(db, id)));
    return row && statusAt(row, this.agent.now());
  };

  async leave(): Promise<void> {
    // Its locks go with it, so tools that are still running get time to finish.
    const deadline = this.session.deadline();
    while (this.#running.size + this.#locking.size > 0 && deadline.remainingMs > 0) await sleep(10);
    clearInterval(this.#heartbeat);
    await this.#beating;
    if (!this.#joined) return;
    const leaving = this.session.transact([], async (db) => {
      for (const write of this.#owed) await write(db);
      await bury(db, [this.id]);
    });
    await leaving.catch((error: Error) => notify(this.agent.onError, error));
  }

  /** As UTF-16, since UTF-8 gives all lone surrogates the same bytes. */
  #hash(purpose: string, text: string): string {
    return createHmac("sha256", this.settings.secret)
      .update(`${purpose}\0${text}`, "utf16le")
      .digest("base64url");
  }

  async #joinedDo<T>(work: () => Promise<T>): Promise<T> {
    try {
      if (!this.#joined) await this.join();
      const result = await work();
      this.#failing = false;
      return result;
    } catch (error) {
      this.#failing = true;
      void notify(this.agent.onError, error as Error);
      throw error;
    }
  }

  /** Writes that are owed in one turn of the event loop share a commit. */
  async #owe(write: Write): Promise<void> {
    // A process that never joined has written nothing that needs an ending.
    if (!this.#joined) return;
    if (this.#failing) return void this.#owed.add(write);
    const writes = this.#batch?.writes ?? [];
    writes.push(write);
    await (this.#batch ??= { writes, written: this.#commit(writes) }).written;
  }

  async #commit(writes: readonly Write[]): Promise<void> {
    await setImmediate();
    this.#batch = undefined;
    const writeAll = async (db: Db): Promise<void> => {
      for (const write of writes) await write(db);
    };
    await this.#joinedDo(() => this.session.transact([], writeAll)).catch(() =>
      this.#owed.add(writeAll),
    );
  }

  #register(): Promise<void> {
    return this.#joinedDo(async () => {
      await this.session.transact([`agent ${this.agent.name}`], (db) =>
        register(db, this.agent, this.#discovered.values(), this.id),
      );
      this.#unregistered = false;
    });
  }

  #beat(): Promise<void> {
    return this.#joinedDo(async () => {
      await this.session.use((engine) => engine.announce(this.id, this.session.deadline()));
      await this.session.transact([], async (db, engine) => {
        await markSeen(db, engine, this.id);
        await beat(db, this.agent, this.id);
      });
      if (this.#unregistered) await this.#register();
      for (const write of this.#owed) {
        await this.session.transact([], write);
        this.#owed.delete(write);
      }
      await this.session.transact([], (db, engine) => buryTheDead(db, engine, this.id));
      if (performance.now() < this.#nextPruning) return;
      const more = await this.session.transact(["pruning"], (db) =>
        prune(db, this.agent.now(), this.settings.retentionMs),
      );
      if (!more) this.#nextPruning = performance.now() + PRUNE_EVERY_MS;
    });
  }
}
