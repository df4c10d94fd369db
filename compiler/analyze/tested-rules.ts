// Which rules the cases make pass and fail.
import type { Range } from "../../grammar/ast.js";
import type { Reason } from "../../runtime/reason.js";
import type { RuleIr, RuleSetIr } from "../check/ir.js";
import { not } from "../check/nodes.js";
import { Diagnostics, type Diagnostic } from "../diagnostics/diagnostics.js";
import { readRules } from "../read/read-rules.js";
import type { SourceFile } from "../source-file.js";

/** The ids of the rules whose condition one call made true, and false. */
export type Exercised = Readonly<Record<"pass" | "fail", readonly string[]>>;

/**
 * The same rules with each condition negated. A decision is as silent about a skipped rule as about
 * one that passed, but only the one that passed fails here.
 */
export function negated(ir: RuleSetIr): RuleSetIr {
  const negate = ({ body, ...rule }: RuleIr): RuleIr => ({
    ...rule,
    body: { ...body, condition: { ...body.condition, expr: not(body.condition.expr) } },
  });
  return { ...ir, tools: ir.tools.map((tool) => ({ ...tool, rules: tool.rules.map(negate) })) };
}

/** Any other reason is a fault: the condition was neither true nor false. */
export function isFalseCondition({ code }: Reason): boolean {
  return code === "policy_failed" || code === "grounding_failed";
}

export function exercisedBy(reasons: readonly Reason[], whenNegated: readonly Reason[]): Exercised {
  const falseIn = (all: readonly Reason[]): string[] =>
    all.filter(isFalseCondition).flatMap(({ rule }) => rule ?? []);
  // A rule over a list has passed only if it did for every element.
  const pass = falseIn(whenNegated).filter((id) => !reasons.some(({ rule }) => rule === id));
  return { pass, fail: falseIn(reasons) };
}

/** A warning in the rule file for each rule that the calls do not make both pass and fail. */
export function untestedRules(
  ir: RuleSetIr,
  file: SourceFile,
  calls: readonly Exercised[],
): Diagnostic[] {
  const seen = {
    pass: new Set(calls.flatMap(({ pass }) => pass)),
    fail: new Set(calls.flatMap(({ fail }) => fail)),
  };
  const places = placesOfRules(file);
  const diagnostics = new Diagnostics(file);
  for (const [i, rule] of ir.tools.flatMap(({ rules }) => rules).entries()) {
    const lacking = possibleResults(rule).filter((result) => !seen[result].has(rule.id));
    if (lacking.length > 0)
      diagnostics.report("untested_rule", places[i] ?? null, rule.id, lacking.join(" or "));
  }
  return diagnostics.list();
}

/** No case can make `policy: false` pass. */
function possibleResults({ body }: RuleIr): (keyof Exercised)[] {
  const { expr } = body.condition;
  return expr.op === "literal" ? [expr.value ? "pass" : "fail"] : ["pass", "fail"];
}

/** The checked form does not say where a rule stands, but has the rules in the order of reading. */
function placesOfRules(file: SourceFile): Range[] {
  const subjects = readRules(new Diagnostics(file))?.tools.flatMap((tool) => tool.subjects) ?? [];
  return subjects.flatMap(({ key, rules }) =>
    rules.map((rule) => (rule.kind === "policy" ? rule.expr : (key ?? rule.lookup.source))),
  );
}
