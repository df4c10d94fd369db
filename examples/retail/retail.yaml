# A shop's support agent may change a customer's orders, within these rules.
# The tools and tables follow the retail domain of tau-bench (Sierra, MIT licence).
definitions: tools.json

context:
  user_id: string # the signed-in customer

checks:
  own_pending_order:
    source: db
    query: SELECT user_id, status FROM orders WHERE order_id = %(order_id)s
    match:
      - { column: user_id, ctx: user_id }
      - { column: status, value: pending }
    message: The order must be the customer's own, and still pending.

  own_delivered_order:
    source: db
    query: SELECT user_id, status FROM orders WHERE order_id = %(order_id)s
    match:
      - { column: user_id, ctx: user_id }
      - { column: status, value: delivered }
    message: The order must be the customer's own, and delivered.

  # The same query as `method` below, so the two are sent as one.
  own_payment_method:
    source: db
    query: SELECT user_id, kind, balance FROM payment_methods WHERE payment_method_id = %(value)s
    match:
      - { column: user_id, ctx: user_id }
    message: The payment method must be one that the customer has saved.

  # An order has a line for each unit bought.
  bought_in_order:
    source: db
    query: SELECT line_no FROM order_items WHERE order_id = %(order_id)s AND item_id = %(value)s
    match:
      - expr: item_ids.count(id, id == value) <= size(rows)
    message: Each item must be in the order, and be named no more often than it was bought.

  replacement_in_stock:
    source: db
    query: |
      SELECT replacement.available
      FROM variants replacement
      JOIN variants original ON original.product_id = replacement.product_id
      WHERE replacement.item_id = %(value)s AND original.item_id = %(item_ids[index])s
    match:
      - { column: available, value: true }
    message: Each new item must be in stock, and a variant of the product that it replaces.

# The rows that the rules on money read. A lookup is sent only for a tool whose rules read it.
x-money: &money
  method:
    source: db
    query: SELECT user_id, kind, balance FROM payment_methods WHERE payment_method_id = %(payment_method_id)s
  payments:
    source: db
    query: SELECT seq, transaction_type, amount, payment_method_id FROM payments WHERE order_id = %(order_id)s
  charge: payments.find(payment, payment.seq == 1)
  gift_card: method[0].kind == "gift_card"

# Replacing items follows the same rules before and after delivery.
x-replacing:
  let: &price_gap
    <<: *money
    bought:
      source: db
      query: SELECT item_id, price FROM order_items WHERE order_id = %(order_id)s
    catalogue:
      source: db
      query: SELECT item_id, price FROM variants WHERE item_id IN %(new_item_ids)s
    old_total: sum(item_ids.map(id, bought.find(line, line.item_id == id).price))
    new_total: sum(new_item_ids.map(id, catalogue.find(variant, variant.item_id == id).price))
  args: &replacement_rules
    item_ids[]:
      ground: { checks: [use: bought_in_order] }
    new_item_ids:
      policy:
        expr: size(new_item_ids) == size(item_ids)
        on_fail: block
        message: Name one new item for each item that is replaced.
    new_item_ids[]:
      policy:
        expr: value != item_ids[index]
        on_fail: block
        message: A new item must differ from the one that it replaces.
      ground: { checks: [use: replacement_in_stock] }
    payment_method_id:
      ground: { checks: [use: own_payment_method] }
      policy:
        expr: not gift_card or method[0].balance >= new_total - old_total
        on_fail: block
        message: The gift card does not cover the difference in price.

tools:
  cancel_pending_order:
    args:
      order_id:
        ground: { checks: [use: own_pending_order] }
      reason:
        policy:
          expr: reason in ["no longer needed", "ordered by mistake"]
          on_fail: block
          message: The reason must be "no longer needed" or "ordered by mistake".
    write:
      preview: Cancel order {order_id} ({reason})
      report_args: [reason]

  modify_pending_order_address:
    args:
      order_id:
        ground: { checks: [use: own_pending_order] }
    write:
      preview: Ship order {order_id} to {address1}, {zip} {city}, {country}

  modify_pending_order_payment:
    let: *money
    args:
      order_id:
        ground: { checks: [use: own_pending_order] }
        policy:
          expr: size(payments) == 1 and charge.transaction_type == "payment"
          on_fail: block
          message: The payment of this order has already been changed.
      payment_method_id:
        ground: { checks: [use: own_payment_method] }
        policy:
          - expr: payment_method_id != charge.payment_method_id
            on_fail: block
            message: The order is already paid with this method.
          - expr: not gift_card or method[0].balance >= charge.amount
            on_fail: block
            message: The gift card does not cover the order.
    write:
      preview: Pay for order {order_id} with {payment_method_id}

  modify_pending_order_items:
    let: *price_gap
    args:
      order_id:
        ground: { checks: [use: own_pending_order] }
      <<: *replacement_rules
    write:
      preview: Replace {item_ids} with {new_item_ids} in order {order_id}

  return_delivered_order_items:
    let: *money
    args:
      order_id:
        ground: { checks: [use: own_delivered_order] }
      item_ids[]:
        ground: { checks: [use: bought_in_order] }
      payment_method_id:
        ground: { checks: [use: own_payment_method] }
        policy:
          expr: payment_method_id == charge.payment_method_id or gift_card
          on_fail: block
          message: A refund goes to the method that paid, or to a gift card.
    write:
      preview: Return {item_ids} from order {order_id}

  exchange_delivered_order_items:
    let: *price_gap
    args:
      order_id:
        ground: { checks: [use: own_delivered_order] }
      <<: *replacement_rules
    write:
      preview: Exchange {item_ids} for {new_item_ids} in order {order_id}

  modify_user_address:
    args:
      user_id:
        policy:
          expr: user_id == ctx.user_id
          on_fail: block
          message: Customers may change only their own address.
        ground:
          checks:
            - source: db
              query: SELECT user_id FROM users WHERE user_id = %(args.user_id)s
    write:
      preview: Move {user_id} to {address1}, {zip} {city}, {country}
