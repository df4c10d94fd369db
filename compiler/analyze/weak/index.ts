// Warnings for rules that compile, but protect less than they seem to.
import type { RuleSetIr } from "../../check/ir.js";
import { unusedChecks } from "../../check/unused-checks.js";
import type { Diagnostics } from "../../diagnostics/diagnostics.js";
import type { RulesSpec } from "../../read/spec.js";
import { warnOfCountedAggregates } from "./aggregates.js";
import { warnOfUnruledPlaceholders } from "./bare-placeholders.js";
import { warnOfConstantConditions } from "./constant-conditions.js";
import { warnOfDomainSuffixes } from "./domain-suffixes.js";
import { warnOfEmptyLookups } from "./empty-lookups.js";
import { warnOfMissingLowerBounds } from "./lower-bounds.js";
import { warnOfPrefixes } from "./prefixes.js";
import { reviewOf } from "./review.js";

export function warnOfWeakRules(ir: RuleSetIr, file: RulesSpec, diagnostics: Diagnostics): void {
  for (const tool of ir.tools) {
    const review = reviewOf(tool, file, diagnostics);
    warnOfConstantConditions(review);
    warnOfMissingLowerBounds(review);
    warnOfPrefixes(review);
    warnOfDomainSuffixes(review);
    warnOfCountedAggregates(review);
    warnOfEmptyLookups(review);
    warnOfUnruledPlaceholders(review);
  }
  for (const { key } of unusedChecks(file)) diagnostics.report("unused_check", key, key.value);
}
