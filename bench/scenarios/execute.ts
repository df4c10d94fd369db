// `execute` with a lock and a record, against one bare durable commit in the same database.
import { mkdirSync, rmSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { ActionRuntime, type Store } from "actionrail";
import { postgresStore, sqliteStore } from "actionrail/store";
import pg from "pg";
import { compileRules, importRules, work, type Scenario } from "../scenario.js";
import { startServer } from "../servers.js";
import { underLoad } from "./shop.js";

const rules = {
  tools: {
    pay: {
      lock: ["orders"],
      args: { orders: {}, methods: { policy: 'methods == orders.replace("orders", "methods")' } },
    },
  },
};
const TABLE = "CREATE TABLE IF NOT EXISTS log (entry TEXT)";

interface Place {
  readonly name: string;
  readonly start: () => Promise<{ url: string; stop?: () => Promise<void> }>;
  readonly open: (url: string) => Store;
  readonly committer: (url: string) => Promise<(entry: string) => unknown>;
}

const sqlite: Place = {
  name: "a SQLite store",
  start() {
    rmSync(`${work}store`, { recursive: true, force: true });
    mkdirSync(`${work}store`);
    return Promise.resolve({ url: `${work}store/store.db` });
  },
  open: sqliteStore,
  committer(path) {
    const database = new DatabaseSync(`${path}.bare`);
    database.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; ${TABLE}`);
    const insert = database.prepare("INSERT INTO log VALUES (?)");
    return Promise.resolve((entry) => insert.run(entry));
  },
};

const postgres: Place = {
  // The tests' server runs so, and neither contender waits for a disk.
  name: "a PostgreSQL store with fsync off",
  start: () => startServer("startPostgres"),
  open: (url) => postgresStore(url, { secret: "only for the benchmark" }),
  async committer(connectionString) {
    const pool = new pg.Pool({ connectionString });
    await pool.query(TABLE);
    return (entry) => pool.query("INSERT INTO log VALUES ($1)", [entry]);
  },
};

function scenario({ name, start, open, committer }: Place, callers: number): Scenario {
  return {
    about: `execute on ${name}, ${callers} at a time`,
    async prepare() {
      const { url, stop } = await start();
      return { settings: { module: compileRules("execute", rules), url }, stop };
    },
    contenders: {
      async ActionRail(settings) {
        const rail = new ActionRuntime(await importRules(settings), {
          store: open(settings["url"] ?? ""),
        });
        return underLoad(
          callers,
          async (args) => (await rail.execute("pay", args, {}, () => {})).status === "ran",
        );
      },
      async "one bare commit"({ url = "" }) {
        const commit = await committer(url);
        return underLoad(callers, async (args) => {
          await commit(JSON.stringify(args));
          return args["methods"] === args["orders"]?.replace("orders", "methods");
        });
      },
    },
  };
}

export const executeScenarios = {
  "execute-sqlite": scenario(sqlite, 16),
  "execute-sqlite-alone": scenario(sqlite, 1),
  "execute-postgres": scenario(postgres, 16),
  "execute-postgres-alone": scenario(postgres, 1),
};
