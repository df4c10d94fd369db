import { postgresStore, sqliteStore, StoreError, type SqlStore } from "../runtime/store/index.js";
import { UsageError } from "./usage-error.js";

/** The store of `--store`: `sqlite:PATH`, a plain path, or `postgres://…`. */
export function openStore(url: string | undefined): SqlStore {
  try {
    if (/^postgres(?:ql)?:/.test(url ?? "")) return postgresStore(url ?? "");
    if (url?.includes("://")) throw new TypeError("It takes sqlite:PATH or postgres://….");
    return sqliteStore(url?.replace(/^sqlite:/, ""));
  } catch (cause) {
    throw new UsageError(`--store cannot be used. ${(cause as Error).message}`, { cause });
  }
}

/** Gives the exit code. */
export async function withStore(
  url: string | undefined,
  work: (store: SqlStore) => Promise<number>,
): Promise<number> {
  const store = openStore(url);
  try {
    return await work(store);
  } catch (error) {
    if (!(error instanceof StoreError)) throw error;
    console.error(`error: the store cannot be used: ${error.message}.`);
    return 1;
  } finally {
    await store.close();
  }
}
