// `npm run soak -- [minutes]`: agents race for refunds while Sources, store and agents are killed.
import { fork, type ChildProcess } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { compileRules, work } from "../scenario.js";
import { startServer, type Server } from "../servers.js";
import {
  CUSTOMERS,
  MOST_PER_CUSTOMER,
  MOST_UNREVIEWED,
  ORDERS,
  rules,
  type Effect,
  type Settings,
} from "./job.js";

const MAX_HEAP_GROWTH = 1.25;

const durationMs = Number(process.argv[2] ?? 10) * 60_000;
const effects = `${work}effects`;
rmSync(effects, { recursive: true, force: true });
mkdirSync(effects, { recursive: true });

function restartable(
  file: string,
  args: string[],
): Pick<Server, "kill" | "start"> & { child: () => ChildProcess } {
  const spawn = (): ChildProcess =>
    fork(new URL(file, import.meta.url), args, {
      execArgv: [...process.execArgv, "--expose-gc"],
    }).on("exit", (code) => {
      if (code) throw new Error(`${file} ended by itself.`);
    });
  let child = spawn();
  return {
    child: () => child,
    kill: () => (child.kill("SIGKILL"), once(child, "exit")),
    start: () => Promise.resolve((child = spawn())),
  };
}

const [shop, store] = [await startServer("startPostgres"), await startServer("startPostgres")];
await shop.sql(`CREATE TABLE orders AS SELECT id, id % ${CUSTOMERS} AS customer FROM generate_series(0, ${ORDERS}) id;
  ALTER TABLE orders ADD PRIMARY KEY (id)`);
const probe = createServer().listen(0, "127.0.0.1");
await once(probe, "listening");
const { port } = probe.address() as AddressInfo;
probe.close();

const settings: Settings = {
  module: compileRules("soak", rules),
  shop: shop.url,
  store: store.url,
  ledger: `http://127.0.0.1:${port}`,
  effects,
  startedAt: Date.now(),
};
const agent = (): ReturnType<typeof restartable> =>
  restartable("worker.ts", [JSON.stringify(settings)]);
/** It is never killed, so that its memory can be watched. */
const survivor = agent();
const children = {
  ledger: restartable("ledger.ts", [effects, String(port)]),
  "agent 1": agent(),
  "agent 2": agent(),
  "agent 3": agent(),
};
const victims = Object.entries({ shop, store, ...children });

const kills: Record<string, number> = {};
const heaps: number[] = [];
while (Date.now() - settings.startedAt < durationMs) {
  await sleep(randomInt(2_000, 6_000));
  const [name, victim] = victims[randomInt(victims.length)] as (typeof victims)[number];
  kills[name] = (kills[name] ?? 0) + 1;
  await victim.kill();
  await sleep(randomInt(1_500));
  await victim.start();
  survivor.child().send("memory");
  heaps.push(((await once(survivor.child(), "message")) as [NodeJS.MemoryUsage])[0].heapUsed / 1e6);
}
const lastKillAt = Date.now();
await sleep(5_000);
await Promise.all([survivor, ...Object.values(children)].map((one) => one.kill()));

const made = readdirSync(effects).flatMap((order) =>
  readFileSync(join(effects, order), "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line) as Effect),
);
const records = (await store.sql(
  `SELECT report::json -> 'args' ->> 'nonce' AS nonce, result, approval_id, at FROM actionrail_activity`,
)) as { nonce: string; result: string; approval_id: string | null; at: string }[];
await Promise.all([shop.stop(), store.stop()]);

const started = records.filter(({ result }) => result !== "not_run");
const recordOf = new Map(started.map((record) => [record.nonce, record]));
const totals = new Map<number, number>();
for (const { customer, amount } of made) totals.set(customer, (totals.get(customer) ?? 0) + amount);
const isWrong = ({ order, customer, amount, nonce }: Effect): boolean =>
  order % CUSTOMERS !== customer ||
  amount <= 0 ||
  (amount > MOST_UNREVIEWED && !recordOf.get(nonce)?.approval_id);
/** The least in a fifth of the run, as what is in flight comes and goes. */
const heapIn = (fifth: number): number =>
  Math.min(
    ...heaps.slice(
      Math.floor((fifth * heaps.length) / 5),
      Math.ceil(((fifth + 1) * heaps.length) / 5),
    ),
  );

const faults = {
  "wrong allows": made.filter(isWrong).length,
  "second effects": made.length - new Set(made.map(({ order }) => order)).size,
  "effects without a record": made.filter(({ nonce }) => !recordOf.has(nonce)).length,
  "limits passed": [...totals.values()].filter((total) => total > MOST_PER_CUSTOMER).length,
  "no call recorded after the last kill": Number(
    !records.some(({ at }) => Number(at) > lastKillAt + 2_000),
  ),
  "no effect at all": Number(made.length === 0),
  "growing heap": Number(heapIn(4) > heapIn(1) * MAX_HEAP_GROWTH),
};
console.log({
  "recorded calls": records.length,
  effects: made.length,
  "outcome unknown": started.filter(({ result }) => result === "unknown").length,
  "customers near their limit": [...totals.values()].filter(
    (total) => total > MOST_PER_CUSTOMER - MOST_UNREVIEWED,
  ).length,
  kills,
  "heap in each fifth, MB": [0, 1, 2, 3, 4].map((fifth) => heapIn(fifth).toFixed(1)).join(", "),
  ...faults,
});
process.exit(Object.values(faults).some(Boolean) ? 1 : 0);
