// The child's program. The build turns it into text, which survives the bundling of an application.
import { Worker } from "node:worker_threads";
import { Reader } from "./reader.js";

const [, parent, path] = process.argv as [string, string, string];
const reader = new Reader(path);
process.title = "actionrail-sqlite";

// Ends a child whose parent was killed while it was stuck in a query.
const watchdog = `setInterval(() => process.ppid === ${parent} || process.kill(process.pid, "SIGKILL"), 500)`;
new Worker(watchdog, { eval: true }).unref();

process.on("message", ([method, input]: [keyof Reader, never]) => {
  process.send?.([reader[method](input)]);
});
