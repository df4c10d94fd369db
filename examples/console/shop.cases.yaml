# yaml-language-server: $schema=../../dist/cases.schema.json
schema_version: 1

context: { customer_id: CUST-7 }

fixtures:
  orders:
    by_value:
      ORD-1001: { customer_id: CUST-7, status: delivered }
      ORD-1010: { customer_id: CUST-9, status: delivered }

cases:
  - name: a small refund runs
    tool: issue_refund
    args: { order_id: ORD-1001, amount: 50, reason: Wrong size }
    expect: allow
  - name: a large refund waits
    tool: issue_refund
    args: { order_id: ORD-1001, amount: 500, reason: Wrong size }
    expect: hold
  - name: a negative refund is blocked
    tool: issue_refund
    args: { order_id: ORD-1001, amount: -5, reason: Wrong size }
    expect: block
  - name: a refund of another customer's order is blocked
    tool: issue_refund
    args: { order_id: ORD-1010, amount: 50, reason: Wrong size }
    expect: block
  - name: a refund with a long reason waits
    tool: issue_refund
    args:
      order_id: ORD-1001
      amount: 50
      reason: >-
        The parcel came two weeks late and had been left out in the rain, so the box had fallen
        apart. One boot was soaked through and the other was a size too small, and the laces of
        both were missing altogether.
    expect: hold
  - name: the customer's own order is cancelled
    tool: cancel_order
    args: { order_id: ORD-1001 }
    expect: allow
  - name: another customer's order is not cancelled
    tool: cancel_order
    args: { order_id: ORD-1010 }
    expect: block
  - name: mail to the shop's domain is sent
    tool: send_email
    args: { to: customer1@example.com, subject: Your refund }
    expect: allow
  - name: mail to another domain waits
    tool: send_email
    args: { to: customer1@example.org, subject: Your refund }
    expect: hold
