import { exercisedBy, negated, type Exercised } from "../../compiler/analyze/tested-rules.js";
import { askersOf } from "../../compiler/check/askers.js";
import type { RuleSetIr } from "../../compiler/check/ir.js";
import { Diagnostics, type Diagnostic } from "../../compiler/diagnostics/diagnostics.js";
import { loadRuleSet } from "../../compiler/load-module.js";
import { exactData, type CaseSpec } from "../../compiler/read/read-cases.js";
import type { SourceFile } from "../../compiler/source-file.js";
import { ActionRuntime } from "../../runtime/action-runtime.js";
import type { Decision } from "../../runtime/decision.js";
import { inProcess } from "../../runtime/execute/in-process.js";
import { sourceNames, type RuleSet } from "../../runtime/rule-set.js";
import { CaseSource, type Answering } from "./case-source.js";
import { compareWithExpected } from "./expectation.js";

export interface CaseResult {
  readonly spec: CaseSpec;
  readonly diagnostics: readonly Diagnostic[];
  /** Undefined if the case failed: it then vouches for no rule. */
  readonly exercised: Exercised | undefined;
  readonly seconds: number;
}

/** Decides each case with the code that `compile` would write. */
export async function runCases(
  ir: RuleSetIr,
  file: SourceFile,
  cases: readonly CaseSpec[],
  answering: Answering,
): Promise<CaseResult[]> {
  const [rules, negatedRules] = [await loadRuleSet(ir), await loadRuleSet(negated(ir))];
  const askers = new Map(ir.tools.map((tool) => [tool.name, askersOf(tool)]));
  const results: CaseResult[] = [];
  for (const spec of cases) {
    const started = performance.now();
    const diagnostics = new Diagnostics(file);
    const source = new CaseSource(spec, askers.get(spec.tool.value) ?? [], answering);
    const time = spec.now ?? new Date();
    const now = (): Date => {
      if (!spec.now && !answering.live)
        diagnostics.report("unfixed_clock", spec.name, spec.name.value);
      return time;
    };
    const decision = await decide(rules, spec, source, now);
    source.reportTroubles(diagnostics);
    // The outcome says nothing about the rules once a lookup went unanswered.
    if (!diagnostics.hasErrors) compareWithExpected(spec, decision, diagnostics);
    const exercised = diagnostics.hasErrors
      ? undefined
      : exercisedBy(decision.reasons, (await decide(negatedRules, spec, source, now)).reasons);
    const seconds = (performance.now() - started) / 1000;
    results.push({ spec, diagnostics: diagnostics.list(), exercised, seconds });
  }
  return results;
}

function decide(
  rules: RuleSet,
  { tool, args, context }: CaseSpec,
  source: CaseSource,
  now: () => Date,
): Decision | Promise<Decision> {
  const sources = Object.fromEntries(sourceNames(rules).map((name) => [name, source]));
  // Deciding applies no limit, so none needs a store.
  const rail = new ActionRuntime(rules, { sources, now, store: inProcess });
  return rail.decide(tool.value, exactData(args), exactData(context) as object | undefined);
}
