// `execute` with a lock and a record, against one bare durable commit in the same database.
import { rmSync } from "node:fs";
import { ActionRuntime, type Store } from "actionrail";
import { postgresStore, sqliteStore } from "actionrail/store";
import Database from "better-sqlite3";
import pg from "pg";
import { compileRules, importRules, work, type Scenario } from "../scenario.js";
import { startServer } from "../servers.js";
import { underLoad } from "./shop.js";

const CALLERS = 16;
const rules = {
  tools: {
    pay: {
      lock: ["orders"],
      args: { orders: {}, methods: { policy: 'methods == orders.replace("orders", "methods")' } },
    },
  },
};
const TABLE = "CREATE TABLE IF NOT EXISTS log (entry TEXT)";

function scenario(
  name: string,
  start: () => Promise<{ url: string; stop?: () => Promise<void> }>,
  open: (url: string) => Store,
  committer: (url: string) => Promise<(entry: string) => unknown>,
): Scenario {
  return {
    about: `execute on a ${name} store, ${CALLERS} at a time`,
    async prepare() {
      const { url, stop } = await start();
      return {
        settings: { module: compileRules("execute", rules), url },
        ...(stop && { close: stop }),
      };
    },
    contenders: {
      async ActionRail(settings) {
        const rail = new ActionRuntime(await importRules(settings), {
          store: open(settings["url"] ?? ""),
        });
        return underLoad(
          CALLERS,
          async (args) => (await rail.execute("pay", args, {}, () => {})).status === "ran",
        );
      },
      async "one bare commit"({ url = "" }) {
        const commit = await committer(url);
        return underLoad(CALLERS, async (args) => {
          await commit(JSON.stringify(args));
          return args["methods"] === args["orders"]?.replace("orders", "methods");
        });
      },
    },
  };
}

export const executeScenarios = {
  "execute-sqlite": scenario(
    "SQLite",
    () => {
      rmSync(`${work}store`, { recursive: true, force: true });
      return Promise.resolve({ url: `${work}store/store.db` });
    },
    sqliteStore,
    (path) => {
      const database = new Database(`${path}.bare`).exec(
        `PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; ${TABLE}`,
      );
      const insert = database.prepare("INSERT INTO log VALUES (?)");
      return Promise.resolve((entry) => insert.run(entry));
    },
  ),
  "execute-postgres": scenario(
    "PostgreSQL",
    () => startServer("startPostgres"),
    (url) => postgresStore(url, { secret: "only for the benchmark" }),
    async (connectionString) => {
      const pool = new pg.Pool({ connectionString });
      await pool.query(TABLE);
      return (entry) => pool.query("INSERT INTO log VALUES ($1)", [entry]);
    },
  ),
};
