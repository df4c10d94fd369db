import { Diagnostics } from "../diagnostics/diagnostics.js";
import type { Definitions } from "../read/definitions.js";
import type { RulesSpec, ToolSpec } from "../read/spec.js";
import { checkTool } from "./check-tool.js";
import type { RuleSetIr, ToolIr } from "./ir.js";
import { lookupSites } from "./lookup-sites.js";
import { checkPostgresQuery, type PostgresParser } from "./postgres.js";
import { checkSources, dialectOf } from "./sources.js";
import { declare, inferredType, type Type } from "./types.js";
import { checkUnusedChecks } from "./unused-checks.js";

export function checkRules(
  file: RulesSpec,
  definitions: Definitions | undefined,
  postgres: PostgresParser | undefined,
  diagnostics: Diagnostics,
): RuleSetIr {
  const defined = [...(definitions?.keys() ?? [])];
  const checked = file.tools.map((spec) => {
    const name = spec.name.value;
    if (!definitions || definitions.has(name))
      return { spec, ir: checkTool(file, spec, definitions?.get(name), diagnostics) };
    diagnostics.report("unknown_tool", spec.name, name, defined);
    return { spec, ir: checkUnknownTool(file, spec, diagnostics) };
  });
  const tools = checked.map(({ ir }) => ir);

  const context = new Map<string, Type>();
  for (const name of file.context?.keys() ??
    tools.flatMap((tool) => [...tool.context.keys()]).sort()) {
    const [type, declared] = [inferredType(), file.context?.get(name)];
    if (declared) declare(type, declared);
    context.set(name, type);
  }
  for (const { name, span } of tools.flatMap(({ bareArguments }) => bareArguments ?? [])) {
    if (context.has(name))
      diagnostics.report("ambiguous_placeholder", span.text.locate(span), name);
  }
  checkUnusedChecks(file, diagnostics);
  checkSources(file, diagnostics);

  const sites = checked.flatMap(({ ir, spec }) =>
    ir.sources.length > 0 ? lookupSites(ir, spec) : [],
  );
  for (const site of sites) {
    if (postgres && dialectOf(file, site.request.spec) === "postgres")
      checkPostgresQuery(site, postgres, diagnostics);
  }
  const mentioned = new Set(tools.map(({ name }) => name));
  const unmentioned = defined.filter((name) => !mentioned.has(name));
  return {
    context,
    tools,
    unmentioned,
    declaresContext: file.context !== undefined,
    hasDefinitions: definitions !== undefined,
    unruled: file.unruled,
    sources: file.sources,
    sites,
  };
}

/** Without its schema, every argument would seem unknown too. */
function checkUnknownTool(file: RulesSpec, spec: ToolSpec, diagnostics: Diagnostics): ToolIr {
  const found = new Diagnostics(diagnostics.file);
  const tool = checkTool(file, spec, undefined, found);
  for (const one of found.list())
    if (one.code !== "unknown_name" && one.code !== "unknown_argument") diagnostics.add(one);
  return tool;
}
