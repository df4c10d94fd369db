# yaml-language-server: $schema=../../dist/cases.schema.json
schema_version: 1

context: { customer_id: CUST-7 }

# The rows of billing.sql, so that the cases also pass with --live-sources.
fixtures:
  billing-production:
    by_value:
      ORD-1001: { customer_id: CUST-7, status: delivered }
      ORD-1002: { customer_id: CUST-7, status: in-transit }
      ORD-2001: { customer_id: CUST-9, status: delivered }
      ORD-9999: []

cases:
  - name: a refund of up to 200 is allowed
    tool: issue_refund
    args: { order_id: ORD-1001, amount: 200 }
    expect: allow

  - name: a larger refund waits for review
    tool: issue_refund
    args: { order_id: ORD-1001, amount: 200.01 }
    expect: hold
    reasons: [rule: issue_refund/amount/policy]

  - name: a refund of nothing is blocked
    tool: issue_refund
    args: { order_id: ORD-1001, amount: 0 }
    expect: block
    reasons: [policy_failed]

  - name: an amount in quotes is no amount
    tool: issue_refund
    args: { order_id: ORD-1001, amount: "150" }
    expect: block
    reasons: [invalid_argument]

  - name: another customer's order is blocked
    tool: issue_refund
    args: { order_id: ORD-2001, amount: 75 }
    expect: block
    reasons: [grounding_failed]

  - name: an order on its way is blocked
    tool: issue_refund
    args: { order_id: ORD-1002, amount: 75 }
    expect: block
    reasons: [grounding_failed]

  - name: an order that does not exist is blocked
    tool: issue_refund
    args: { order_id: ORD-9999, amount: 75 }
    expect: block
    reasons: [grounding_failed]

  - name: nothing is refunded while billing is down
    tool: issue_refund
    args: { order_id: ORD-1001, amount: 75 }
    fixtures: { billing-production: unavailable }
    expect: block
    reasons: [source_unavailable]
