// Lookups asked in one turn of the event loop share a transaction, and those of one statement a
// single execution. Whatever goes wrong in company is tried again alone, so it fails nobody else.
import type { DatabaseError } from "pg";
import { Deadline } from "../../deadline.js";
import { SourceError, type Row } from "../../source.js";
import type { Pool } from "../pool.js";
import type { PostgresConnection } from "./connection.js";
import type { Query } from "./query.js";
import type { Step, StepResult } from "./transaction.js";

const MAX_BATCH = 256;
const MAX_EXECUTIONS = 16;
/** In company a statement gets this share of the timeout, so that all of them fit in it. */
const SHARE_OF_TIMEOUT = 1 / 25;
const MIN_SHARE_MS = 20;
const COHORT_MS = 8;
/** A crowd goes in two halves, so that the server works on one while we read the other. */
const CROWD = 32;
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
  settled: boolean;
  cohort: { open: number; readonly timer: NodeJS.Timeout } | undefined;
}

/** One execution: a single lookup, or a batch of one statement's. */
type Group = readonly [Pending, ...Pending[]];

export class Scheduler {
  readonly #together = new Map<Query, Pending[]>();
  readonly #alone = new Map<Query, Pending[]>();
  readonly #unwatched: Pending[] = [];
  #running = 0;
  #runningAlone = 0;
  #scheduled = false;

  constructor(private readonly pool: Pool<PostgresConnection>) {}

  run(query: Query, values: readonly string[], deadline: Deadline): Promise<Row[]> {
    return new Promise<Row[]>((resolve, reject) => {
      const pending = {
        query,
        values,
        deadline,
        resolve,
        reject,
        settled: false,
        cohort: undefined,
      };
      const alone =
        query.changesSettings || (query.slowUntil !== 0 && performance.now() < query.slowUntil);
      this.#enqueue(alone ? this.#alone : this.#together, pending);
      this.#unwatched.push(pending);
    });
  }

  /** One timer for the lookups of a turn that are due together, rather than one each. */
  #watch(): void {
    const cohorts = Map.groupBy(this.#unwatched.splice(0), ({ deadline }) =>
      Math.floor(deadline.at / COHORT_MS),
    );
    for (const [due, members] of cohorts) {
      const expire = (): void =>
        members.forEach((pending) => settle(pending, pending.deadline.missed()));
      const cohort = {
        open: members.length,
        timer: setTimeout(expire, Math.max(0, (due + 1) * COHORT_MS - performance.now())),
      };
      for (const pending of members) pending.cohort = cohort;
    }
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
      this.#watch();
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
        if (!pending.settled) void this.#flyAlone(pending);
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
      const halved = this.#running === 0 && queue.length >= CROWD;
      const size = query.batchable ? Math.min(MAX_BATCH, halved ? queue.length >> 1 : Infinity) : 1;
      while (queue.length > 0 && groups.length < MAX_EXECUTIONS) {
        const [first, ...others] = queue.splice(0, size).filter(({ settled }) => !settled);
        if (first) groups.push([first, ...others]);
        if (size > 1) break;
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
    const steps = groups.map((group) => group[0].query.stepFor(group.map(({ values }) => values)));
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
        if (i < finished) this.#deliver(group, steps[i] as Step, results[i] as StepResult);
        else if (i === finished)
          this.#recover(
            group,
            steps[i] as Step,
            results[i] as StepResult,
            error as DatabaseError,
            shared,
          );
        else this.#retry(this.#together, group);
      }
    } catch (error) {
      if (connected && members.length > 1) this.#retry(this.#alone, members);
      else for (const pending of members) settle(pending, error as Error);
    } finally {
      this.#running--;
      if (this.#together.size + this.#alone.size > 0) this.#schedule();
    }
  }

  #deliver(group: Group, step: Step, result: StepResult): void {
    const [{ query }] = group;
    if (!query.learn(step, result)) return this.#retry(this.#together, group);
    const rowsOf = query.reader(result, group.length);
    for (const [i, pending] of group.entries()) {
      try {
        settle(pending, rowsOf(i, pending.values));
      } catch (error) {
        settle(pending, error as Error);
      }
    }
  }

  #recover(
    group: Group,
    step: Step,
    result: StepResult,
    error: DatabaseError,
    shared: boolean,
  ): void {
    const [pending] = group;
    const { query, deadline } = pending;
    const code = error.code ?? "";
    // A statement that was prepared before its table changed has failed through no fault of its own.
    const outdated =
      result.fields && (!query.learn(step, result) || error.routine === "RevalidateCachedQuery");
    if (outdated) return this.#retry(this.#together, group);
    const outstayed = code === QUERY_CANCELED;
    if (outstayed) markSlow(query);
    // The plain statement was accepted, so it is the batch's own SQL that the server refuses.
    if (group.length > 1 && result.fields && code.startsWith("42")) query.refuseBatches();
    if (group.length > 1 || (shared && outstayed)) return this.#retry(this.#alone, group);
    // Class 22 is a bad value, and class 42 a bad query.
    const permanent = /^(?:22|42)/.test(code);
    settle(
      pending,
      outstayed
        ? deadline.missed()
        : new SourceError(`the database answered ${code}`, { cause: error, permanent }),
    );
  }

  #retry(queues: Map<Query, Pending[]>, members: readonly Pending[]): void {
    for (const pending of members) this.#enqueue(queues, pending);
  }
}

function settle(pending: Pending, answer: Row[] | Error): void {
  if (pending.settled) return;
  pending.settled = true;
  if (pending.cohort && --pending.cohort.open === 0) clearTimeout(pending.cohort.timer);
  if (Array.isArray(answer)) pending.resolve(answer);
  else pending.reject(answer);
}

function shareOf({ timeoutMs }: Deadline): number {
  return Math.max(MIN_SHARE_MS, Math.floor(timeoutMs * SHARE_OF_TIMEOUT));
}

function markSlow(query: Query): void {
  query.slowUntil = performance.now() + SLOW_FOR_MS;
}
