import { resolve } from "node:path";
import { millisOf } from "../deadline.js";
import { poolSizeOf, type PoolOption } from "../sources/pool.js";
import { readSettings } from "../sources/postgres/settings.js";
import type { Engine } from "./engine.js";
import { DEFAULT_PATH } from "./folder.js";
import { givenSecret, secretInFile } from "./secret.js";
import { DEFAULT_LEASE_MS, SqlStore, type StoreOptions } from "./sql-store.js";

export type { ActivityRecord, AgentRecord, ApprovalRecord } from "./records.js";
export { StoreError } from "./session.js";
export type { SqlStore, StoreOptions };

export interface PostgresStoreOptions extends StoreOptions, PoolOption {
  /** How long after its last heartbeat a disconnected process keeps its locks. The default is 10,000. */
  readonly leaseMs?: number | undefined;
}

/**
 * A store in a file, for the processes of one machine. Without a secret, it makes one in a private
 * file beside it.
 *
 * @example
 * const rail = new ActionRuntime(refunds, { sources, store: sqliteStore(".actionrail/store.db") });
 */
export function sqliteStore(path = DEFAULT_PATH, options: StoreOptions = {}): SqlStore {
  if (path === "" || path === ":memory:")
    throw new TypeError("A SQLite store needs the path of a file.");
  const [file, secret] = [resolve(path), givenSecret(options.secret)];
  const load = async (): Promise<Engine> => (await import("./sqlite-engine.js")).sqliteEngine(file);
  return new SqlStore(load, () => secret ?? secretInFile(`${file}.key`), options);
}

/**
 * A store in PostgreSQL, for any number of machines. All of them need the same secret.
 *
 * @example
 * const rail = new ActionRuntime(refunds, { sources, store: postgresStore(storeUrl) });
 */
export function postgresStore(url: string, options: PostgresStoreOptions = {}): SqlStore {
  const [settings, secret] = [readSettings(url, {}), givenSecret(options.secret)];
  const leaseMs = millisOf("The store's `leaseMs`", options.leaseMs ?? DEFAULT_LEASE_MS);
  poolSizeOf(options);
  const load = async (): Promise<Engine> =>
    (await import("./postgres-engine.js")).postgresEngine(settings, leaseMs, options);
  const secretOf = (): string => {
    if (secret === undefined)
      throw new TypeError("A PostgreSQL store needs the `secret` option, or ACTIONRAIL_SECRET.");
    return secret;
  };
  return new SqlStore(load, secretOf, options, leaseMs);
}
