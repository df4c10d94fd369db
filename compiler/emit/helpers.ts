import type { Operation } from "../check/operations.js";

/** What generated modules may import, by the name they give it. Each imports only what it uses. */
export const helperModules = {
  rt: "actionrail/runtime",
  addresses: "actionrail/runtime/address",
  calendar: "actionrail/runtime/calendar",
  convert: "actionrail/runtime/convert",
  decimal: "actionrail/runtime/decimal",
  distinct: "actionrail/runtime/distinct",
  formatting: "actionrail/runtime/format",
  json: "actionrail/runtime/json",
  re2: "actionrail/runtime/pattern",
  strings: "actionrail/runtime/text",
  times: "actionrail/runtime/time",
} as const;

export type HelperModule = keyof typeof helperModules;

export type Helper = `${HelperModule}.${string}`;

/** Operations that JavaScript does right by itself, or that need a constant. */
export type InlineOperation =
  "concatText" | "concatLists" | "startsWith" | "endsWith" | "contains" | "matches" | "dyn";

export const helpers: Record<Exclude<Operation, InlineOperation>, Helper> = {
  add: "decimal.add",
  subtract: "decimal.subtract",
  multiply: "decimal.multiply",
  divide: "decimal.divide",
  remainder: "decimal.remainder",
  negate: "decimal.negate",
  abs: "decimal.abs",
  round: "decimal.round",
  sum: "decimal.sum",
  min: "decimal.min",
  max: "decimal.max",
  size: "rt.size",
  unique: "distinct.unique",
  isUnique: "distinct.isUnique",
  charAt: "strings.charAt",
  indexOf: "strings.indexOf",
  lastIndexOf: "strings.lastIndexOf",
  substring: "strings.substring",
  lowerAscii: "strings.lowerAscii",
  upperAscii: "strings.upperAscii",
  trim: "strings.trim",
  split: "strings.split",
  replace: "strings.replace",
  join: "strings.join",
  reverse: "strings.reverse",
  quote: "strings.quote",
  format: "formatting.format",
  toInt: "convert.toInt",
  toDouble: "convert.toDouble",
  toText: "convert.toText",
  toBool: "convert.toBool",
  timestamp: "times.timestamp",
  duration: "times.duration",
  after: "times.after",
  before: "times.before",
  since: "times.since",
  addDurations: "times.plus",
  subtractDurations: "times.minus",
  negateDuration: "times.negate",
  lengthIn: "times.lengthIn",
  timePart: "calendar.part",
  host: "addresses.host",
  domain: "addresses.domain",
  under: "addresses.under",
  isNull: "rt.isNull",
  isGiven: "rt.isGiven",
  hasKey: "rt.hasKey",
  at: "rt.at",
  members: "rt.members",
  pairs: "rt.pairs",
  satisfies: "rt.satisfies",
  isEmpty: "rt.isEmpty",
  folded: "rt.folded",
  decodeJson: "json.decode",
  jsonIfAny: "json.containerIn",
  jsonColumn: "json.column",
  columnContains: "json.contains",
};
