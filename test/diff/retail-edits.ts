const order = [
  "cancel_pending_order",
  "modify_pending_order_address",
  "modify_pending_order_payment",
  "modify_pending_order_items",
];
const replacing = ["modify_pending_order_items", "exchange_delivered_order_items"];
const each = (tools, verdict) => Object.fromEntries(tools.map((tool) => [tool, verdict]));

/** What was done, the text before and after, and the verdict of each tool that is not `same`. */
export const edits = [
  [
    "a third reason",
    '"ordered by mistake"]',
    '"ordered by mistake", "too late"]',
    { cancel_pending_order: "looser" },
  ],
  [
    "one reason only",
    '["no longer needed", "ordered by mistake"]',
    '["no longer needed"]',
    { cancel_pending_order: "stricter" },
  ],
  [
    "another reason in place of one",
    '"ordered by mistake"]',
    '"too late"]',
    { cancel_pending_order: "mixed" },
  ],
  [
    "the reasons spelled with `or`",
    'reason in ["no longer needed", "ordered by mistake"]',
    'reason == "ordered by mistake" or reason == "no longer needed"',
    {},
  ],
  [
    "processed orders count as pending",
    "status, value: pending }",
    "status, op: in, value: [pending, processed] }",
    each(order, "looser"),
  ],
  [
    "anyone's delivered order",
    "      - { column: user_id, ctx: user_id }\n      - { column: status, value: delivered }",
    "      - { column: status, value: delivered }",
    each(["return_delivered_order_items", "exchange_delivered_order_items"], "looser"),
  ],
  [
    "a gift card may be 5 short",
    ">= new_total - old_total",
    ">= new_total - old_total - 5",
    each(replacing, "looser"),
  ],
  [
    "the price gap rearranged",
    "balance >= new_total - old_total",
    "balance + old_total >= new_total",
    {},
  ],
  [
    "a gift card must have some left",
    ">= charge.amount",
    "> charge.amount",
    { modify_pending_order_payment: "stricter" },
  ],
  [
    "refunds to gift cards end",
    "charge.payment_method_id or gift_card",
    "charge.payment_method_id",
    { return_delivered_order_items: "stricter" },
  ],
  [
    "another's address is held, not blocked",
    "on_fail: block\n          message: Customers",
    "on_fail: hold\n          message: Customers",
    { modify_user_address: "looser" },
  ],
  [
    "at most 20 items",
    "size(new_item_ids) == size(item_ids)",
    "size(new_item_ids) == size(item_ids) and size(item_ids) <= 20",
    each(replacing, "stricter"),
  ],
  [
    "one more of an item than was bought",
    "id == value) <= size(rows)",
    "id == value) <= size(rows) + 1",
    each([...replacing, "return_delivered_order_items"], "looser"),
  ],
  [
    "an item may replace itself",
    "expr: value != item_ids[index]",
    "expr: size(value) > 0",
    each(replacing, "mixed"),
  ],
  [
    "another query",
    "FROM users WHERE",
    "FROM active_users WHERE",
    { modify_user_address: "unknown" },
  ],
  [
    "a query laid out anew",
    "SELECT user_id FROM users WHERE",
    "SELECT user_id  FROM users   WHERE",
    {},
  ],
];
