// Starts the Console beside two scripted agents. A held call waits, and runs if you approve it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { ActionRuntime, type SourceFunction } from "actionrail";
import { sqliteStore } from "actionrail/store";
import shop from "../../generated/shop.js";

const HISTORY_MS = 6 * 3_600_000;
const MAX_WAITING = 3;

const folder = mkdtempSync(join(tmpdir(), "actionrail-demo-"));
const path = join(folder, "store.db");
const stopping = new AbortController();
let [behindMs, waiting] = [HISTORY_MS, 0];

const between = (least: number, most: number): number =>
  least + Math.floor(Math.random() * (most - least + 1));
const oneOf = <T>(...choices: T[]): T => choices[between(0, choices.length - 1)] as T;

/** Every tenth order is another customer's, and now and then the database is down. */
const orders: SourceFunction = async ({ params }) => {
  await sleep(between(1, 3));
  if (Math.random() < 0.02) throw new Error("down");
  return [
    {
      customer_id: (params["value"] as string).endsWith("0") ? "CUST-9" : "CUST-7",
      status: "delivered",
    },
  ];
};

function nextCall(isRisky: boolean): [tool: string, args: object] {
  const order_id = `ORD-${between(1000, 1999)}`;
  const reason = oneOf("Arrived damaged", "Wrong size", "Never delivered", "Charged twice");
  const refund: [string, object] = [
    "issue_refund",
    { order_id, amount: isRisky ? between(210, 900) : between(5, 190), reason },
  ];
  const to = `customer${between(1, 99)}@${isRisky ? "example.org" : "example.com"}`;
  const email: [string, object] = [
    "send_email",
    { to, subject: oneOf("Your refund", "Your return label") },
  ];
  if (isRisky) return oneOf(refund, refund, email);
  return oneOf<[string, object]>(
    refund,
    refund,
    email,
    ["cancel_order", { order_id }],
    ["search_orders", { text: "boots" }],
    ["update_address", { order_id }],
  );
}

const [support, trial] = (["support", "returns-trial"] as const).map(
  (agent) =>
    new ActionRuntime(shop, {
      agent,
      mode: agent === "support" ? "enforce" : "monitor",
      sources: { orders },
      store: sqliteStore(path),
      now: () => new Date(Date.now() - behindMs),
    }),
) as [ActionRuntime, ActionRuntime];
const ctx = { customer_id: "CUST-7" };

// Some hours of past calls, so that there is something to see.
for (; behindMs > 0; behindMs = Math.max(0, behindMs - between(5_000, 90_000))) {
  const [tool, args] = nextCall(Math.random() < 0.12);
  const result = await oneOf(support, support, trial).execute(tool, args, ctx, () => {});
  if (result.status === "held" && behindMs > 600_000) {
    const review = { by: "demo", note: "Settled by the script" };
    await support[oneOf("approve", "approve", "reject")](result.approvalId, review).catch(() => {});
    await support.execute(tool, args, ctx, () => {});
  }
}

async function askForReview(): Promise<void> {
  const [tool, args] = nextCall(true);
  waiting++;
  const effect = (): void => console.log(`Approved, so it ran: ${tool} ${JSON.stringify(args)}`);
  await support
    .execute(tool, args, ctx, effect, { waitMs: 3_600_000, signal: stopping.signal })
    .catch(() => {});
  waiting--;
}

const cli = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const server = spawn(
  process.execPath,
  [cli, "console", "--store", path, ...process.argv.slice(2)],
  { stdio: "inherit" },
);
const ended = once(server, "exit").then(() => stopping.abort());
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => server.kill());

while (!stopping.signal.aborted) {
  if (waiting < MAX_WAITING) void askForReview();
  await oneOf(support, support, trial).execute(...nextCall(false), ctx, () => {});
  await Promise.race([sleep(between(1_000, 3_000)), ended]);
}
await Promise.all([support.close(), trial.close()]);
rmSync(folder, { recursive: true });
process.exitCode = server.exitCode ?? 0;
