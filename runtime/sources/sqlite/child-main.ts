// The child's program. The build turns it into text, which survives the bundling of an application.
import { Worker } from "node:worker_threads";
import { Reader } from "./reader.js";

const TICK_MS = 500;

const [, path, limitMs] = process.argv as [string, string, string];
const reader = new Reader(path);
process.title = "actionrail-sqlite";

// Ends a child that is stuck in a query when the process or thread that would kill it has gone.
const ticksLeft = new Int32Array(new SharedArrayBuffer(4));
const watchdog = `const left = require("node:worker_threads").workerData;
setInterval(() => left[0] > 0 && Atomics.sub(left, 0, 1) === 1 && process.kill(process.pid, "SIGKILL"), ${TICK_MS})`;
new Worker(watchdog, { eval: true, workerData: ticksLeft }).unref();

process.on("message", ([method, input]: [keyof Reader, never]) => {
  Atomics.store(ticksLeft, 0, Math.ceil(Number(limitMs) / TICK_MS) + 2);
  const reply = reader[method](input);
  Atomics.store(ticksLeft, 0, 0);
  process.send?.([reply]);
});
