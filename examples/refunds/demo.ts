import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { ActionRuntime } from "actionrail";
import { sqlite } from "actionrail/sqlite";
import refunds from "../../generated/refunds.js";

const folder = mkdtempSync(join(tmpdir(), "actionrail-demo-"));
const billing = join(folder, "billing.db");
const database = new DatabaseSync(billing);
database.exec(readFileSync(new URL("billing.sql", import.meta.url), "utf8"));
database.close();

const rail = new ActionRuntime(refunds, { sources: { "billing-production": sqlite(billing) } });

// The model chooses the arguments. The application says who is signed in.
const ctx = { customer_id: "CUST-7" };
const calls = [
  { about: "their own order", args: { order_id: "ORD-1001", amount: 49.9 } },
  { about: "over the limit", args: { order_id: "ORD-1001", amount: 750 } },
  { about: "someone else's order", args: { order_id: "ORD-2001", amount: 49.9 } },
];

for (const { about, args } of calls) {
  const decision = await rail.decide("issue_refund", args, ctx);
  console.log(`\n${decision.outcome.padEnd(6)} ${decision.preview} (${about})`);
  for (const { code, rule } of decision.reasons) console.log(`       ${code}: ${rule}`);
  console.log(`       to the model: ${decision.modelMessage.replace("\n", "\n         ")}`);
}

await rail.close();
rmSync(folder, { recursive: true });
