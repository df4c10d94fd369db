import { execFileSync, spawn } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { connect } from "actionrail/sources";
import { sqlite } from "actionrail/sqlite";
import OtherSqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { folderWith, root, sqliteFile } from "../support/scratch.js";
import { closing, rowsOf } from "../support/source-guard.js";

const BUILT = JSON.stringify(join(root, "dist/runtime/sources/sqlite/index.js"));
const COUNT = "SELECT count(*) AS n FROM t";

function inAnotherProcess(path, sql) {
  const program = `const file = new (require("node:sqlite").DatabaseSync)(process.argv[1]);
    try { file.exec(process.argv[2]); "done" } catch ({ message }) { message } finally { file.close() }`;
  return execFileSync(process.execPath, ["-p", program, path, sql], { encoding: "utf8" }).trim();
}

const opening = {
  sqlite,
  connect: (path) => connect({ sources: { db: { adapter: "sqlite", path } } }).db,
};

test.each(
  Object.keys(opening).flatMap((name) => ["WAL", "DELETE"].map((journal) => [name, journal])),
)(
  "%s leaves an application's own copy of SQLite its writes and locks (%s)",
  async (name, journal) => {
    const path = sqliteFile(`PRAGMA journal_mode = ${journal}; CREATE TABLE t (k);`);
    const app = new OtherSqlite(path).exec("INSERT INTO t VALUES (1)");
    onTestFinished(() => void app.close());
    const first = opening[name](path);
    expect(await rowsOf(first, COUNT)).toEqual([{ n: 1 }]);
    await first.close();
    // A process that believes it is the last to close the file deletes the application's log.
    expect(inAnotherProcess(path, COUNT)).toBe("done");

    app.exec("INSERT INTO t VALUES (2); BEGIN IMMEDIATE");
    expect(await rowsOf(closing(opening[name](path)), COUNT)).toEqual([{ n: 2 }]);
    expect(inAnotherProcess(path, "INSERT INTO t VALUES (3)")).toBe("database is locked");
  },
);

test("a slow query whose plan looks quick does not fail the lookups beside it", async () => {
  const source = closing(
    sqlite(
      sqliteFile(`CREATE TABLE t (k); CREATE INDEX i ON t (k);
        WITH RECURSIVE r(k) AS (SELECT 1 UNION ALL SELECT k + 1 FROM r WHERE k < 9999) INSERT INTO t SELECT k FROM r;`),
      { timeoutMs: 4000 },
    ),
  );
  const stuck =
    "SELECT sum(a.k + b.k + c.k) FROM t a, t b, t c WHERE a.k > 0 AND b.k > 0 AND c.k > 0";
  const [slow, quick] = await Promise.allSettled([rowsOf(source, stuck), rowsOf(source, COUNT)]);
  expect([slow.reason?.message, quick.value]).toEqual([
    "no complete answer within the limit of 4000 ms",
    [{ n: 9999 }],
  ]);
});

test("a child that was killed is replaced", async () => {
  const source = closing(sqlite(sqliteFile("CREATE TABLE t (k);")));
  const spawned = [];
  const note = (event) => spawned.push(event.process);
  subscribe("child_process", note);
  await rowsOf(source, COUNT).finally(() => unsubscribe("child_process", note));
  expect(spawned.map((child) => child.kill("SIGKILL"))).toEqual([true]);
  expect(await rowsOf(source, COUNT)).toEqual([{ n: 0 }]);
});

test.each([[[]], [["--watch"]]])(
  "a program that never closes it ends, under node %j",
  async (flags) => {
    const folder = folderWith({
      "app.mjs": `import { sqlite } from ${BUILT};
      const { rows } = await sqlite(process.argv[2]).lookup({ query: "${COUNT}", params: [] }, []);
      process.on("exit", () => console.log("rows", rows[0].n));`,
    });
    const app = spawn(process.execPath, [...flags, "app.mjs", sqliteFile("CREATE TABLE t (k);")], {
      cwd: folder,
    });
    onTestFinished(() => void app.kill());
    expect(await once(createInterface(app.stdout), "line")).toEqual(["rows 0"]);
  },
);

test("a child that is stuck when its application dies ends by itself", async () => {
  const folder = folderWith({
    "app.mjs": `import childProcess from "node:child_process";
      import { syncBuiltinESMExports } from "node:module";
      import { sqlite } from ${BUILT};
      // Children share our output, so that it ends only when they all have.
      const { spawn } = childProcess;
      childProcess.spawn = (file, args, options) => spawn(file, args, { ...options, stdio: [0, 1, 2, "ipc"] });
      syncBuiltinESMExports();
      const source = sqlite(process.argv[2], { timeoutMs: 3000 });
      const upTo = (n) => source.lookup({ params: ["n"], query:
        "WITH RECURSIVE r(k) AS (SELECT 1 UNION ALL SELECT k + 1 FROM r WHERE k < :n) SELECT max(k) AS k FROM r" }, [n]);
      console.log((await upTo(2)).rows[0].k);
      upTo(1e15);
      setTimeout(() => process.kill(process.pid, "SIGKILL"), 1000);`,
  });
  const app = spawn(process.execPath, ["app.mjs", sqliteFile("CREATE TABLE t (k);")], {
    cwd: folder,
  });
  expect(await text(app.stdout)).toBe("2\n");
});
