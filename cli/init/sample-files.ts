// What `init` writes when it is given no tools: a refund, guarded and tested.
import { CASES, DEFINITIONS, RULES, schemaLine, type Files } from "./starter-files.js";

const tools = [
  {
    name: "issue_refund",
    description: "Pays money back for an order.",
    inputSchema: {
      type: "object",
      properties: { order_id: { type: "string" }, amount: { type: "number" } },
      required: ["order_id", "amount"],
    },
  },
  {
    name: "get_refund_policy",
    description: "Shows the shop's terms for refunds.",
    inputSchema: { type: "object", properties: {} },
  },
];

const rules = `${schemaLine("rules")}
# A sample to edit. \`actionrail init FILE\` starts from your own tools instead.
definitions: ${DEFINITIONS}

context: # what your application knows, and the model cannot choose
  customer_id: string

unruled: hold # for a tool that is defined and has no rule

tools:
  get_refund_policy:
    kind: read

  issue_refund:
    args:
      amount:
        policy:
          - amount <= 200 # a larger refund waits for a person
          - { expr: amount > 0, on_fail: block }
      order_id:
        ground: # looks the order up, and blocks unless it matches
          checks:
            - source: billing
              query: SELECT customer_id, status FROM orders WHERE order_id = %(value)s
              match:
                - { column: customer_id, ctx: customer_id }
                - { column: status, value: delivered }
    write:
      preview: Refund order {order_id} for {amount}
      report_args: [amount] # reviewers and logs see only the values named here
`;

const cases = `${schemaLine("cases")}
schema_version: 1
cases:
  - name: a small refund of the customer's own order runs
    tool: issue_refund
    args: { order_id: ORD-1, amount: 50 }
    context: { customer_id: C-1 }
    fixtures: &orders # stands in for the database
      billing:
        by_value:
          ORD-1: { customer_id: C-1, status: delivered }
          ORD-2: { customer_id: C-2, status: delivered }
          ORD-3: { customer_id: C-1, status: refunded }
    expect: allow
${[
  ["a large refund waits for a person", "ORD-1", 500, "hold"],
  ["a negative refund is blocked", "ORD-1", -5, "block"],
  ["another customer's order is blocked", "ORD-2", 50, "block"],
  ["a second refund is blocked", "ORD-3", 50, "block"],
]
  .map(
    ([name, order, amount, outcome]) => `
  - name: ${name}
    tool: issue_refund
    args: { order_id: ${order}, amount: ${amount} }
    context: { customer_id: C-1 }
    fixtures: *orders
    expect: ${outcome}
`,
  )
  .join("")}`;

export const sampleFiles: Files = {
  [RULES]: rules,
  [CASES]: cases,
  [DEFINITIONS]: `${JSON.stringify({ tools }, null, 2)}\n`,
};
