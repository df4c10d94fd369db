// What the soak's workers try, and the facts that its verdict rests on.

export const ORDERS = 200_000;
export const CUSTOMERS = 500;
export const MOST_PER_CUSTOMER = 3_000;
export const MOST_UNREVIEWED = 200;

export interface Settings {
  readonly module: string;
  readonly shop: string;
  readonly ledger: string;
  readonly store: string;
  /** A file for each refunded order, with a line for each effect. It is never down. */
  readonly effects: string;
  readonly startedAt: number;
}

export interface Effect {
  readonly order: number;
  readonly amount: number;
  readonly nonce: string;
  readonly customer: number;
}

export const rules = {
  tools: {
    refund: {
      args: {
        order: {
          type: "integer",
          ground: {
            checks: [
              {
                source: "shop",
                query: "SELECT customer FROM orders WHERE id = %(value)s",
                match: [{ column: "customer", ctx: "customer" }],
              },
              { source: "ledger", path: "/{value}", expect: "absent" },
            ],
          },
        },
        amount: {
          policy: [`amount <= ${MOST_UNREVIEWED}`, { expr: "amount > 0", on_fail: "block" }],
        },
      },
      limits: [
        {
          sum: "amount",
          per: "ctx.customer",
          window: "24h",
          max: MOST_PER_CUSTOMER,
          on_fail: "block",
        },
      ],
      write: { preview: "Refund {nonce}", report_args: ["nonce"] },
    },
  },
};
