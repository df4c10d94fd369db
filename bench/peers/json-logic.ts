import { LogicEngine } from "json-logic-engine";
import { CURRENCIES, flattened, type Peer } from "../policy-job.js";

const engine = new LogicEngine();
const is = (name: string, operator: string, value: unknown): object => ({
  [operator]: [{ var: name }, value],
});

export default {
  compile: (policy) =>
    engine.build(
      policy.kind === "payment"
        ? {
            and: [
              is("role", "!==", "guest"),
              is("amount", ">", 0),
              is("amount", "<=", policy.limit),
              is("currency", "in", CURRENCIES),
              is("quantity", "<=", 10),
              is("method", "!==", "cash"),
            ],
          }
        : is("items", "all", { and: [is("price", "<=", 500), is("quantity", ">=", 1)] }),
    ) as (input: object) => boolean,
  reshape: flattened,
} satisfies Peer<object>;
