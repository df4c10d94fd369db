// Every kind of Source, on a real server with the same records, for the contract suite.
//
// `lookups` words four questions for each: `byId` finds records, `slow` does so but takes a minute
// for the id "slow", `many` gives as many rows as its value says, and `huge` a row of as many bytes.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { rmSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import {
  programs,
  startMariadb,
  startMysql,
  startPgBouncer,
  startPostgres,
} from "./servers/databases.js";
import { serverFolder } from "./servers/process.js";
import { startMcp, startWeb, textResult } from "./servers/web.js";

const records = [
  {
    id: "ORD-1",
    owner: "MARKER-ana",
    big: "9007199254740993",
    total: "100.10",
    at: "2026-03-01 12:00:00.123456",
  },
  {
    id: "ORD-2",
    owner: "MARKER-bo",
    big: "9007199254740992",
    total: "0.30",
    at: "2026-03-02 00:00:00",
  },
  { id: `é😀 '"\\%_,{}?&#;`, owner: "MARKER-odd", big: "1", total: "1", at: "2026-03-03 00:00:00" },
];

export const oddId = records[2].id;

function recordsSql(timeType, escape = (text) => text) {
  const values = records.map(
    ({ id, owner, big, total, at }) =>
      `('${escape(id).replaceAll("'", "''")}', '${owner}', ${big}, ${total}, '${at}', TRUE, NULL)`,
  );
  return `CREATE TABLE records (id VARCHAR(40) PRIMARY KEY, owner VARCHAR(40), big BIGINT, total NUMERIC(12, 2), at ${timeType}, paid BOOLEAN, note TEXT);
    INSERT INTO records VALUES ${values.join(", ")};`;
}

async function answerAsJson(question, value) {
  if (question === "many") return JSON.stringify(Array(Number(value)).fill({ n: 1 }));
  if (question === "huge") return JSON.stringify([{ text: "x".repeat(Number(value)) }]);
  if (question === "slow" && value === "slow") await sleep(60_000, undefined, { ref: false });
  const found = records.filter(({ id }) => id === value);
  return `[${found.map(({ big, total, ...rest }) => `${JSON.stringify({ ...rest, paid: true, note: null }).slice(0, -1)},"big":${big},"total":${total}}`)}]`;
}

const byId = { query: "SELECT * FROM records WHERE id = %(value)s" };

function postgresBackend(start, installed) {
  return {
    installed,
    async start() {
      const server = await start();
      await server.sql(recordsSql("TIMESTAMP"));
      return server;
    },
    declare: ({ url }) => ({ adapter: "postgres", url }),
    lookups: {
      byId,
      slow: {
        query:
          "SELECT records.* FROM pg_sleep(CASE WHEN %(value)s::text = 'slow' THEN 60 END) JOIN records ON id IN (%(value)s, 'none') OR %(value)s = 'slow'",
      },
      many: { query: "SELECT n FROM generate_series(1, %(value)s::int) AS n" },
      huge: { query: "SELECT repeat('x', %(value)s) AS text" },
    },
  };
}

function mysqlBackend(start, installed) {
  return {
    installed,
    async start() {
      const server = await start();
      await server.sql(recordsSql("DATETIME(6)", (text) => text.replaceAll("\\", "\\\\")));
      return server;
    },
    declare: ({ url }) => ({ adapter: "mysql", url }),
    lookups: {
      byId,
      slow: {
        query:
          "SELECT records.* FROM (SELECT SLEEP(IF(%(value)s = 'slow', 60, 0)) AS s) AS pause LEFT JOIN records ON id = %(value)s",
      },
      many: {
        query:
          "WITH RECURSIVE r AS (SELECT 0 AS n UNION ALL SELECT n + 1 FROM r WHERE n < 799) SELECT a.n FROM r a, r b WHERE a.n * 800 + b.n < %(value)s",
      },
      huge: { query: "SELECT REPEAT('x', %(value)s) AS text" },
    },
  };
}

export const backends = {
  SQLite: {
    installed: true,
    start() {
      const folder = serverFolder();
      const path = join(folder, "data.db");
      const sql = async (text) => {
        using database = new DatabaseSync(path);
        database.exec(text);
      };
      sql(recordsSql("TEXT"));
      return { path, sql, stop: () => rmSync(folder, { recursive: true }) };
    },
    declare: ({ path }) => ({ adapter: "sqlite", path }),
    lookups: {
      byId,
      slow: {
        query:
          "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE :value = 'slow') SELECT records.* FROM (SELECT count(*) AS c FROM r) LEFT JOIN records ON id = :value",
      },
      many: {
        query:
          "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < :value) SELECT n FROM r",
      },
      huge: { query: "SELECT hex(zeroblob(:value / 2)) AS text" },
    },
  },
  PostgreSQL: postgresBackend(startPostgres, programs.postgres),
  PgBouncer: postgresBackend(startPgBouncer, programs.postgres && programs.pgbouncer),
  MariaDB: mysqlBackend(startMariadb, programs.mariadbd),
  MySQL: mysqlBackend(startMysql, programs.mysqld),
  HTTP: {
    installed: true,
    start: () =>
      startWeb(async (request, response) => {
        const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
        response.end(await answerAsJson(pathname.slice(1), searchParams.get("value")));
      }),
    declare: ({ url }) => ({ adapter: "http", url }),
    lookups: Object.fromEntries(
      ["byId", "slow", "many", "huge"].map((name) => [name, { path: `/${name}?value={value}` }]),
    ),
  },
  MCP: {
    installed: true,
    start: () =>
      startMcp(async ({ question, value }) => textResult(await answerAsJson(question, value))),
    declare: ({ url }, question) => ({
      adapter: "mcp",
      endpoint: url,
      tool: "find",
      arguments: { question, value: "{value}" },
    }),
    lookups: { byId: {}, slow: {}, many: {}, huge: {} },
  },
};
