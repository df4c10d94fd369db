// The same rules with a SQLite Source and store.
import { ActionRuntime } from "actionrail";
import { sqlite } from "actionrail/sqlite";
import { sqliteStore } from "actionrail/store";
import rules from "./generated/actionrail.js";

const rail = new ActionRuntime(rules, {
  sources: { billing: sqlite("billing.db") },
  store: sqliteStore(),
  onSourceError: ({ message }) => console.error(`Source: ${message}`),
  onStoreError: ({ message }) => console.error(`Store: ${message}`),
});
for (const args of [
  { order_id: "ORD-1", amount: 50 },
  { order_id: "ORD-1", amount: 500 },
  { order_id: "ORD-2", amount: 50 },
]) {
  const ctx = { customer_id: "C-1" };
  const { outcome } = await rail.decide("issue_refund", args, ctx);
  const { status } = await rail.execute("issue_refund", args, ctx, () => "refunded");
  console.log(outcome, status);
}
await rail.close();
