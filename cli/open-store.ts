import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { DEFAULT_PATH } from "../runtime/store/folder.js";
import { postgresStore, sqliteStore, StoreError, type SqlStore } from "../runtime/store/index.js";
import { UsageError } from "./usage-error.js";

/** The file that `--store` names as `sqlite:PATH` or a plain path. Undefined for `postgres://…`. */
function fileOf(url = DEFAULT_PATH): string | undefined {
  if (/^postgres(?:ql)?:/.test(url)) return undefined;
  if (url.includes("://")) throw new UsageError("--store takes sqlite:PATH or postgres://…");
  return url.replace(/^sqlite:/, "");
}

export function openStore(url: string | undefined): SqlStore {
  const file = fileOf(url);
  try {
    return file === undefined ? postgresStore(url as string) : sqliteStore(file);
  } catch (cause) {
    throw new UsageError(`--store cannot be used. ${(cause as Error).message}`, { cause });
  }
}

/** Never the URL, which may hold a password. */
export function describeStore(url: string | undefined): string {
  const file = fileOf(url);
  return file === undefined ? "the PostgreSQL store" : resolve(file);
}

/** Opening a SQLite store makes it, and an empty one would pass for a store with nothing in it. */
export const withExistingStore: typeof withStore = (url, work) => {
  const file = fileOf(url);
  if (file !== undefined && !existsSync(file))
    throw new UsageError(
      `there is no store at ${resolve(file)}. Run this where the agent runs, or pass --store`,
    );
  return withStore(url, work);
};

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
