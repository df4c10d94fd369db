import { setTimeout as sleep } from "node:timers/promises";
import { closingRail } from "../support/executing.js";

/** It stands in every value that the model must not see. */
export const MARKER = "MARKER-7f3a";
export const context = { customer_id: `${MARKER}-customer` };
export const review = { by: "ada" };

const query = "SELECT customer_id, status, ceiling FROM orders WHERE order_id = %(order_id)s";
const check = (...match) => ({ source: "billing", query, match });
const owned = check(
  { column: "customer_id", ctx: "customer_id" },
  { column: "status", value: "delivered" },
);
const covered = check({ column: "ceiling", op: "gte", arg: "amount" });
const rules = {
  context: { customer_id: "string" },
  tools: {
    refund: {
      args: {
        order_id: { type: "string", ground: { checks: [owned] } },
        amount: { type: "number", ground: { checks: [{ ...covered, on_fail: "hold" }] } },
      },
    },
  },
};

/** A refund is blocked unless the order is the customer's and delivered, and held above its ceiling. */
export async function shop() {
  const order = (customer_id) => ({ customer_id, status: "delivered", ceiling: 200 });
  const orders = {
    A: order(context.customer_id),
    B: order(context.customer_id),
    THEIRS: order(`${MARKER}-stranger`),
  };
  const [refunds, outcomes, source] = [[], [], { down: false }];
  const billing = ({ params }) => {
    if (source.down) throw new Error(MARKER);
    return params.order_id in orders ? [{ ...orders[params.order_id] }] : [];
  };
  const rail = await closingRail(rules, {
    sources: { billing },
    onDecision: ({ outcome }) => outcomes.push(outcome),
  });
  async function refund(args) {
    // Long enough for a parallel call to pass the lookup, if no lock stopped it.
    await sleep(20);
    orders[args.order_id].status = "refunded";
    refunds.push(args);
    return "refunded";
  }
  return { rail, orders, source, refund, refunds, outcomes };
}
