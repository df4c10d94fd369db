import { Ajv } from "ajv";
import { CURRENCIES, flattened, type Peer } from "../policy-job.js";

const ajv = new Ajv({ messages: false });
const object = (properties: object): object => ({
  type: "object",
  properties,
  required: Object.keys(properties),
});
const textBut = (text: string): object => ({ type: "string", not: { const: text } });

export default {
  compile: (policy) =>
    ajv.compile(
      policy.kind === "payment"
        ? object({
            role: textBut("guest"),
            amount: { type: "number", exclusiveMinimum: 0, maximum: policy.limit },
            currency: { enum: CURRENCIES },
            quantity: { type: "number", maximum: 10 },
            method: textBut("cash"),
          })
        : object({
            items: {
              type: "array",
              items: object({
                price: { type: "number", maximum: 500 },
                quantity: { type: "number", minimum: 1 },
              }),
            },
          }),
    ),
  reshape: flattened,
} satisfies Peer<object>;
