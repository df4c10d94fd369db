// `actionrail/runtime`: what generated modules call. It is not for handwritten code, and a change
// that older modules would notice raises CONTRACT.
export type { Call } from "./call.js";
export type { Decision } from "./decision.js";
export { folded, type Claims } from "./execute/claims.js";
export type { GroundedCall } from "./grounded-call.js";
export type { DecideOptions } from "./options.js";
export { pick } from "./preview.js";
export { requireContract, ruleSet, type RuleSet } from "./rule-set.js";
export { check, limit, policy } from "./rule.js";
export type { Lookup, Sources } from "./source.js";
export { GroundedTool, Tool, type Open, type Unchecked } from "./tool.js";
export * from "./values/bind.js";
export * from "./values/collections.js";
export * from "./values/compare.js";
export * from "./values/fields.js";
export { lazy } from "./values/lazy.js";
export * from "./values/match.js";
export { exact, gt, gte, lt, lte } from "./values/number.js";
export * from "./values/read.js";
