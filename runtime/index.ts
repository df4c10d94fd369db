export { ActionRuntime } from "./action-runtime.js";
export type { ActionDefinition } from "./definition.js";
export type { ExecuteOptions, Execution } from "./execute/executor.js";
export type { ApprovalStatus, Mode, Review, Store } from "./execute/ledger.js";
export { trustedContext } from "./execute/trusted-context.js";
export type { RuntimeOptions } from "./runtime-types.js";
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
