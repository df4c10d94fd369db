import type { RuleSetIr } from "../compiler/check/ir.js";
import { checkFile } from "../compiler/index.js";
import type { RuleSet } from "../runtime/rule-set.js";
import type { RuntimeOptions } from "../runtime/runtime-types.js";
import type { SourceAdapter } from "../runtime/source.js";
import { openSources } from "./open-sources.js";
import { printDiagnostics } from "./print-diagnostics.js";
import { warnOnce } from "./process.js";
import { readText } from "./read-text.js";

export interface Loaded {
  readonly ir: RuleSetIr;
  readonly rules: RuleSet;
  readonly options: Pick<RuntimeOptions, "onSourceError"> & {
    readonly sources: Readonly<Record<string, SourceAdapter>>;
  };
}

/** Compiles a rule file in memory and opens its Sources. Undefined if it has errors, which are printed. */
export async function loadRules(
  file: string,
  sourceFlags: readonly string[] | undefined,
): Promise<Loaded | undefined> {
  const { ir, diagnostics } = await checkFile(file, readText);
  printDiagnostics(diagnostics, "text");
  return ir && loadChecked(ir, sourceFlags);
}

export async function loadChecked(
  ir: RuleSetIr,
  sourceFlags: readonly string[] | undefined,
): Promise<Loaded> {
  const opened = await openSources(ir, sourceFlags);
  const rules = await (await import("../compiler/load-module.js")).loadRuleSet(ir);
  const onSourceError: RuntimeOptions["onSourceError"] = ({ message }, { source }) =>
    warnOnce(`the Source \`${source}\` failed: ${message}`);
  return { ir, rules, options: { sources: Object.fromEntries(opened), onSourceError } };
}
