// Types do not tell an amount from a temperature, or a path from a branch. Names mostly do.
import type { Expr } from "../../check/ir.js";
import { unwrapped } from "../../check/nodes.js";
import { argumentsOf } from "./review.js";

const vocabulary = {
  amount:
    /^(?:amount|amt|total|subtotal|sum|price|cost|fee|tip|refund|payment|payout|charge|credit|debit|deposit|withdrawal|discount|budget|salary|bonus|quantity|quantitie|qty|cent|dollar|euro|usd|eur|gbp)s?$/,
  path: /^(?:\w*path|file|filename|dir|directory|directorie|folder|cwd|workdir)s?$/,
  url: /^(?:url|uri|link|href|endpoint|webhook|website)s?$/,
  email: /^(?:email|mail|to|from|cc|bcc|recipient|sender|attendee|invitee)s?$/,
  host: /^(?:host|hostname|domain|server)s?$/,
};

/** The text that a value is, apart from letter case and padding. */
export function untidied(expr: Expr): Expr {
  const value = unwrapped(expr);
  const [inner] = argumentsOf(value, "lowerAscii", "upperAscii", "trim");
  return inner ? untidied(inner) : value;
}

/** Goes by the last word of the last field: `refund_amount` is an amount, and `refund_age` is not. */
export function isNamedAs(kind: keyof typeof vocabulary, path: string): boolean {
  const words = path
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .match(/[a-z]+/g);
  const telling = words?.findLast((word) => !/^(?:value|address|addresses|name|list)$/.test(word));
  return vocabulary[kind].test(telling ?? "");
}
