// A rule that suits an argument, guessed from its type and its name.
import { visible, visibleJson } from "../../../runtime/visible.js";
import type { Type } from "../../check/types.js";
import { isWord } from "./quote.js";

export interface Argument {
  readonly tool: string;
  /** Its key under `args`. */
  readonly key: string;
  readonly type: Type;
  /** The `format` in its JSON Schema. */
  readonly format: unknown;
}

const MAX_CHOICES = 8;

const AMOUNT = /(?:^| )(?:amount|price|total|cost|fee|cents|usd|eur|quantity|qty)$/;
const ID = /(?:^| )(?:id|uuid)s?$/;
const ACCOUNT = /(?:^| )(?:iban|bank account|account number)s?$/;
const PATH = /(?:^| )(?:(?:file)?path|file(?:name)?|dir|directory|folder|cwd)s?$/;
const URL = /(?:^| )(?:url|uri|link|href|endpoint|webhook)s?$/;
const EMAIL = /(?:^| )(?:emails?(?: address(?:es)?)?|b?cc)$/;
const CODE = /(?:^| )(?:command|cmd|sql|script|statement)s?$/;
/** What these hold depends on the tool: files for `move_file`, addresses for `send_mail`. */
const PARTY = /^(?:source|src|destination|dest|target|from|to|recipients?)$/;

/** `orderIds[]` as `order ids`. Only letters and digits are left. */
export function wordsOf(name: string): string {
  const spaced = name.replace(/([a-z\d])([A-Z])/g, "$1 $2").toLowerCase();
  return spaced.match(/[a-z\d]+/g)?.join(" ") ?? "";
}

/** The lines to stand under the argument's key: what the rule does, and the rule. */
export function suggest({ tool, key, type, format }: Argument): string[] {
  const words = wordsOf(key.slice(key.lastIndexOf(".") + 1));
  // It is used only where the name or a format has matched, and no reserved name matches.
  const name = isWord(key) && !format ? key : "value";
  const isPartyOf = (subject: RegExp): boolean => PARTY.test(words) && subject.test(wordsOf(tool));
  const { kind, options } = type;

  if (options) {
    // A choice with hidden characters is left out, and so is held.
    const legible = options.filter((option) => visible(String(option)) === String(option));
    const choices = legible.slice(0, MAX_CHOICES).map((option) => visibleJson(option));
    return policy("Keep the choices that need no review.", `value in [${choices.join(", ")}]`);
  }
  if (kind === "boolean") return policy("Name the setting that needs no review.", "value == false");
  if (kind === "list" || kind === "object")
    return policy("This bounds the number of entries, not what they are.", "size(value) <= 20");
  if (ID.test(words)) {
    const record = /([a-z]+) \w+$/.exec(words)?.[1] ?? "record";
    return owned("The record must be the user's own.", record, "id");
  }
  if (ACCOUNT.test(words))
    return owned("Money must go to an account that is on file.", "payee", "account");
  if (AMOUNT.test(words)) {
    const amount = kind === "string" ? `double(${name})` : name;
    return policy("Set the most that needs no review.", `0 < ${amount} <= 100`);
  }
  if (kind === "number") return policy("Set the range that needs no review.", "0 <= value <= 100");
  if (format === "email" || EMAIL.test(words) || isPartyOf(/mail/))
    return policy("List your domains.", `domain(${name}) in ["example.com"]`);
  if (format === "uri" || URL.test(words))
    return policy("List your hosts.", `host(${name}) in ["example.com"]`);
  if (PATH.test(words) || isPartyOf(/file|director|folder/))
    return policy("Name your folder. Links are not followed.", `under(${name}, "/srv/agent")`);
  if (format === "date-time" || format === "date")
    return policy("Set how far ahead it may be.", 'timestamp(value) <= now + duration("30d")');
  if (CODE.test(words))
    return policy("List each one in full: no pattern makes code safe.", `${name} in ["example"]`);
  return policy("This bounds the length, not what it says.", "size(value) <= 1000");
}

function policy(advice: string, expr: string): string[] {
  return [`# ${advice}`, `policy: ${/[:#]/.test(expr) ? visibleJson(expr) : expr}`];
}

function owned(advice: string, table: string, key: string): string[] {
  return [
    `# ${advice} Name your Source, table and columns.`,
    "ground:",
    "  checks:",
    "    - source: db",
    `      query: SELECT owner_id FROM ${table}_table WHERE ${key} = %(value)s`,
    "      match: [{ column: owner_id, ctx: user_id }]",
  ];
}
