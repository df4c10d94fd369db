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

const lookup = (more) => ({
  source: "orders",
  query: "SELECT * FROM orders WHERE id = %(order_id)s",
  ...more,
});

const rules = {
  tools: {
    issue_refund: {
      args: {
        order_id: {
          ground: {
            checks: [
              lookup({
                match: [
                  { column: "owners", op: "contains", ctx: "customer_id" },
                  { column: "status", value: "delivered" },
                ],
              }),
            ],
          },
        },
        amount: {
          ground: {
            checks: [
              lookup({ match: [{ column: "cap", op: "gte", arg: "amount" }], on_fail: "hold" }),
            ],
          },
        },
      },
    },
  },
};

/** One order that Alice and Bob share. A refund over its `cap` is held, and a second one blocked. */
export async function refundShop(options) {
  const owners = [alice.customer_id, bob.customer_id];
  const order = { owners, status: "delivered", cap: 200, secret: MARKER };
  const shop = { order, refunds: [], down: false };
  const orders = () => {
    if (shop.down) throw new Error(MARKER);
    return [{ ...order }];
  };
  return Object.assign(shop, {
    rail: await closingRail(rules, { sources: { orders }, ...options }),
    async refund(args) {
      await sleep(10);
      order.status = "refunded";
      shop.refunds.push(args);
      return { refunded: args.amount };
    },
    async messageFor(args, ctx = alice) {
      return (await shop.rail.decide("issue_refund", args, ctx)).modelMessage;
    },
  });
}
