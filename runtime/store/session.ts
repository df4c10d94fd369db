import { Deadline } from "../deadline.js";
import { permanent } from "../source.js";
import { failure } from "../sources/failure.js";
import type { Engine, TransactOptions } from "./engine.js";
import { migrate } from "./migrations.js";
import type { Db } from "./schema.js";

/** Why the store could not be used. The message is our own text; `cause` is the driver's error. */
export class StoreError extends Error {
  override readonly name = "StoreError";
}

/** Remembers a success, and tries again after a failure. */
export function untilDone<T>(work: () => Promise<T>): () => Promise<T> {
  let doing: Promise<T> | undefined;
  return () =>
    (doing ??= work().catch((error: unknown) => {
      doing = undefined;
      throw error;
    }));
}

/** The migrated database, with one deadline for each use. */
export class Session {
  #closed = false;
  #opening: Promise<Engine> | undefined;
  #loaded: Engine | undefined;

  readonly #open = untilDone(async () => {
    const engine = (this.#loaded ??= await this.load());
    await engine.transact(this.deadline(), ["actionrail migrations"], (db) => migrate(db, engine));
    return engine;
  });

  constructor(
    private readonly load: () => Promise<Engine>,
    private readonly timeoutMs: number,
  ) {}

  deadline(): Deadline {
    return new Deadline(this.timeoutMs);
  }

  transact<T>(
    turns: readonly string[],
    work: (db: Db, engine: Engine) => Promise<T>,
    options?: TransactOptions,
  ): Promise<T> {
    return this.use((engine) =>
      engine.transact(this.deadline(), turns, (db) => work(db, engine), options),
    );
  }

  read<T>(work: (db: Db) => Promise<T>): Promise<T> {
    return this.use((engine) => engine.read(this.deadline(), work));
  }

  async use<T>(work: (engine: Engine) => Promise<T>): Promise<T> {
    try {
      if (this.#closed) throw permanent("the store is closed");
      return await work(await (this.#opening = this.#open()));
    } catch (cause) {
      if (cause instanceof StoreError) throw cause;
      throw new StoreError(failure(cause).message, { cause });
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#opening?.catch(() => {});
    this.#loaded?.close();
  }
}
