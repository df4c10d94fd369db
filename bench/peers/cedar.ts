import {
  preparsePolicySet,
  statefulIsAuthorized,
  type StatefulAuthorizationCall,
} from "@cedar-policy/cedar-wasm/nodejs";
import { CURRENCIES, flattened, type Peer } from "../policy-job.js";

/** Cedar has no loops, and counts in whole cents. */
export default {
  compile(policy, tool) {
    if (policy.kind !== "payment") throw new Error("Cedar cannot state this policy.");
    preparsePolicySet(tool, {
      staticPolicies: `permit (principal, action, resource) when { context.role != "guest" && context.amount > 0 && context.amount <= ${policy.limit * 100}
        && ${JSON.stringify(CURRENCIES)}.contains(context.currency) && context.quantity <= 10 && context.method != "cash" };`,
    });
    return (input) => {
      const answer = statefulIsAuthorized(input);
      return answer.type === "success" && answer.response.decision === "allow";
    };
  },
  reshape: (call) => ({
    principal: { type: "Agent", id: "agent" },
    action: { type: "Action", id: call.tool },
    resource: { type: "Tool", id: call.tool },
    context: {
      ...(flattened(call) as object),
      amount: Math.round(Number(call.args["amount"]) * 100),
    },
    preparsedPolicySetId: call.tool,
    entities: [],
  }),
} satisfies Peer<StatefulAuthorizationCall>;
