import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { MAX_ANSWER_BYTES, MAX_ROWS } from "../../source.js";
import type { Connection } from "../pool.js";
import type { Result } from "./database.js";
import type { SqliteValue } from "./dialect.js";

// Text rather than a file, so that it survives bundling. The thread ends a child whose parent was
// killed while it was stuck in a query.
const program = `
const Sqlite = require(process.argv[1]);
const watchdog = "setInterval(() => process.ppid === ${process.pid} || process.kill(process.pid, 'SIGKILL'), 500)";
new (require("node:worker_threads").Worker)(watchdog, { eval: true }).unref();
process.on("message", ({ path, sql, parameters }) => {
  let database;
  try {
    database = new Sqlite(path, { readonly: true, fileMustExist: true, timeout: 0 });
    const statement = database.prepare(sql).raw().safeIntegers();
    const lists = [];
    let bytes = 0;
    for (const list of statement.iterate(...parameters)) {
      for (const value of list) bytes += value?.length ?? 8;
      if (lists.push(list) > ${MAX_ROWS} || bytes > ${MAX_ANSWER_BYTES}) break;
    }
    process.send({ columns: statement.columns().map(({ name }) => name), lists });
  } catch ({ code, message }) {
    process.send({ code, message });
  } finally {
    database?.close();
  }
});`;

/** A process for queries that may run long. Killing it is the only way to end one. */
export class Child implements Connection {
  alive = true;
  readonly #ended = new AbortController();
  readonly #process: ChildProcess;

  constructor() {
    // A CommonJS bundle has no `import.meta.url`.
    const driver = createRequire(import.meta.url || __filename).resolve("better-sqlite3");
    this.#process = spawn(process.execPath, ["-e", program, driver], {
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      serialization: "advanced",
      env: { ...process.env, NODE_OPTIONS: "" },
    });
    this.#process.on("exit", () => this.destroy()).on("error", () => this.destroy());
    this.#process.unref();
    this.#process.channel?.unref();
  }

  open(): Promise<void> {
    return Promise.resolve();
  }

  async read(path: string, sql: string, parameters: readonly SqliteValue[]): Promise<Result> {
    this.#process.send({ path, sql, parameters });
    const [reply] = (await once(this.#process, "message", { signal: this.#ended.signal })) as [
      Result | Error,
    ];
    if ("lists" in reply) return reply;
    throw Object.assign(new Error(), reply);
  }

  destroy(): void {
    this.alive = false;
    this.#ended.abort();
    this.#process.kill("SIGKILL");
  }
}
