import type { Diagnostics } from "../diagnostics/diagnostics.js";
import type { Definitions } from "../read/definitions.js";
import type { LookupSpec, RulesSpec } from "../read/spec.js";
import { checkTool } from "./check-tool.js";
import type { RuleSetIr } from "./ir.js";
import { declare, inferredType, type Type } from "./types.js";
import { checkUnusedChecks } from "./unused-checks.js";

export function checkRules(
  file: RulesSpec,
  definitions: Definitions | undefined,
  diagnostics: Diagnostics,
): RuleSetIr {
  const defined = [...(definitions?.keys() ?? [])];
  const checked = file.tools.map((spec) => {
    const name = spec.name.value;
    if (definitions && !definitions.has(name))
      diagnostics.report("unknown_tool", spec.name, name, defined);
    return checkTool(file, spec, definitions?.get(name), diagnostics);
  });
  const tools = checked.map(({ ir }) => ir);

  const context = new Map<string, Type>();
  for (const name of file.context?.keys() ??
    tools.flatMap((tool) => [...tool.context.keys()]).sort()) {
    const [type, declared] = [inferredType(), file.context?.get(name)];
    if (declared) declare(type, declared);
    context.set(name, type);
  }
  for (const { name, at } of checked.flatMap(({ bareArguments }) => bareArguments)) {
    if (context.has(name)) diagnostics.report("ambiguous_placeholder", at, name);
  }
  checkUnusedChecks(file, diagnostics);
  checkSourceKinds(file, diagnostics);

  const mentioned = new Set(tools.map(({ name }) => name));
  const unmentioned = defined.filter((name) => !mentioned.has(name));
  return {
    context,
    tools,
    unmentioned,
    hasDefinitions: definitions !== undefined,
    unruled: file.unruled,
  };
}

function lookupsOf(file: RulesSpec): LookupSpec[] {
  return file.tools.flatMap(({ lets, subjects }) => [
    ...lets.flatMap(({ value }) => (value?.kind === "lookup" ? [value] : [])),
    ...subjects.flatMap(({ rules }) =>
      rules.flatMap((rule) => (rule.kind === "check" ? [rule.lookup] : [])),
    ),
  ]);
}

/** A Source answers queries, or paths, or neither. One check that differs has lost a key. */
function checkSourceKinds(file: RulesSpec, diagnostics: Diagnostics): void {
  const lookups = lookupsOf(file);
  const keyOf = ({ query, path }: LookupSpec): string | undefined =>
    query ? "query" : path && "path";
  const kinds = new Map(
    lookups
      .filter(keyOf)
      .reverse()
      .map((lookup) => [lookup.source.value, keyOf(lookup)]),
  );
  for (const lookup of lookups) {
    const [kind, own] = [kinds.get(lookup.source.value), keyOf(lookup)];
    if (kind === undefined || own === kind) continue;
    if (own)
      diagnostics.report(
        "conflicting_keys",
        lookup.source,
        own,
        `a Source that other checks ask by \`${kind}\``,
      );
    else diagnostics.report("missing_key", lookup.source, kind);
  }
}
