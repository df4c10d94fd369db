import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { closingRail } from "../support/executing.js";

/** Stands in rows, errors, context and notes, none of which the model may see. */
export const MARKER = "MARKER-7f3a";
export const alice = { customer_id: `alice-${MARKER}` };
export const bob = { customer_id: `bob-${MARKER}` };
export const by = { by: "dana", note: MARKER };
export const small = { order_id: "A1", amount: 20 };
export const large = { order_id: "A1", amount: 500 };

export const refundSchema = z.object({
  order_id: z.string(),
  amount: z.number(),
  memo: z.string().optional(),
});
/** Neither the raw value nor one that is parsed twice gives the right outcome. */
export const inCents = refundSchema.extend({ amount: z.number().transform((n) => n * 100) });

const query = "SELECT * FROM orders WHERE id = %(order_id)s";
const check = (...match) => ({ source: "orders", query, match });
const owned = check(
  { column: "owners", op: "contains", ctx: "customer_id" },
  { column: "status", value: "delivered" },
);
const capped = { ...check({ column: "cap", op: "gte", arg: "amount" }), on_fail: "hold" };
const rules = {
  tools: {
    issue_refund: {
      args: {
        order_id: { type: "string", ground: { checks: [owned] } },
        amount: { type: "number", ground: { checks: [capped] } },
      },
    },
  },
};

/**
 * Alice and Bob share the orders A1, which is `order`, and B1. THEIRS is a stranger's. A refund over
 * an order's `cap` is held, and a second one blocked.
 */
export async function refundShop(options) {
  const orderOf = (...owners) => ({ owners, status: "delivered", cap: 200, secret: MARKER });
  const orders = {
    A1: orderOf(alice.customer_id, bob.customer_id),
    B1: orderOf(alice.customer_id, bob.customer_id),
    THEIRS: orderOf(`stranger-${MARKER}`),
  };
  const shop = { order: orders.A1, refunds: [], outcomes: [], down: false };
  const source = ({ params }) => {
    if (shop.down) throw new Error(MARKER);
    return params.order_id in orders ? [{ ...orders[params.order_id] }] : [];
  };
  return Object.assign(shop, {
    rail: await closingRail(rules, {
      sources: { orders: source },
      onDecision: ({ outcome }) => shop.outcomes.push(outcome),
      ...options,
    }),
    async refund(args) {
      // Long enough for a parallel call to pass the lookup, if no lock stopped it.
      await sleep(20);
      orders[args.order_id].status = "refunded";
      shop.refunds.push(args);
      return { refunded: args.amount };
    },
    async messageFor(args, ctx = alice) {
      return (await shop.rail.decide("issue_refund", args, ctx)).modelMessage;
    },
  });
}

/** What the tool returns, where a framework gives the model text. */
export function receipt({ amount }) {
  return JSON.stringify({ refunded: amount });
}
