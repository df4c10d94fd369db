definitions: tools.json

context:
  customer_id: string

tools:
  issue_refund:
    kind: consequential
    args:
      amount:
        policy:
          - amount <= 200
          - { expr: amount > 0, on_fail: block }
      order_id:
        ground:
          checks:
            - source: billing-production
              query: >-
                SELECT customer_id, status
                FROM orders
                WHERE order_id = %(value)s
              match:
                - column: customer_id
                  ctx: customer_id
                - column: status
                  value: delivered
    write:
      preview: Refund order {order_id} for {amount}
      report_args: []
