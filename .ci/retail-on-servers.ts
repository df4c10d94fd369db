// The retail check again, on throwaway PostgreSQL, PgBouncer, MariaDB and MySQL servers.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import {
  startMariadb,
  startMysql,
  startPgBouncer,
  startPostgres,
} from "../test/support/servers/databases.js";

for (const start of [startPostgres, startPgBouncer, startMariadb, startMysql]) {
  const server = await start();
  try {
    await server.sql(readFileSync("../shared/retail/retail.sql", "utf8"));
    execFileSync("../shared/checks/run", ["retail", "examples/retail/retail.yaml", server.url], {
      stdio: "inherit",
    });
  } finally {
    await server.stop();
  }
}
