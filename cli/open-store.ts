import { postgresStore, sqliteStore, type SqlStore } from "../runtime/store/index.js";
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
