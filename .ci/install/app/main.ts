// A user's program, on the rules that `actionrail init` writes.
import { ActionRuntime, type SourceFunction } from "actionrail";
import rules, { guardIssueRefund } from "./generated/actionrail.js";

const billing: SourceFunction = ({ params }) => [
  { customer_id: params["value"] === "ORD-1" ? "C-1" : "C-2", status: "delivered" },
];
const ctx = { customer_id: "C-1" };

export function mistyped(): unknown {
  // @ts-expect-error There is no such mode. This fails if the installed types have decayed to `any`.
  return new ActionRuntime(rules, { sources: { billing }, mode: 1 });
}

async function main(): Promise<void> {
  const rail = new ActionRuntime(rules, { sources: { billing } });
  for (const args of [
    { order_id: "ORD-1", amount: 50 },
    { order_id: "ORD-1", amount: 500 },
    { order_id: "ORD-2", amount: 50 },
  ]) {
    const { outcome } = await guardIssueRefund(args, ctx, { billing });
    const { status } = await rail.execute("issue_refund", args, ctx, () => "refunded");
    console.log(outcome, status);
  }
  await rail.close();
}

void main();
