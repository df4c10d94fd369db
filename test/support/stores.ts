import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { postgresStore, sqliteStore } from "actionrail/store";
import { DatabaseSync } from "node:sqlite";
import { afterAll, beforeAll, describe } from "vitest";
import { folderWith } from "./scratch.js";
import { programs, startPgBouncer, startPostgres } from "./servers/databases.js";

export const SECRET = "MARKER-secret";

/** A fresh store: `spec` reopens it, also in another process, and `bytes` is all that it has on disk. */
function place(spec, sql, bytes) {
  const open = (options) =>
    (spec.url ? postgresStore : sqliteStore)(spec.url ?? spec.path, {
      ...spec.options,
      ...options,
    });
  return { spec, open, sql, bytes };
}

export function sqlitePlace() {
  const path = join(folderWith(), "store.db");
  const sql = async (text) => {
    using database = new DatabaseSync(path);
    return database.prepare(text).all();
  };
  const files = () =>
    readdirSync(dirname(path)).filter((name) => /^store\.db(?:-wal)?$/.test(name));
  const bytes = async () =>
    Buffer.concat(files().map((name) => readFileSync(join(dirname(path), name))));
  return place({ path, options: { secret: SECRET } }, sql, bytes);
}

async function postgresPlace(server) {
  await server.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public;");
  const bytes = async () => {
    await server.sql("CHECKPOINT");
    const [{ folder, oid }] = await server.sql(
      "SELECT current_setting('data_directory') AS folder, oid FROM pg_database WHERE datname = current_database()",
    );
    // The write-ahead log holds every version of every row.
    const files = [`base/${oid}`, "pg_wal"].flatMap((part) =>
      readdirSync(join(folder, part), { withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map(({ name }) => join(folder, part, name)),
    );
    return Buffer.concat(files.map((file) => readFileSync(file)));
  };
  return {
    ...place({ url: server.url, options: { secret: SECRET, leaseMs: 3000 } }, server.sql, bytes),
    server,
  };
}

/** Runs a suite on each kind of store. `suite` gets a function that gives a fresh one. */
export function onEachStore(suite, kinds = ["SQLite", "PostgreSQL"]) {
  const servers = { PostgreSQL: startPostgres, PgBouncer: startPgBouncer };
  for (const kind of kinds) {
    const installed =
      !(kind in servers) || (programs.postgres && (kind !== "PgBouncer" || programs.pgbouncer));
    describe.skipIf(!installed)(kind, () => {
      let server;
      beforeAll(async () => void (server = await servers[kind]?.()));
      afterAll(() => server?.stop());
      const inProcess = () => ({ open: () => undefined });
      suite(
        async () =>
          server ? postgresPlace(server) : kind === "SQLite" ? sqlitePlace() : inProcess(),
        kind,
      );
    });
  }
}
