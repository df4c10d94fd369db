// Lookups asked in one turn of the event loop share a transaction, and those of one statement a
// single execution. Whatever goes wrong in company is tried again alone, so it fails nobody else.
import type { DatabaseError } from "pg";
import { Deadline } from "../../deadline.js";
import { SourceError, type Row } from "../../source.js";
import type { Pool } from "../pool.js";
import type { PostgresConnection } from "./connection.js";
import { rowReader, type Query } from "./query.js";
import type { StepResult } from "./transaction.js";

const MAX_BATCH = 256;
const MAX_EXECUTIONS = 16;
/** In company a statement gets this share of the timeout, so that all of them fit in it. */
const SHARE_OF_TIMEOUT = 1 / 25;
const MIN_SHARE_MS = 20;
const SLOW_FOR_MS = 2_000;
/** Lets the server's own timeout end a query, which keeps the connection. */
const GRACE_MS = 250;

const QUERY_CANCELED = "57014";

interface Pending {
  readonly query: Query;
  readonly values: readonly string[];
  readonly deadline: Deadline;
  readonly resolve: (rows: Row[]) => void;
  readonly reject: (error: unknown) => void;
  expired: boolean;
}

/** One execution: a single lookup, or a batch of one statement's. */
type Group = readonly [Pending, ...Pending[]];

export class Scheduler {
  readonly #together = new Map<Query, Pending[]>();
  readonly #alone = new Map<Query, Pending[]>();
  #running = 0;
  #runningAlone = 0;
  #scheduled = false;

  constructor(private readonly pool: Pool<PostgresConnection>) {}

  run(query: Query, values: readonly string[], deadline: Deadline): Promise<Row[]> {
    let pending: Pending;
    const answer = new Promise<Row[]>((resolve, reject) => {
      pending = { query, values, deadline, resolve, reject, expired: false };
      const alone =
        query.changesSettings || (query.slowUntil !== 0 && performance.now() < query.slowUntil);
      this.#enqueue(alone ? this.#alone : this.#together, pending);
    });
    return deadline.race(answer, () => (pending.expired = true));
  }

  #enqueue(queues: Map<Query, Pending[]>, pending: Pending): void {
    const queue = queues.get(pending.query);
    if (queue) queue.push(pending);
    else queues.set(pending.query, [pending]);
    this.#schedule();
  }

  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      this.#launch();
    });
  }

  #launch(): void {
    const { size } = this.pool;
    // Slow lookups never take the last connection, nor one statement more than half of them.
    for (const [query, queue] of this.#alone) {
      while (
        this.#running < size &&
        this.#runningAlone < Math.max(1, size - 1) &&
        query.runningAlone < size / 2
      ) {
        const pending = queue.shift();
        if (pending === undefined) break;
        if (!pending.expired) void this.#flyAlone(pending);
      }
      if (queue.length === 0) this.#alone.delete(query);
    }
    while (this.#running < size && this.#together.size > 0) {
      const groups = this.#takeGroups();
      if (groups.length > 0) void this.#fly(groups, true);
    }
  }

  #takeGroups(): Group[] {
    const groups: Group[] = [];
    for (const [query, queue] of this.#together) {
      while (queue.length > 0 && groups.length < MAX_EXECUTIONS) {
        const [first, ...others] = queue
          .splice(0, query.batchable ? MAX_BATCH : 1)
          .filter(({ expired }) => !expired);
        if (first) groups.push([first, ...others]);
      }
      if (queue.length === 0) this.#together.delete(query);
    }
    return groups;
  }

  async #flyAlone(pending: Pending): Promise<void> {
    const { query, deadline } = pending;
    const started = performance.now();
    this.#runningAlone++;
    query.runningAlone++;
    await this.#fly([[pending]], false);
    this.#runningAlone--;
    query.runningAlone--;
    if (performance.now() - started > shareOf(deadline)) markSlow(query);
  }

  async #fly(groups: readonly Group[], shared: boolean): Promise<void> {
    const members = groups.flat();
    const { deadline } = members[0] as Pending;
    const remainingMs = Math.max(
      ...groups.map((group) => (group.at(-1) as Pending).deadline.remainingMs),
    );
    const steps = groups.map((group) => {
      const [{ query, values }] = group;
      return group.length === 1
        ? query.single(values)
        : query.batch(group.map((member) => member.values));
    });
    let connected = false;
    this.#running++;
    try {
      const { results, finished, error } = await this.pool.use(
        new Deadline(remainingMs + GRACE_MS),
        (connection) => {
          connected = true;
          return connection.transact(steps, shared ? shareOf(deadline) : deadline.remainingMs);
        },
      );
      for (const [i, group] of groups.entries()) {
        if (i < finished) this.#deliver(group, results[i] as StepResult, steps[i]?.run);
        else if (i === finished)
          this.#recover(group, results[i] as StepResult, error as DatabaseError, shared);
        else this.#retry(this.#together, group);
      }
    } catch (error) {
      if (connected && members.length > 1) this.#retry(this.#alone, members);
      else for (const { reject } of members) reject(error);
    } finally {
      this.#running--;
      if (this.#together.size + this.#alone.size > 0) this.#schedule();
    }
  }

  #deliver(group: Group, result: StepResult, batch: object | undefined): void {
    if (!group[0].query.learn(result, batch)) return this.#retry(this.#together, group);
    const rowsOf = rowReader(result, group.length);
    for (const [i, { values, resolve, reject }] of group.entries()) {
      try {
        resolve(rowsOf(i, values));
      } catch (error) {
        reject(error);
      }
    }
  }

  #recover(group: Group, result: StepResult, error: DatabaseError, shared: boolean): void {
    const [{ query, deadline, reject }] = group;
    const code = error.code ?? "";
    const outstayed = code === QUERY_CANCELED;
    if (outstayed) markSlow(query);
    // The plain statement was accepted, so it is the batch's own SQL that the server refuses.
    if (group.length > 1 && result.fields && code.startsWith("42")) query.refuseBatches();
    if (group.length > 1 || (shared && outstayed)) return this.#retry(this.#alone, group);
    // Class 22 is a bad value, and class 42 a bad query.
    const permanent = /^(?:22|42)/.test(code);
    reject(
      outstayed
        ? deadline.missed()
        : new SourceError(`the database answered ${code}`, { cause: error, permanent }),
    );
  }

  #retry(queues: Map<Query, Pending[]>, members: readonly Pending[]): void {
    for (const pending of members) this.#enqueue(queues, pending);
  }
}

function shareOf({ timeoutMs }: Deadline): number {
  return Math.max(MIN_SHARE_MS, Math.floor(timeoutMs * SHARE_OF_TIMEOUT));
}

function markSlow(query: Query): void {
  query.slowUntil = performance.now() + SLOW_FOR_MS;
}
