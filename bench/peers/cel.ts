import { Environment } from "@marcbachmann/cel-js";
import { CURRENCIES, flattened, REFERENCE, type Peer, type Policy } from "../policy-job.js";

const types = {
  role: "string",
  amount: "double",
  currency: "string",
  quantity: "double",
  method: "string",
  items: "list",
  account: "string",
};
const environment = new Environment();
for (const [name, type] of Object.entries(types)) environment.registerVariable(name, type);

function sourceOf(policy: Policy): string {
  if (policy.kind === "pattern") return `account.matches("${REFERENCE}")`;
  if (policy.kind !== "payment")
    return "items.all(item, item.price <= 500.0 && item.quantity >= 1.0)";
  return `role != "guest" && amount > 0.0 && amount <= ${policy.limit}.0 && currency in ${JSON.stringify(CURRENCIES)} && quantity <= 10.0 && method != "cash"`;
}

export default {
  compile: (policy) => environment.parse(sourceOf(policy)),
  reshape: flattened,
} satisfies Peer<Record<string, unknown>>;
