import { createMongoAbility, subject } from "@casl/ability";
import { CURRENCIES, flattened, type Peer } from "../policy-job.js";

export default {
  compile(policy) {
    const rule = { action: "call", subject: "Call" };
    const badItem = (field: object): typeof rule & { inverted: true; conditions: object } => ({
      ...rule,
      inverted: true,
      conditions: { items: { $elemMatch: field } },
    });
    const ability = createMongoAbility(
      policy.kind === "payment"
        ? [
            {
              ...rule,
              conditions: {
                role: { $ne: "guest" },
                amount: { $gt: 0, $lte: policy.limit },
                currency: { $in: CURRENCIES },
                quantity: { $lte: 10 },
                method: { $ne: "cash" },
              },
            },
          ]
        : ([rule, badItem({ price: { $gt: 500 } }), badItem({ quantity: { $lt: 1 } })] as never[]),
    );
    return (input) => ability.can("call", input as never);
  },
  reshape: (call) => subject("Call", flattened(call)),
} satisfies Peer<object>;
