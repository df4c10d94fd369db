# yaml-language-server: $schema=../../dist/cases.schema.json
schema_version: 1

context: { user_id: ines }

# The rows of shop.sql, so that the cases also pass with --live-sources.
fixtures:
  db:
    by_query:
      FROM users:
        by_value: { ines: { user_id: ines }, tomas: { user_id: tomas }, nobody: [] }
      FROM orders:
        by_value:
          "#1": { user_id: ines, status: pending }
          "#2": { user_id: ines, status: delivered }
          "#3": { user_id: tomas, status: pending }
          "#4": []
      FROM payment_methods:
        by_value:
          card_ines: { user_id: ines, kind: credit_card, balance: null }
          paypal_ines: { user_id: ines, kind: paypal, balance: null }
          gift_ines: { user_id: ines, kind: gift_card, balance: 0.30 }
          card_tomas: { user_id: tomas, kind: credit_card, balance: null }
    by_check:
      payments:
        by_value:
          "#1": { seq: 1, transaction_type: payment, amount: 60.20, payment_method_id: card_ines }
          "#2": { seq: 1, transaction_type: payment, amount: 10.10, payment_method_id: card_ines }
          "#4": []
      bought:
        by_value:
          "#1":
            - { item_id: mug_white, price: 10.10 }
            - { item_id: mug_white, price: 10.10 }
            - { item_id: lamp_small, price: 40.00 }
          "#2": { item_id: mug_white, price: 10.10 }
      catalogue:
        by_value:
          mug_white: { item_id: mug_white, price: 10.10 }
          mug_blue: { item_id: mug_blue, price: 10.25 }
          mug_gold: { item_id: mug_gold, price: 10.26 }
          mug_red: { item_id: mug_red, price: 10.10 }
          lamp_tall: { item_id: lamp_tall, price: 35.00 }
      bought_in_order:
        by_params:
          - { params: { order_id: "#1", value: mug_white }, rows: [line_no: 1, line_no: 2] }
          - { params: { order_id: "#1", value: lamp_small }, rows: { line_no: 3 } }
          - { params: { order_id: "#2", value: mug_white }, rows: { line_no: 1 } }
        rows: []
      replacement_in_stock:
        by_params:
          - { params: { value: mug_red }, rows: { available: 0 } }
          - { params: { value: lamp_tall, "item_ids[index]": mug_white }, rows: [] }
        rows: { available: 1 }

