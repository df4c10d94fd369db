export { ActionRuntime, type RuntimeOptions } from "./action-runtime.js";
export { Decision, type Report } from "./decision.js";
export { functionSource } from "./function-source.js";
export type { DecideOptions } from "./options.js";
export type { Outcome, Reason, ReasonCode } from "./reason.js";
export type { RuleSet } from "./rule-set.js";
export {
  SourceError,
  type Source,
  type SourceFunction,
  type SourceRequest,
  type Sources,
} from "./source.js";
export { Decimal } from "./values/number.js";
