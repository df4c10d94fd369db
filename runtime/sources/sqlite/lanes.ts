// Where a query runs: with the other quick ones, or alone in a child that can be killed for it.
import { Deadline } from "../../deadline.js";
import { permanent } from "../../source.js";
import { Pool } from "../pool.js";
import { Child } from "./child.js";
import type { Refusal } from "./errors.js";
import { MAX_QUICK_MS, Reader, type Description, type Outcome, type Query } from "./reader.js";

const MAX_SLOW_CHILDREN = 4;
/** Small enough that, under load, the child reads one batch while we work through the last. */
const MAX_BATCH = 100;
/** How long a batch may keep the queue behind it waiting. */
const MAX_BATCH_MS = 1_000;
const MAX_SUSPECTS = 500;

interface Waiting {
  readonly query: Query;
  readonly deadline: Deadline;
  readonly resolve: (outcome: Outcome | null) => void;
}

export class Lanes {
  readonly #here: Reader | undefined;
  readonly #quick: Pool<Child>;
  readonly #slow: Pool<Child>;
  readonly #waiting: Waiting[] = [];
  /** The statements of batches that got no answer, until each has shown alone that it is quick. */
  readonly #suspects = new Set<string>();
  #closed = false;

  constructor(path: string, timeoutMs: number, inProcess: boolean) {
    this.#here = inProcess ? new Reader(path) : undefined;
    this.#quick = new Pool(() => new Child(path, MAX_BATCH_MS), { maxConnections: 1 });
    this.#slow = new Pool(() => new Child(path, timeoutMs), { maxConnections: MAX_SLOW_CHILDREN });
  }

  async read(query: Query, deadline: Deadline): Promise<Outcome> {
    const outcome = this.#suspects.has(query.sql) ? null : await this.#enqueue(query, deadline);
    if (deadline.remainingMs === 0) throw deadline.missed();
    return outcome ?? this.#readAlone(query, deadline);
  }

  describe(query: Query, deadline: Deadline): Promise<Description | Refusal> {
    return this.#slow.use(deadline, (child) => child.call("describe", query));
  }

  close(): void {
    this.#closed = true;
    this.#here?.close();
    this.#quick.close();
    this.#slow.close();
  }

  /** The lookups of a decision are asked together, and so are read together. */
  #enqueue(query: Query, deadline: Deadline): Promise<Outcome | null> {
    if (this.#closed) throw permanent("the Source is closed");
    const outcome = new Promise<Outcome | null>((resolve) => {
      if (this.#waiting.push({ query, deadline, resolve }) === 1)
        queueMicrotask(() => void this.#drain());
    });
    return this.#here ? outcome : deadline.race(outcome, () => {});
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      const outcomes = this.#overdue() ?? (await this.#readNext());
      this.#waiting
        .splice(0, outcomes.length)
        .forEach(({ resolve }, i) => resolve(outcomes[i] ?? null));
    }
  }

  /** Those at the front that nobody waits for any more. Reading them would keep an overload going. */
  #overdue(): null[] | undefined {
    const due = this.#waiting.findIndex(({ deadline }) => deadline.remainingMs > 0);
    return due === 0 ? undefined : Array<null>(due < 0 ? this.#waiting.length : due).fill(null);
  }

  #readNext(): (Outcome | null)[] | Promise<(Outcome | null)[]> {
    const queries = this.#waiting.slice(0, MAX_BATCH).map(({ query }) => query);
    return this.#here && !this.#closed ? this.#here.readQuick(queries) : this.#send(queries);
  }

  /** If the child fails or is stuck, each query is tried alone, so that none fails for another. */
  #send(queries: readonly Query[]): Promise<(Outcome | null)[]> {
    return this.#quick
      .use(new Deadline(MAX_BATCH_MS), (child) => child.call("readQuick", queries))
      .catch(() => {
        if (this.#suspects.size >= MAX_SUSPECTS) this.#suspects.clear();
        for (const { sql } of queries) this.#suspects.add(sql);
        return queries.map(() => null);
      });
  }

  #readAlone(query: Query, deadline: Deadline): Promise<Outcome> {
    return this.#slow.use(deadline, async (child) => {
      const started = performance.now();
      const outcome = await child.call("read", query);
      if (performance.now() - started < MAX_QUICK_MS) this.#suspects.delete(query.sql);
      return outcome;
    });
  }
}
