import type { Outcome } from "../../../runtime/reason.js";
import type { RuleIr, RuleSetIr, ToolIr } from "../../check/ir.js";
import type { Fingerprints } from "./fingerprint.js";

/** One tool, as one version of the rule file treats it. */
export interface Version {
  readonly ir: RuleSetIr;
  readonly fingerprints: Fingerprints;
  readonly tool: ToolIr | undefined;
  readonly rules: readonly RuleIr[];
  /** The outcome when no rule fails. */
  readonly floor: Outcome;
}

/** Gives each tool's version. */
export function versionsIn(ir: RuleSetIr, fingerprints: Fingerprints): (name: string) => Version {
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
