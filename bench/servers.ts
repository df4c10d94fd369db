export interface Server {
  readonly url: string;
  readonly sql: (text: string) => Promise<unknown>;
  readonly kill: () => Promise<unknown>;
  readonly start: () => Promise<unknown>;
  readonly stop: () => Promise<void>;
}

/** The tests' throwaway servers. The path is computed, as `tsc` does not check the tests. */
export async function startServer(kind: "startPostgres" | "startMariadb"): Promise<Server> {
  const path = new URL("../test/support/servers/databases.ts", import.meta.url).href;
  return ((await import(path)) as Record<typeof kind, () => Promise<Server>>)[kind]();
}
