import type { ReasonCode } from "../runtime/reason.js";

export const reasonWords: Record<ReasonCode, string> = {
  policy_failed: "Policy failed",
  grounding_failed: "Check failed",
  limit_exceeded: "Over a limit",
  rejected: "Rejected by a reviewer",
  invalid_argument: "Invalid argument",
  missing_context: "Missing context",
  evaluation_error: "Could not be evaluated",
  source_unavailable: "Source unavailable",
  unknown_tool: "Unknown tool",
  lock_timeout: "Record was locked",
  store_unavailable: "Store unavailable",
};

export const REASON_CODES = Object.keys(reasonWords) as ReasonCode[];
