import { trustedContext } from "actionrail";
import { expect, test } from "vitest";
import { alice, MARKER, refundSchema, small } from "./refund-shop.js";

/** Where the context comes from. `setUp` takes changes to the tool, and the guard's options. */
export function testContext(setUp) {
  test("`context` picks from the request context, and blocks if it throws", async () => {
    const { shop, ask } = await setUp(undefined, {
      context: ({ session }) => session ?? Promise.reject(new Error(MARKER)),
    });
    expect((await ask([small])).told).toEqual([expect.stringMatching(/could not be checked/)]);
    await ask([small], { ctx: { session: alice } });
    expect(shop.refunds).toEqual([small]);
  });

  test("without a request context, trustedContext counts and the model's does not", async () => {
    const { shop, ask } = await setUp(() => ({ inputSchema: refundSchema.loose() }));
    shop.order.owners = ["carol"];
    await ask([{ ...small, customer_id: "carol" }], { ctx: {} });
    expect(shop.refunds).toEqual([]);
    await trustedContext({ customer_id: "carol" }, () => ask([small], { ctx: {} }));
    expect(shop.refunds).toEqual([small]);
  });
}
