import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import type { Connection } from "../pool.js";
import { program } from "./child-main.generated.js";
import type { Reader } from "./reader.js";

/** A Reader in a process of its own. Killing that is the only way to end a query. */
export class Child implements Connection {
  alive = true;
  readonly #process: ChildProcess;
  #reply: PromiseWithResolvers<unknown> | undefined;

  /** No caller waits for an answer longer than `limitMs`. */
  constructor(path: string, limitMs: number) {
    this.#process = spawn(process.execPath, ["-e", program, path, String(limitMs)], {
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      serialization: "advanced",
      env: { ...process.env, NODE_OPTIONS: "" },
      windowsHide: true,
    });
    this.#process.on("exit", () => this.destroy()).on("error", (error) => this.destroy(error));
    // Under `node --watch`, Node sends reports of its own, which are no lists.
    this.#process.on("message", (sent) => Array.isArray(sent) && this.#reply?.resolve(sent[0]));
    this.#process.unref();
    this.#process.channel?.unref();
  }

  async open(): Promise<void> {
    await once(this.#process, "spawn");
  }

  /** One at a time. */
  call<Method extends keyof Reader>(
    method: Method,
    input: Parameters<Reader[Method]>[0],
  ): Promise<ReturnType<Reader[Method]>> {
    this.#process.send([method, input]);
    this.#reply = Promise.withResolvers();
    return this.#reply.promise as Promise<ReturnType<Reader[Method]>>;
  }

  destroy(cause = new Error("SQLite's process has ended.")): void {
    this.alive = false;
    this.#reply?.reject(cause);
    this.#process.kill("SIGKILL");
  }
}
