// A call takes all its locks or none, and holds none while it waits, so calls cannot deadlock.
// Only tools that call guarded tools can wait on each other, and the deadline parts them.
import { AsyncLocalStorage } from "#async-context";
import type { Ledger } from "./ledger.js";
import { pause } from "./pause.js";

const POLL_MS = 25;

/** For the whole process, so that its calls wait here rather than poll the store. */
const held = new Map<string, Promise<void>>();

/** The locks of the tools that are running around the current code, innermost first. */
const enclosing = new AsyncLocalStorage<readonly Locks[]>();

export class Locks {
  /** This call, and those that it started and that still rely on its locks. */
  #users = 0;
  #free = (): Promise<unknown> => Promise.resolve();
  readonly #outer = (enclosing.getStore() ?? []).filter((outer) => outer.#users > 0);

  constructor(
    private readonly id: string,
    private readonly keys: Set<string>,
  ) {}

  /** False if they were not free in time. Call `release` whatever happens. */
  async acquire(
    ledger: Ledger,
    timeoutMs: number,
    signal: AbortSignal | undefined,
  ): Promise<boolean> {
    for (const locks of [this, ...this.#outer]) locks.#users++;
    const ownerOf = (key: string): Locks | undefined =>
      this.#outer.find(({ keys }) => keys.has(key));
    // What an enclosing tool holds is shared with it, but not with the other calls that it makes.
    const names = [...this.keys].map((key) => `${ownerOf(key)?.id} ${key}`);
    const outerIds = this.#outer.map(({ id }) => id);
    // Of two that wait on each other, one must give up first.
    const until =
      performance.now() + timeoutMs * (this.#outer.length > 0 ? 1 - Math.random() / 2 : 1);
    const waited = async (ms: number, event?: Promise<void>): Promise<boolean> => {
      await pause(Math.min(ms, until - performance.now()), signal, event);
      return performance.now() < until && !signal?.aborted;
    };

    for (let taken; (taken = names.find((name) => held.has(name)));) {
      if (await waited(timeoutMs, held.get(taken))) continue;
      // A monitored tool runs all the same, and must not lend what it never got.
      this.keys.clear();
      return false;
    }
    const freed = new Promise<void>((resolve) => {
      this.#free = async () => {
        await ledger.unlock?.(this.id);
        for (const name of names) held.delete(name);
        resolve();
      };
    });
    for (const name of names) held.set(name, freed);
    while (names[0] && (await ledger.lock?.(this.id, [...this.keys], outerIds)) === false) {
      if (!(await waited(POLL_MS * (0.5 + Math.random())))) return false;
    }
    return true;
  }

  /** Runs the tool, whose own guarded calls may then use these locks. */
  around<T>(tool: () => T): T {
    return this.keys.size > 0 ? enclosing.run([this, ...this.#outer], tool) : tool();
  }

  async release(): Promise<void> {
    for (const locks of [this, ...this.#outer]) if (--locks.#users === 0) await locks.#free();
  }
}
