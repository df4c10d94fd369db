import type { Reason } from "../../reason.js";
import type { ListedRule } from "../rule-lists.js";
import type { RuleResult } from "./types.js";

/** Every rule with its reasons, and then each reason that belongs to none of them. */
export function ruleResults(
  rules: readonly ListedRule[],
  reasons: readonly Reason[],
): RuleResult[] {
  const others = reasons.filter(({ rule }) => !rules.some(({ id }) => id === rule));
  return [
    ...rules.map((rule) => ({ ...rule, reasons: reasons.filter((one) => one.rule === rule.id) })),
    ...others.map((one) => ({
      id: one.rule,
      argument: one.argument,
      message: null,
      reasons: [one],
    })),
  ];
}
