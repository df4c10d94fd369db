import { existsSync } from "node:fs";
import { resolve } from "node:path";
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

/** Opening a SQLite store makes it, and an empty one would pass for a queue with nothing in it. */
export function requireStore(url = ".actionrail/store.db"): void {
  if (/^postgres(?:ql)?:|:\/\//.test(url)) return;
  const path = resolve(url.replace(/^sqlite:/, ""));
  if (!existsSync(path))
    throw new UsageError(
      `there is no store at ${path}. Run this where the agent runs, or pass --store`,
    );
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
