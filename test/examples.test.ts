import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ActionRuntime } from "actionrail";
import { sqlite } from "actionrail/sqlite";
import { expect, test } from "vitest";
import retail from "../generated/retail.js";
import { root, sqliteFile } from "./support/scratch.js";

test("the refund demo shows an allowed, a held and a blocked call", () => {
  const output = execFileSync(process.execPath, ["--import", "tsx", "examples/refunds/demo.ts"], {
    cwd: root,
    encoding: "utf8",
  });
  expect(output.match(/^\w+/gm)).toEqual(["allow", "hold", "block"]);
});

const swap = (order_id, item_ids, new_item_ids, payment_method_id = "card_ines") => ({
  order_id,
  item_ids,
  new_item_ids,
  payment_method_id,
});
const mugs = ["mug_white", "mug_white"];

test.each([
  ["cancel_pending_order", { order_id: "#1", reason: "no longer needed" }, []],
  [
    "cancel_pending_order",
    { order_id: "#3", reason: "too dear" },
    ["order_id/own_pending_order", "reason/policy"],
  ],
  ["modify_pending_order_address", { order_id: "#2" }, ["order_id/own_pending_order"]],
  ["modify_pending_order_payment", { order_id: "#1", payment_method_id: "paypal_ines" }, []],
  [
    "modify_pending_order_payment",
    { order_id: "#1", payment_method_id: "card_ines" },
    ["payment_method_id/policy"],
  ],
  [
    "modify_pending_order_payment",
    { order_id: "#1", payment_method_id: "gift_ines" },
    ["payment_method_id/policy-2"],
  ],
  [
    "modify_pending_order_payment",
    { order_id: "#1", payment_method_id: "card_tomas" },
    ["payment_method_id/own_payment_method"],
  ],
  ["modify_pending_order_items", swap("#1", mugs, ["mug_blue", "mug_blue"], "gift_ines"), []],
  [
    "modify_pending_order_items",
    swap("#1", mugs, ["mug_blue", "mug_gold"], "gift_ines"),
    ["payment_method_id/policy"],
  ],
  ["modify_pending_order_items", swap("#1", ["lamp_small"], ["lamp_tall"], "gift_ines"), []],
  ["modify_pending_order_items", swap("#1", mugs, ["mug_blue"]), ["new_item_ids/policy"]],
  [
    "modify_pending_order_items",
    swap("#1", ["mug_white"], ["lamp_tall"]),
    ["new_item_ids[]/replacement_in_stock"],
  ],
  ["exchange_delivered_order_items", swap("#2", ["mug_white"], ["mug_blue"]), []],
  [
    "exchange_delivered_order_items",
    swap("#2", ["mug_white"], ["mug_red"]),
    ["new_item_ids[]/replacement_in_stock"],
  ],
  [
    "exchange_delivered_order_items",
    swap("#2", ["mug_white"], ["mug_white"]),
    ["new_item_ids[]/policy"],
  ],
  ["return_delivered_order_items", swap("#2", ["mug_white"], [], "gift_ines"), []],
  [
    "return_delivered_order_items",
    swap("#2", mugs, [], "paypal_ines"),
    ["item_ids[]/bought_in_order", "payment_method_id/policy"],
  ],
  ["return_delivered_order_items", swap("#2", []), ["item_ids[]/bought_in_order"]],
  ["modify_user_address", { user_id: "ines" }, []],
  ["modify_user_address", { user_id: "tomas" }, ["user_id/policy"]],
])("retail: %s %j breaks %j", async (tool, args, broken) => {
  const db = sqlite(sqliteFile(readFileSync(join(root, "examples/retail/shop.sql"), "utf8")));
  const rail = new ActionRuntime(retail, { sources: { db } });
  const { outcome, reasons } = await rail.decide(tool, args, { user_id: "ines" });
  await rail.close();
  expect(reasons.map(({ rule }) => rule.replace(`${tool}/`, ""))).toEqual(broken);
  expect(outcome).toBe(broken.length === 0 ? "allow" : "block");
});
