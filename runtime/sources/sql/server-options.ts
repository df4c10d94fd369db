import type { TimeoutOption } from "../../deadline.js";
import type { PoolOption } from "../pool.js";

export interface ServerOptions extends TimeoutOption, PoolOption {
  /** Gives up on connecting sooner than `timeoutMs` would. */
  readonly connectTimeoutMs?: number | undefined;
}

/** Takes a parameter out of a URL's query, under the first of its names that is there. */
export function take(query: URLSearchParams, ...names: string[]): string | undefined {
  const value = names.map((name) => query.get(name)).find(Boolean);
  for (const name of names) query.delete(name);
  return value ?? undefined;
}
