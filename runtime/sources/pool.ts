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

interface Job<C> {
  readonly work: (connection: C) => Promise<unknown>;
  readonly resolve: (value: unknown) => void;
  readonly reject: (error: unknown) => void;
  readonly timer: NodeJS.Timeout;
  state: "waiting" | "running" | "ended";
  connection: C | undefined;
  reuses: boolean;
}

export class Pool<C extends Connection> {
  readonly size: number;
  readonly #idle: { connection: C; since: number }[] = [];
  readonly #busy = new Set<C>();
  readonly #waiting: Job<C>[] = [];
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
    return new Promise((resolve, reject) => {
      const job: Job<C> = {
        work,
        resolve: resolve as Job<C>["resolve"],
        reject,
        timer: setTimeout(() => this.#expire(job, deadline), deadline.remainingMs),
        state: "waiting",
        connection: undefined,
        reuses: false,
      };
      this.#waiting.push(job);
      this.#startNext();
    });
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#sweeper);
    this.#dropIdle(0);
    for (const connection of this.#busy) connection.destroy();
  }

  #startNext(): void {
    while (this.#turns < this.size) {
      const job = this.#waiting.shift();
      if (job === undefined) return;
      if (job.state === "ended") continue;
      job.state = "running";
      this.#turns++;
      void this.#run(job, this.#takeIdle());
    }
  }

  async #run(job: Job<C>, used: C | undefined): Promise<void> {
    try {
      if (this.#closed) throw permanent("the Source is closed");
      const connection = (job.connection = used ?? this.create());
      job.reuses = used !== undefined;
      this.#busy.add(connection);
      if (!used) await connection.open();
      if (job.state === "running") job.resolve(await job.work(connection));
    } catch (error) {
      if (job.state === "running" && used && !used.alive) {
        // The server may have restarted, or the network dropped, since they were last used.
        this.#dropIdle(0);
        this.#release(job);
        if (!(error instanceof SourceError)) return this.#run(job, undefined);
      }
      job.reject(error);
    }
    this.#end(job);
  }

  /** The work may never settle, as on a silent network, so its turn ends here. */
  #expire(job: Job<C>, deadline: Deadline): void {
    job.reject(deadline.missed());
    job.connection?.destroy();
    // If the network has fallen silent, the idle ones are lost as well.
    if (job.connection && job.reuses) this.#dropIdle(0);
    this.#end(job);
  }

  #end(job: Job<C>): void {
    clearTimeout(job.timer);
    this.#release(job);
    if (job.state === "running") this.#turns--;
    job.state = "ended";
    this.#startNext();
  }

  #release(job: Job<C>): void {
    const { connection } = job;
    if (!connection) return;
    job.connection = undefined;
    this.#busy.delete(connection);
    if (connection.alive) this.#idle.push({ connection, since: performance.now() });
    else connection.destroy();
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
