import { createHmac } from "node:crypto";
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
import { permanent, type Sources } from "../source.js";
import { admit } from "./admit.js";
import { beat, register, turnOf } from "./agents.js";
import { findApproval, settle, statusAt } from "./approvals.js";
import { batched, inChunks, MAX_BATCH } from "./batches.js";
import { end, type Ending } from "./endings.js";
import type { Engine, TransactOptions } from "./engine.js";
import { holdsLocks, takeLocks } from "./locks.js";
import { metaOrSet } from "./migrations.js";
import { bury, buryTheDead, markSeen } from "./processes.js";
import { prune } from "./retention.js";
import { keepRuleLists } from "./rule-lists.js";
import type { Db } from "./schema.js";
import { seal, SEGMENTS_TURN } from "./segments/seal.js";
import { untilDone, type Session } from "./session.js";
import { SourceMeter } from "./source-meter.js";

const BEATS_PER_LEASE = 5;
const PRUNE_EVERY_MS = 600_000;
const SEALS_PER_BEAT = 16;

export interface MemberSettings {
  readonly secret: string;
  readonly leaseMs: number;
  readonly retentionMs: number;
}

/** One runtime's part in the store. It hashes the calls' values, and keeps up a heartbeat. */
export class Member implements Ledger {
  /** Writes that failed after their call went on. The heartbeat repeats them. */
  readonly #owed = new Set<Ending>();
  readonly #discovered = new Map<string, InventoryEntry>();
  /** The calls that may hold locks in the store, each with the calls whose locks it relies on. */
  readonly #locking = new Map<string, readonly string[]>();
  /** The calls that the store may have as running. */
  readonly #running = new Set<string>();
  readonly #meter: SourceMeter;
  readonly #heartbeat: NodeJS.Timeout;
  #renewing: Promise<void> | undefined;
  #tidying: Promise<unknown> | undefined;
  /** By the wall clock, which also runs while the machine sleeps. */
  #renewedAt = 0;
  #refusing = false;
  #lastError: unknown;
  #nextPruning = 0;
  #joined = false;
  #unregistered = false;
  /** While it is set, no call waits for a write that the heartbeat can make later. */
  #failing = false;

