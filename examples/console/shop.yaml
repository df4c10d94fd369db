# The rules of the scripted agents behind `npm run demo`.
context:
  customer_id: string

checks:
  own_order:
    source: orders
    query: SELECT customer_id, status FROM orders WHERE order_id = %(value)s
    match:
      - { column: customer_id, ctx: customer_id }
    message: The order must be the customer's own.

tools:
  issue_refund:
    args:
      order_id:
        ground: { checks: [use: own_order] }
      amount:
        policy:
          - { expr: amount > 0, on_fail: block }
          - { expr: amount <= 200, message: Large refunds need a reviewer. }
      reason:
        policy: size(reason) <= 200
    write:
      preview: Refund {amount} on order {order_id}
      report_args: [amount, reason]

  cancel_order:
    args:
      order_id:
        ground: { checks: [use: own_order] }
    write:
      preview: Cancel order {order_id}

  send_email:
    args:
      to:
        policy:
          expr: domain(to) == "example.com"
          message: Mail to other domains needs a reviewer.
    write:
      preview: Email {to} about "{subject}"
      report_args: [subject]

  search_orders:
    kind: read
