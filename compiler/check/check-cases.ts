// Checks the names in a case file against the rules. A misspelt one would test something else.
import type { Diagnostics } from "../diagnostics/diagnostics.js";
import { nearest } from "../diagnostics/entry.js";
import type { CaseSpec, CasesSpec } from "../read/read-cases.js";
import { pairsOf, valueAt, type Text, type Tree } from "../read/tree.js";
import { askersOf } from "./askers.js";
import type { RuleSetIr, ToolIr } from "./ir.js";

export function checkCases(spec: CasesSpec, ir: RuleSetIr, diagnostics: Diagnostics): void {
  const tools = new Map(ir.tools.map((tool) => [tool.name, tool]));
  const checks = checksBySource(ir);
  const names = new Set<string>();
  checkFixtures(spec.fixtures, checks, diagnostics);
  for (const one of spec.cases) {
    const tool = tools.get(one.tool.value);
    if (names.has(one.name.value)) diagnostics.report("duplicate_case", one.name, one.name.value);
    names.add(one.name.value);
    if (!tool) checkUnruledTool(one, ir, diagnostics);
    else checkCall(one, tool, diagnostics);
    checkFixtures(one.fixtures, checks, diagnostics);
  }
}

function checksBySource({ sources, tools }: RuleSetIr): Map<string, Set<string>> {
  const checks = new Map([...sources.keys()].map((source) => [source, new Set<string>()]));
  for (const { lookup, names } of tools.flatMap(askersOf)) {
    const known = checks.getOrInsert(lookup.source, new Set());
    for (const name of names) known.add(name);
  }
  return checks;
}

function checkUnruledTool(
  { tool, reasons }: CaseSpec,
  ir: RuleSetIr,
  diagnostics: Diagnostics,
): void {
  if (ir.unmentioned.includes(tool.value)) return;
  const known = [...ir.tools.map(({ name }) => name), ...ir.unmentioned];
  if (!ir.hasDefinitions) {
    // A case that says `reasons: []` means to try a tool without rules.
    if (reasons?.length !== 0) diagnostics.report("unruled_case", tool, tool.value, known);
  } else if (!reasons?.some(({ code }) => code === "unknown_tool")) {
    diagnostics.report("unknown_in_case", tool, "The definitions have no tool", tool.value, known);
  }
}

function checkCall(
  { args, context, reasons }: CaseSpec,
  tool: ToolIr,
  diagnostics: Diagnostics,
): void {
  const ids = tool.rules.map(({ id }) => id);
  for (const { rule } of reasons ?? [])
    if (rule) requireKnown(rule, ids, "The tool has no rule", diagnostics);
  warnOfNearMisses(args, [...(tool.args.fields?.keys() ?? [])], diagnostics);
  warnOfNearMisses(context, [...tool.context.keys()], diagnostics);
}

/** A call may carry any key. One that is nearly a key that it lacks is most likely a slip. */
function warnOfNearMisses(
  given: Tree | undefined,
  known: readonly string[],
  diagnostics: Diagnostics,
): void {
  const lacking = known.filter((name) => !valueAt(given, name));
  for (const { key } of pairsOf(given)) {
    const meant = known.includes(key.value) ? undefined : nearest(key.value, lacking);
    if (meant !== undefined) diagnostics.report("misspelt_input", key, key.value, meant);
  }
}

function checkFixtures(
  fixtures: Tree | undefined,
  checks: ReadonlyMap<string, ReadonlySet<string>>,
  diagnostics: Diagnostics,
): void {
  for (const { key: source, value } of pairsOf(fixtures)) {
    requireKnown(source, [...checks.keys()], "The rules have no Source", diagnostics);
    const known = checks.get(source.value);
    if (!known) continue;
    for (const { key } of pairsOf(valueAt(value, "by_check")))
      requireKnown(key, [...known], "This Source is asked by no check or `let` named", diagnostics);
  }
}

function requireKnown(name: Text, known: string[], lack: string, diagnostics: Diagnostics): void {
  if (!known.includes(name.value))
    diagnostics.report("unknown_in_case", name, lack, name.value, known);
}
