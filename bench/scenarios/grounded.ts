import { fork } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { ActionRuntime, type Source } from "actionrail";
import { http } from "actionrail/http";
import { mysql } from "actionrail/mysql";
import { postgres } from "actionrail/postgres";
import { sqlite } from "actionrail/sqlite";
import mysql2 from "mysql2/promise";
import pg from "pg";
import {
  compileRules,
  importPeer,
  importRules,
  work,
  type Scenario,
  type Settings,
} from "../scenario.js";
import { startServer } from "../servers.js";
import { inSequence, shopRules, shopSql, together, underLoad, type Guard } from "./shop.js";

interface Stage {
  readonly url: string;
  readonly stop?: () => Promise<void>;
}

interface Backend {
  readonly name: string;
  readonly start: () => Stage | Promise<Stage>;
  readonly source: (url: string) => Source;
  readonly peers: Readonly<Record<string, (url: string) => Guard | Promise<Guard>>>;
}

function scenario({ name, start, source, peers }: Backend, callers: number): Scenario {
  const lookup = (table: string): object =>
    name === "HTTP"
      ? { path: `/${table}/{value}` }
      : { query: `SELECT owner FROM ${table} WHERE id = %(value)s` };
  return {
    about: `three lookups on ${name}, ${callers} at a time`,
    async prepare() {
      const module = compileRules("grounded", shopRules(lookup));
      const { url, stop } = await start();
      return { settings: { module, url }, stop };
    },
    contenders: {
      async ActionRail(settings) {
        const rail = new ActionRuntime(await importRules(settings), {
          sources: { db: source(settings["url"] ?? "") },
        });
        return underLoad(
          callers,
          async (args, user) => (await rail.decide("pay", args, { user })).outcome === "allow",
        );
      },
      ...Object.fromEntries(
        Object.entries(peers).map(([peer, guard]) => [
          peer,
          async ({ url = "" }: Settings) => underLoad(callers, await guard(url)),
        ]),
      ),
    },
  };
}

async function stocked(kind: Parameters<typeof startServer>[0], finish: string): Promise<Stage> {
  const server = await startServer(kind);
  await server.sql(shopSql + finish);
  return server;
}

const onPostgres: Backend = {
  name: "PostgreSQL",
  start: () => stocked("startPostgres", "ANALYZE"),
  source: postgres,
  peers: {
    "postgres.js, pipelined": async (url) =>
      (await importPeer<(url: string) => Guard>("postgres-js"))(url),
    "pg pool, in sequence"(connectionString) {
      const pool = new pg.Pool({ connectionString });
      return inSequence(
        async (table, id) =>
          (await pool.query<object>(`SELECT owner FROM ${table} WHERE id = $1`, [id])).rows,
      );
    },
  },
};

const onDistantPostgres: Backend = {
  ...onPostgres,
  name: "distant PostgreSQL",
  async start() {
    const { url, stop } = await onPostgres.start();
    const { port } = new URL(url);
    const relay = fork(new URL("../slow-network.ts", import.meta.url), [port]);
    const [slowPort] = (await once(relay, "message")) as [number];
    return {
      url: url.replace(`:${port}`, `:${slowPort}`),
      stop: async () => (relay.disconnect(), stop?.()),
    };
  },
};

const onMariadb: Backend = {
  name: "MariaDB",
  start: () => stocked("startMariadb", ""),
  source: mysql,
  peers: {
    "mysql2 pool, Promise.all"(url) {
      const pool = mysql2.createPool(url);
      return together(
        async (table, id) =>
          (await pool.execute(`SELECT owner FROM ${table} WHERE id = ?`, [id]))[0] as unknown[],
      );
    },
  },
};

const onSqlite: Backend = {
  name: "SQLite",
  start() {
    const url = `${work}shop.db`;
    rmSync(url, { force: true });
    using database = new DatabaseSync(url);
    database.exec(shopSql);
    return { url };
  },
  source: sqlite,
  peers: {
    "node:sqlite, preparing each time"(path) {
      const database = new DatabaseSync(path, { readOnly: true });
      return inSequence((table, id) =>
        database.prepare(`SELECT owner FROM ${table} WHERE id = ?`).all(id),
      );
    },
  },
};

const onSqliteInProcess: Backend = {
  ...onSqlite,
  name: "SQLite in process",
  source: (path) => sqlite(path, { inProcess: true }),
};

const onHttp: Backend = {
  name: "HTTP",
  async start() {
    const server = fork(new URL("../api-server.ts", import.meta.url));
    const [url] = (await once(server, "message")) as [string];
    return { url, stop: () => Promise.resolve(server.disconnect()) };
  },
  source: http,
  peers: {
    "built-in fetch": (url) =>
      together(
        async (table, id) =>
          (await (await fetch(`${url}/${table}/${encodeURIComponent(id)}`)).json()) as unknown[],
      ),
  },
};

export const groundedScenarios = {
  "postgres-64": scenario(onPostgres, 64),
  "postgres-1": scenario(onPostgres, 1),
  "postgres-distant": scenario(onDistantPostgres, 1),
  "mariadb-64": scenario(onMariadb, 64),
  "sqlite-1": scenario(onSqlite, 1),
  "sqlite-64": scenario(onSqlite, 64),
  "sqlite-in-process": scenario(onSqliteInProcess, 1),
  "http-64": scenario(onHttp, 64),
};