cases:
  - name: a pending order is cancelled
    tool: cancel_pending_order
    args: { order_id: "#1", reason: no longer needed }
    expect: allow

  - name: another customer's order is not cancelled
    tool: cancel_pending_order
    args: { order_id: "#3", reason: no longer needed }
    expect: block
    reasons:
      - rule: cancel_pending_order/order_id/own_pending_order

  - name: a cancellation needs a listed reason
    tool: cancel_pending_order
    args: { order_id: "#1", reason: too dear }
    expect: block
    reasons:
      - rule: cancel_pending_order/reason/policy

  - name: a cancellation with two faults gives both
    tool: cancel_pending_order
    args: { order_id: "#3", reason: too dear }
    expect: block
    reasons:
      - rule: cancel_pending_order/order_id/own_pending_order
      - rule: cancel_pending_order/reason/policy

  - name: a pending order is shipped elsewhere
    tool: modify_pending_order_address
    args: { order_id: "#1", city: Porto }
    expect: allow

  - name: a delivered order keeps its address
    tool: modify_pending_order_address
    args: { order_id: "#2", city: Porto }
    expect: block
    reasons:
      - rule: modify_pending_order_address/order_id/own_pending_order

  - name: a pending order is paid another way
    tool: modify_pending_order_payment
    args: { order_id: "#1", payment_method_id: paypal_ines }
    expect: allow

  - name: the new method must differ from the old
    tool: modify_pending_order_payment
    args: { order_id: "#1", payment_method_id: card_ines }
    expect: block
    reasons:
      - rule: modify_pending_order_payment/payment_method_id/policy

  - name: a gift card must cover the order
    tool: modify_pending_order_payment
    args: { order_id: "#1", payment_method_id: gift_ines }
    expect: block
    reasons:
      - rule: modify_pending_order_payment/payment_method_id/policy-2

  - name: another customer's card pays for no order
    tool: modify_pending_order_payment
    args: { order_id: "#1", payment_method_id: card_tomas }
    expect: block
    reasons:
      - rule: modify_pending_order_payment/payment_method_id/own_payment_method

  - name: an order that does not exist has no payment to change
    tool: modify_pending_order_payment
    args: { order_id: "#4", payment_method_id: paypal_ines }
    expect: block
    reasons:
      - rule: modify_pending_order_payment/order_id/own_pending_order
      - rule: modify_pending_order_payment/order_id/policy
      - { code: evaluation_error, rule: modify_pending_order_payment/payment_method_id/policy }

  - name: a gift card covers a replacement to the cent
    tool: modify_pending_order_items
    args:
      {
        order_id: "#1",
        item_ids: [mug_white, mug_white],
        new_item_ids: [mug_blue, mug_blue],
        payment_method_id: gift_ines,
      }
    expect: allow

  - name: a gift card is a cent short of a replacement
    tool: modify_pending_order_items
    args:
      {
        order_id: "#1",
        item_ids: [mug_white, mug_white],
        new_item_ids: [mug_blue, mug_gold],
        payment_method_id: gift_ines,
      }
    expect: block
    reasons:
      - rule: modify_pending_order_items/payment_method_id/policy

  - name: a gift card need not cover a cheaper replacement
    tool: modify_pending_order_items
    args:
      {
        order_id: "#1",
        item_ids: [lamp_small],
        new_item_ids: [lamp_tall],
        payment_method_id: gift_ines,
      }
    expect: allow

  - name: a replacement needs the same product
    tool: modify_pending_order_items
    args:
      {
        order_id: "#1",
        item_ids: [mug_white],
        new_item_ids: [lamp_tall],
        payment_method_id: card_ines,
      }
    expect: block
    reasons:
      - rule: modify_pending_order_items/new_item_ids[]/replacement_in_stock

  - name: a replacement needs a pending order
    tool: modify_pending_order_items
    args:
      {
        order_id: "#2",
        item_ids: [mug_white],
        new_item_ids: [mug_blue],
        payment_method_id: card_ines,
      }
    expect: block
    reasons:
      - rule: modify_pending_order_items/order_id/own_pending_order

  - name: a replacement needs an item of the order
    tool: modify_pending_order_items
    args:
      {
        order_id: "#1",
        item_ids: [mug_gold],
        new_item_ids: [mug_blue],
        payment_method_id: card_ines,
      }
    expect: block
    reasons:
      - rule: modify_pending_order_items/item_ids[]/bought_in_order

  - name: a replacement needs a new item for each old one
    tool: modify_pending_order_items
    args:
      {
        order_id: "#1",
        item_ids: [mug_white, lamp_small],
        new_item_ids: [mug_blue],
        payment_method_id: card_ines,
      }
    expect: block
    reasons:
      - rule: modify_pending_order_items/new_item_ids/policy

  - name: a replacement needs a different item
    tool: modify_pending_order_items
    args:
      {
        order_id: "#1",
        item_ids: [mug_white],
        new_item_ids: [mug_white],
        payment_method_id: card_ines,
      }
    expect: block
    reasons:
      - rule: modify_pending_order_items/new_item_ids[]/policy

  - name: a replacement needs an item in stock
    tool: modify_pending_order_items
    args:
      {
        order_id: "#1",
        item_ids: [mug_white],
        new_item_ids: [mug_red],
        payment_method_id: card_ines,
      }
    expect: block
    reasons:
      - rule: modify_pending_order_items/new_item_ids[]/replacement_in_stock

  - name: a replacement needs the customer's own card
    tool: modify_pending_order_items
    args:
      {
        order_id: "#1",
        item_ids: [mug_white],
        new_item_ids: [mug_blue],
        payment_method_id: card_tomas,
      }
    expect: block
    reasons:
      - rule: modify_pending_order_items/payment_method_id/own_payment_method

  - name: a delivered mug is exchanged
    tool: exchange_delivered_order_items
    args:
      {
        order_id: "#2",
        item_ids: [mug_white],
        new_item_ids: [mug_blue],
        payment_method_id: gift_ines,
      }
    expect: allow

  - name: an exchange is paid by card
    tool: exchange_delivered_order_items
    args:
      {
        order_id: "#2",
        item_ids: [mug_white],
        new_item_ids: [mug_blue],
        payment_method_id: card_ines,
      }
    expect: allow

  - name: a mug is no exchange for a lamp that the gift card cannot pay
    tool: exchange_delivered_order_items
    args:
      {
        order_id: "#2",
        item_ids: [mug_white],
        new_item_ids: [lamp_tall],
        payment_method_id: gift_ines,
      }
    expect: block
    reasons:
      - rule: exchange_delivered_order_items/new_item_ids[]/replacement_in_stock
      - rule: exchange_delivered_order_items/payment_method_id/policy

  - name: an exchange needs a delivered order
    tool: exchange_delivered_order_items
    args:
      {
        order_id: "#1",
        item_ids: [mug_white],
        new_item_ids: [mug_blue],
        payment_method_id: card_ines,
      }
    expect: block
    reasons:
      - rule: exchange_delivered_order_items/order_id/own_delivered_order

  - name: an exchange needs an item of the order
    tool: exchange_delivered_order_items
    args:
      {
        order_id: "#2",
        item_ids: [mug_gold],
        new_item_ids: [mug_blue],
        payment_method_id: card_ines,
      }
    expect: block
    reasons:
      - rule: exchange_delivered_order_items/item_ids[]/bought_in_order

  - name: an exchange needs a new item for each old one
    tool: exchange_delivered_order_items
    args:
      {
        order_id: "#2",
        item_ids: [mug_white, mug_white],
        new_item_ids: [mug_blue],
        payment_method_id: card_ines,
      }
    expect: block
    reasons:
      - rule: exchange_delivered_order_items/item_ids[]/bought_in_order
      - rule: exchange_delivered_order_items/new_item_ids/policy

  - name: an exchange needs a different item
    tool: exchange_delivered_order_items
    args:
      {
        order_id: "#2",
        item_ids: [mug_white],
        new_item_ids: [mug_white],
        payment_method_id: card_ines,
      }
    expect: block
    reasons:
      - rule: exchange_delivered_order_items/new_item_ids[]/policy

  - name: an exchange needs an item in stock
    tool: exchange_delivered_order_items
    args:
      {
        order_id: "#2",
        item_ids: [mug_white],
        new_item_ids: [mug_red],
        payment_method_id: card_ines,
      }
    expect: block
    reasons:
      - rule: exchange_delivered_order_items/new_item_ids[]/replacement_in_stock

  - name: an exchange needs the customer's own card
    tool: exchange_delivered_order_items
    args:
      {
        order_id: "#2",
        item_ids: [mug_white],
        new_item_ids: [mug_blue],
        payment_method_id: card_tomas,
      }
    expect: block
    reasons:
      - rule: exchange_delivered_order_items/payment_method_id/own_payment_method

  - name: a delivered mug is returned
    tool: return_delivered_order_items
    args: { order_id: "#2", item_ids: [mug_white], payment_method_id: card_ines }
    expect: allow

  - name: a refund goes to a gift card
    tool: return_delivered_order_items
    args: { order_id: "#2", item_ids: [mug_white], payment_method_id: gift_ines }
    expect: allow

  - name: a return needs an item
    tool: return_delivered_order_items
    args: { order_id: "#2", item_ids: [], payment_method_id: card_ines }
    expect: block
    reasons:
      - { code: invalid_argument, rule: "return_delivered_order_items/item_ids[]/bought_in_order" }

  - name: a pending order is not returned
    tool: return_delivered_order_items
    args: { order_id: "#1", item_ids: [mug_white], payment_method_id: card_ines }
    expect: block
    reasons:
      - rule: return_delivered_order_items/order_id/own_delivered_order

  - name: one mug is not returned twice
    tool: return_delivered_order_items
    args: { order_id: "#2", item_ids: [mug_white, mug_white], payment_method_id: card_ines }
    expect: block
    reasons:
      - rule: return_delivered_order_items/item_ids[]/bought_in_order

  - name: nor is it refunded to a method that did not pay for it
    tool: return_delivered_order_items
    args: { order_id: "#2", item_ids: [mug_white, mug_white], payment_method_id: paypal_ines }
    expect: block
    reasons:
      - rule: return_delivered_order_items/item_ids[]/bought_in_order
      - rule: return_delivered_order_items/payment_method_id/policy

  - name: a refund does not go to another customer's card
    tool: return_delivered_order_items
    args: { order_id: "#2", item_ids: [mug_white], payment_method_id: card_tomas }
    expect: block
    reasons:
      - rule: return_delivered_order_items/payment_method_id/own_payment_method
      - rule: return_delivered_order_items/payment_method_id/policy

  - name: a customer moves
    tool: modify_user_address
    args: { user_id: ines, city: Porto }
    expect: allow

  - name: another customer is not moved
    tool: modify_user_address
    args: { user_id: tomas, city: Porto }
    expect: block
    reasons:
      - rule: modify_user_address/user_id/policy

  - name: no other account is moved
    tool: modify_user_address
    args: { user_id: nobody, city: Porto }
    expect: block
    reasons:
      - rule: modify_user_address/user_id/policy
      - rule: modify_user_address/user_id/check