  readonly join = untilDone(() =>
    this.session.use(async (engine) => {
      await engine.announce(this.id, this.session.deadline());
      await this.session.transact([turnOf(this.agent)], async (db) => {
        const check = this.#hash("key", "");
        if ((await metaOrSet(db, "key_check", check)) !== check)
          throw permanent("the store was made with another secret");
        await markSeen(db, engine, this.id, this.settings.leaseMs);
        await register(db, this.agent, this.#discovered.values(), this.id);
        await keepRuleLists(db, this.agent);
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
    this.#meter = new SourceMeter(agent);
    const beatNow = (): void => void this.#beat().catch(() => {});
    this.#heartbeat = setInterval(beatNow, settings.leaseMs / BEATS_PER_LEASE).unref();
    beatNow();
  }

  get busy(): boolean {
    return this.#running.size + this.#locking.size > 0;
  }

  now(): number {
    return this.agent.now();
  }

  watch(sources: Sources): Sources {
    return this.#meter.watch(sources);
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

  async lock(id: string, locks: readonly string[], enclosing: readonly string[]): Promise<boolean> {
    const hashes = locks.map((lock) => this.#hash("lock", lock)).sort();
    const locking = (db: Db, engine: Engine): Promise<string[] | undefined> => {
      this.#checkOpen();
      // Before the commit, whose answer may never come.
      this.#locking.set(id, []);
      return takeLocks(db, engine, hashes, { call_id: id, process_id: this.id }, enclosing);
    };
    // `admit` checks that no crash has lost the locks, and its commit takes them to the disk.
    const holders = await this.#begin([id], locking, { durable: false, eager: true });
    if (holders) this.#locking.set(id, holders);
    else this.#locking.delete(id);
    return holders !== undefined;
  }

  async admit<R extends Ruling>(attempt: Attempt, judge: Judge<R>): Promise<R> {
    const { id } = attempt;
    const binding = this.#hash("call", JSON.stringify(this.agent.name) + attempt.binding);
    const charges = attempt.charges.map((charge) => ({
      ...charge,
      counter: this.#hash("counter", charge.counter),
    }));
    const holders = this.#locking.get(id) ?? [];
    const admitting = async (db: Db): Promise<R> => {
      // After a long outage others may have taken this process for dead, and its facts are then stale.
      for (const holder of holders)
        if (!(await holdsLocks(db, holder))) throw permanent("the call's locks were lost");
      const ruling = await admit(db, this.agent, this.id, { ...attempt, binding, charges }, judge);
      this.#checkOpen();
      if (ruling.runs) this.#running.add(id);
      return ruling;
    };
    const turns = [id, binding, ...charges.map(({ counter }) => counter)];
    // `admit` must read the clock in its turn, so it may start early only behind the check of the locks.
    const ruling = await this.#begin(turns, admitting, { eager: holders.length > 0 });
    // A transaction is tried again if its connection drops, and may then rule otherwise.
    if (!ruling.runs) this.#running.delete(id);
    return ruling;
  }

  async finish(id: string, result: ToolResult): Promise<void> {
    if (!this.#running.has(id)) return;
    await this.#owe({ id, finished: { result, at: this.agent.now() } });
    this.#running.delete(id);
  }

  async unlock(id: string): Promise<void> {
    if (!this.#locking.has(id)) return;
    await this.#owe({ id });
    this.#locking.delete(id);
  }

  settle: Ledger["settle"] = (id, status, review) =>
    this.#joinedDo(() => settle(this.session, id, status, review, this.agent.now()));

  statusOf: Ledger["statusOf"] = async (id) => {
    const row = await this.#joinedDo(() => this.session.read((db) => findApproval(db, id)));
    return row && statusAt(row, this.agent.now());
  };

  refuseCalls(): void {
    this.#refusing = true;
  }

  /** It frees the locks of the whole process, so no member may be busy. */
  async leave(): Promise<void> {
    clearInterval(this.#heartbeat);
    // A renewal goes on to tidy.
    await this.#renewing?.catch(() => {});
    await this.#tidying?.catch(() => {});
    if (!this.#joined) return;
    await this.#payOwed()
      .then(() => this.session.transact([], (db) => bury(db, [this.id])))
      .then(() => this.#meter.flush(this.session))
      .catch((error: Error) => notify(this.agent.onError, error));
  }

  #checkOpen(): void {
    if (this.#refusing) throw permanent("the store is closed");
  }

  /** A step towards a tool. On a lease that has run out, others would free its locks as it starts. */
  #begin<T>(
    turns: readonly string[],
    work: (db: Db, engine: Engine) => Promise<T>,
    options?: TransactOptions,
  ): Promise<T> {
    const stale = (): boolean => Math.abs(Date.now() - this.#renewedAt) > this.settings.leaseMs / 2;
    return this.#joinedDo(async () => {
      // Twice, as the renewal that is under way may date from before the gap.
      for (let tries = 2; tries > 0 && stale() && !this.#refusing; tries--) await this.#renew();
      return this.session.transact(turns, work, options);
    });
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
      // A step that waited for the heartbeat fails with the same error.
      if (error !== this.#lastError) void notify(this.agent.onError, error as Error);
      this.#lastError = error;
      throw error;
    }
  }

  async #owe(ending: Ending): Promise<void> {
    if (this.#failing) this.#owed.add(ending);
    else await this.#commit(ending);
  }

  readonly #commit = batched<Ending, void>((endings) =>
    this.#joinedDo(() => this.#write(endings)).catch(() => {
      for (const ending of endings) this.#owed.add(ending);
    }),
  );

  /** In each call's turn, so that a commit of its own that is still on its way comes first. */
  #write(endings: readonly Ending[]): Promise<void> {
    const turns = new Set(endings.map(({ id }) => id));
    return this.session.transact([...turns], (db) => end(db, endings), { eager: true });
  }

  async #payOwed(): Promise<void> {
    for (const endings of inChunks([...this.#owed], MAX_BATCH)) {
      await this.#write(endings);
      for (const ending of endings) this.#owed.delete(ending);
    }
  }

  #register(): Promise<void> {
    return this.#joinedDo(async () => {
      await this.session.transact([turnOf(this.agent)], (db) =>
        register(db, this.agent, this.#discovered.values(), this.id),
      );
      this.#unregistered = false;
    });
  }

  /** Apart, so that slow tidying cannot cost the process its lease. */
  async #beat(): Promise<void> {
    if (this.#renewing) return;
    await this.#renew();
    this.#tidying ??= this.#joinedDo(() => this.#tidy()).finally(() => (this.#tidying = undefined));
    await this.#tidying;
  }

  #renew(): Promise<void> {
    const renewing = async (): Promise<void> => {
      const at = Date.now();
      await this.session.use((engine) => engine.announce(this.id, this.session.deadline()));
      await this.session.transact([], async (db, engine) => {
        await markSeen(db, engine, this.id, this.settings.leaseMs);
        await beat(db, this.agent, this.id);
      });
      this.#renewedAt = at;
    };
    return (this.#renewing ??= this.#joinedDo(renewing).finally(
      () => (this.#renewing = undefined),
    ));
  }

  async #tidy(): Promise<void> {
    await this.#payOwed();
    if (this.#unregistered) await this.#register();
    await this.session.transact([], (db, engine) => buryTheDead(db, engine, this.id));
    await this.#meter.flush(this.session);
    await seal(this.session, SEALS_PER_BEAT);
    if (performance.now() < this.#nextPruning) return;
    await this.session.transact([turnOf(this.agent)], (db) => keepRuleLists(db, this.agent));
    const more = await this.session.transact([SEGMENTS_TURN], (db) =>
      prune(db, this.agent.now(), this.settings.retentionMs),
    );
    if (!more) this.#nextPruning = performance.now() + PRUNE_EVERY_MS;
  }
}
