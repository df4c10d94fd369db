import type { Outcome } from "../../../runtime/reason.js";
import type { RuleIr, RuleSetIr, ToolIr } from "../../check/ir.js";
import { Fingerprints } from "./fingerprint.js";

/** The higher, the worse for the call. */
export const RANKS: Record<Outcome, number> = { allow: 0, hold: 1, block: 2 };

/** One tool, as one version of the rule file treats it. */
export interface Version {
  readonly ir: RuleSetIr;
  readonly fingerprints: Fingerprints;
  readonly tool: ToolIr | undefined;
  readonly rules: readonly RuleIr[];
  /** The outcome when no rule fails. */
  readonly floor: Outcome;
}

export function versionsIn(ir: RuleSetIr): (tool: string) => Version {
  const fingerprints = new Fingerprints(ir);
  const tools = new Map(ir.tools.map((tool) => [tool.name, tool]));
  const unmentioned = new Set(ir.unmentioned);
  return (name) => {
    const tool = tools.get(name);
    const isUnknown = !tool && ir.hasDefinitions && !unmentioned.has(name);
    const isRuled = tool && (tool.kind === "read" || tool.rules.length + tool.limits.length > 0);
    const floor = isUnknown ? "block" : isRuled ? "allow" : ir.unruled;
    return { ir, fingerprints, tool, rules: tool?.rules ?? [], floor };
  };
}

/** The rules of `version` that `other` does not have just so. */
export function ownRules(version: Version, other: Version): RuleIr[] {
  const identity = ({ fingerprints }: Version, rule: RuleIr): string =>
    `${rule.onFail} ${fingerprints.ofRule(rule)}`;
  const shared = new Set(other.rules.map((rule) => identity(other, rule)));
  return version.rules.filter((rule) => !shared.has(identity(version, rule)));
}
