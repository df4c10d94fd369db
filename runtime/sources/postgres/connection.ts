import type { Socket } from "node:net";
import pg from "pg";
import type { Connection } from "../pool.js";
import { quietSocket } from "../sql/tls.js";
import type { Settings } from "./settings.js";
import { Transaction, type Outcome, type Step } from "./transaction.js";

const MAX_NAMED = 200;

// Local to the transaction, since behind PgBouncer the session is other clients' too.
const SETTINGS = `SELECT pg_backend_pid(),
  set_config('statement_timeout', $1, true), set_config('row_security', $2, true),
  set_config('DateStyle', 'ISO', true), set_config('TimeZone', 'UTC', true),
  set_config('standard_conforming_strings', 'on', true), set_config('jit', 'off', true)`;

const OPENING_STEPS = 2;

/** An error that ends the statement, and leaves the connection usable. */
export function isStatementError(error: unknown): error is pg.DatabaseError {
  return error instanceof pg.DatabaseError && !/^(?:08|57P)/.test(error.code ?? "08");
}

export class PostgresConnection implements Connection {
  alive = true;
  #client: pg.Client | undefined;
  #socket: Socket | undefined;
  /** True once it is known that no pooler stands between, so that named statements last. */
  #direct = false;
  readonly #kept = new Map<string, NonNullable<Step["kept"]>>();

  constructor(private readonly settings: Settings) {}

  /** For the store, which writes. It is there once `open` has succeeded. */
  get client(): pg.Client & { readonly processID: number } {
    return this.#client as pg.Client & { processID: number };
  }

  async open(): Promise<void> {
    const { tls } = this.settings;
    try {
      await this.#connect(
        tls
          ? { ...tls.options, ...(!tls.verifyHost && { checkServerIdentity: () => undefined }) }
          : false,
      ).catch((error: Error) => {
        if (!tls?.optional || !this.alive || !error.message.includes("does not support SSL"))
          throw error;
        return this.#connect(false);
      });
    } catch (error) {
      this.destroy();
      throw error;
    }
  }

  async #connect(ssl: pg.ClientConfig["ssl"]): Promise<void> {
    this.#socket?.destroy();
    const { host } = new pg.Client(this.settings.client);
    const socket = (this.#socket = quietSocket(host));
    const client = new pg.Client({ ...this.settings.client, ssl, stream: () => socket });
    // Without a listener, an error on the connection would end the process.
    client.on("error", () => this.#client === client && this.destroy());
    await client.connect();
    this.#client = client;
  }

  /** Runs the steps in a read-only transaction that is always rolled back, with what they set. */
  async transact(steps: readonly Step[], statementTimeoutMs: number): Promise<Outcome> {
    const values = [
      String(Math.max(1, statementTimeoutMs)),
      this.settings.rowSecurity ? "on" : "off",
    ];
    const plain = (sql: string, given: string[] = []): Step => ({
      run: { sql, key: sql },
      values: given,
    });
    const all = [
      plain("BEGIN READ ONLY"),
      plain(SETTINGS, values),
      ...steps,
      plain("ROLLBACK"),
    ].map((step) => this.#named(step));
    const { client } = this;
    const { results, finished, error } = await new Promise<Outcome>((settle) =>
      client.query(new Transaction(all, settle)),
    );

    if (error && (!isStatementError(error) || finished < OPENING_STEPS)) {
      this.destroy();
      throw error;
    }
    // A named statement fails for good once its table has changed, so one that failed is parsed anew.
    for (const [i, { kept }] of all.entries())
      if (kept && i <= finished) kept.parsed = i < finished;
    // A pooler makes up the process id that it tells its clients.
    this.#direct = results[1]?.lists[0]?.[0] === String(client.processID);
    if (error) await client.query("ROLLBACK").catch(() => this.destroy());
    return {
      results: results.slice(OPENING_STEPS, -1),
      finished: finished - OPENING_STEPS,
      ...(error && { error }),
    };
  }

  #named(step: Step): Step {
    const key = this.#direct ? step.run?.key : undefined;
    if (key === undefined) return step;
    if (!this.#kept.has(key) && this.#kept.size < MAX_NAMED)
      this.#kept.set(key, { name: `actionrail_${this.#kept.size}`, parsed: false });
    const kept = this.#kept.get(key);
    return kept ? { ...step, kept } : step;
  }

  destroy(): void {
    // A goodbye keeps "unexpected EOF" out of the server's log.
    if (this.alive) this.#client?.end().catch(() => {});
    this.alive = false;
    this.#socket?.destroy();
  }
}
