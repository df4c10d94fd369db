// An agent in a process of its own, on the built package. Its tool appends a line to `effects`, and
// its Source reads that file, so a second refund of one order shows as a second line.
import { appendFileSync, readFileSync } from "node:fs";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { ActionRuntime } from "actionrail";
import { postgresStore, sqliteStore } from "actionrail/store";
import { checkFile } from "../../dist/compiler/index.js";
import { loadRuleSet } from "../../dist/compiler/load-module.js";

const { rules, store, effects, dieAt, freezeMs = 0, options } = JSON.parse(process.argv[2]);

function step(name) {
  if (name === dieAt) process.kill(process.pid, "SIGKILL");
}

async function refunds({ params }) {
  step("lookup");
  const lines = readFileSync(effects, "utf8").split("\n").filter(Boolean);
  await sleep(1);
  return lines.map((line) => JSON.parse(line)).filter(({ order }) => order === params.value);
}

async function tool(args) {
  step("tool started");
  if (freezeMs > 0) {
    appendFileSync(`${effects}.frozen`, "");
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, freezeMs);
  }
  await sleep(1);
  appendFileSync(effects, `${JSON.stringify(args)}\n`);
  step("effect made");
}

const { ir } = await checkFile("rules.yaml", () => JSON.stringify(rules));
const opened = store.url
  ? postgresStore(store.url, store.options)
  : sqliteStore(store.path, store.options);
const onDecision = () => step("recorded");
const rail = new ActionRuntime(await loadRuleSet(ir), {
  sources: { refunds },
  store: opened,
  onDecision,
  ...options,
});

process.on("message", async (calls) => {
  const results = await Promise.all(
    calls.map(([name, args, ctx]) => rail.execute(name, args, ctx, tool)),
  );
  process.send(
    results.map(({ status, approvalId, decision }) => ({ status, approvalId, decision })),
  );
});
await opened.ready();
process.send("ready");
