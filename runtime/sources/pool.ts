// One pool for every driver. Theirs differ in what a deadline covers, in whether an idle connection
// keeps the process alive, and in whether a silent one can be ended.
import type { Deadline } from "../deadline.js";
import { permanent, SourceError } from "../source.js";

const DEFAULT_SIZE = 10;
const IDLE_MS = 30_000;

/** It must not keep the process alive: the deadline's timer does so while a lookup is under way. */
export interface Connection {
  /** False once it has failed or been destroyed. */
  readonly alive: boolean;
  open(): Promise<void>;
  /** Ends it at once, without waiting for the other side. */
  destroy(): void;
}

export interface PoolOption {
  /** The most connections that are open at one time. The default is 10. */
  readonly maxConnections?: number | undefined;
}

export function poolSizeOf({ maxConnections = DEFAULT_SIZE }: PoolOption): number {
  if (Number.isInteger(maxConnections) && maxConnections >= 1) return maxConnections;
  throw new TypeError("A Source's number of connections must be 1 or more.");
}

export class Pool<C extends Connection> {
  readonly size: number;
  readonly #idle: { connection: C; since: number }[] = [];
  readonly #busy = new Set<C>();
  readonly #waiting = new Set<() => void>();
  readonly #sweeper = setInterval(() => this.#dropIdle(IDLE_MS), IDLE_MS / 2).unref();
  #turns = 0;
  #closed = false;

  constructor(
    private readonly create: () => C,
    options: PoolOption,
  ) {
    this.size = poolSizeOf(options);
  }

  /** Runs `work`, which must only read, on a connection. At the deadline that connection is destroyed. */
  use<T>(deadline: Deadline, work: (connection: C) => Promise<T>): Promise<T> {
    let giveUp = (): void => {};
    const expired = new Promise<never>((_, reject) => (giveUp = () => reject(deadline.missed())));
    return deadline.race(this.#inTurn(expired, work), giveUp);
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#sweeper);
    this.#dropIdle(0);
    for (const connection of this.#busy) connection.destroy();
  }

  async #inTurn<T>(expired: Promise<never>, work: (connection: C) => Promise<T>): Promise<T> {
    await this.#turn(expired);
    try {
      const used = this.#takeIdle();
      try {
        return await this.#run(used, expired, work);
      } catch (error) {
        if (!used || used.alive) throw error;
        // The server may have restarted, or the network dropped, since they were last used.
        this.#dropIdle(0);
        if (error instanceof SourceError) throw error;
        return await this.#run(undefined, expired, work);
      }
    } finally {
      this.#passTurn();
    }
  }

  async #run<T>(
    used: C | undefined,
    expired: Promise<never>,
    work: (connection: C) => Promise<T>,
  ): Promise<T> {
    if (this.#closed) throw permanent("the Source is closed");
    const connection = used ?? this.create();
    this.#busy.add(connection);
    let settled = false;
    const working = (
      used ? work(connection) : connection.open().then(() => work(connection))
    ).finally(() => (settled = true));
    try {
      return await Promise.race([working, expired]);
    } finally {
      this.#busy.delete(connection);
      if (settled && connection.alive) this.#idle.push({ connection, since: performance.now() });
      else connection.destroy();
    }
  }

  async #turn(expired: Promise<never>): Promise<void> {
    if (this.#turns < this.size) return void this.#turns++;
    await new Promise<void>((resolve, reject) => {
      this.#waiting.add(resolve);
      expired.catch((error: Error) => this.#waiting.delete(resolve) && reject(error));
    });
  }

  #passTurn(): void {
    const [next] = this.#waiting;
    if (next === undefined) return void this.#turns--;
    this.#waiting.delete(next);
    next();
  }

  #takeIdle(): C | undefined {
    for (let entry; (entry = this.#idle.pop());)
      if (entry.connection.alive) return entry.connection;
    return undefined;
  }

  #dropIdle(olderThanMs: number): void {
    const oldest = performance.now() - olderThanMs;
    while (this.#idle[0] && this.#idle[0].since <= oldest) this.#idle.shift()?.connection.destroy();
  }
}
