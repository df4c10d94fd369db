// An agent that tries the same few orders as all the others, some of them wrongly.
import { randomInt, randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ActionRuntime } from "actionrail";
import { http } from "actionrail/http";
import { postgres } from "actionrail/postgres";
import { postgresStore } from "actionrail/store";
import { importRules } from "../scenario.js";
import { CUSTOMERS, ORDERS, type Settings } from "./job.js";

const CALLERS = 8;
const NEW_ORDER_MS = 30;

const { module, shop, ledger, store, effects, startedAt } = JSON.parse(
  process.argv[2] ?? "",
) as Settings;
const rail = new ActionRuntime(await importRules({ module }), {
  sources: { shop: postgres(shop), ledger: http(ledger) },
  store: postgresStore(store, { secret: "only for the soak" }),
  lockTimeoutMs: 500,
});

async function call(): Promise<void> {
  const order = (Math.floor((Date.now() - startedAt) / NEW_ORDER_MS) + randomInt(20)) % ORDERS;
  const customer = (order + Number(randomInt(4) === 0)) % CUSTOMERS;
  const args = { order, amount: randomInt(-20, 240), nonce: randomUUID() };
  const attempt = () =>
    rail.execute("refund", args, { customer }, async () => {
      // Time for a rival to pass the lookup, if no lock stopped it, and for a kill to land.
      await sleep(randomInt(10));
      appendFileSync(join(effects, String(order)), `${JSON.stringify({ ...args, customer })}\n`);
      await sleep(randomInt(10));
    });
  const result = await attempt();
  if (result.status === "held") {
    await rail.approve(result.approvalId, { by: "soak" }).catch(() => {});
    await Promise.all([attempt(), attempt()]);
  }
  await sleep(randomInt(100));
}

process.on("message", () => (globalThis.gc?.(), process.send?.(process.memoryUsage())));
process.on("disconnect", () => process.exit());
await Promise.all(
  Array.from({ length: CALLERS }, async () => {
    for (;;) await call();
  }),
);
