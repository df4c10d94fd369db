// Whether each lookup suits the Source that it asks.
import { ARGUMENT_PLACEHOLDER } from "../../grammar/setting-text.js";
import type { Dialect } from "../../grammar/sql/tokens.js";
import type { Diagnostics } from "../diagnostics/diagnostics.js";
import { nearest } from "../diagnostics/entry.js";
import type { LookupSpec, RulesSpec } from "../read/spec.js";
import type { Slot } from "./lookup.js";
import type { Scope } from "./scope.js";

type Question = "query" | "path" | undefined;

const questions = {
  sqlite: "query",
  postgres: "query",
  mysql: "query",
  http: "path",
  mcp: undefined,
} as const;

export function dialectOf(file: RulesSpec, { source }: LookupSpec): Dialect {
  const adapter = file.sources.get(source.value)?.settings.adapter;
  return adapter === undefined || adapter === "http" || adapter === "mcp" ? "any" : adapter;
}

/** The placeholders in a text of an MCP Source's `arguments`. */
export function argumentSlots(scope: Scope): Slot[] {
  return [...scope.text.value.matchAll(ARGUMENT_PLACEHOLDER)].map(
    ({ 0: found, 1: name = "", index }) => ({
      name,
      reading: "scalar",
      scope,
      start: index,
      end: index + found.length,
    }),
  );
}

export function checkSources(file: RulesSpec, diagnostics: Diagnostics): void {
  const lookups = file.tools.flatMap(({ lets, subjects }) => [
    ...lets.flatMap(({ value }) => (value?.kind === "lookup" ? [value] : [])),
    ...subjects.flatMap(({ rules }) =>
      rules.flatMap((rule) => (rule.kind === "check" ? [rule.lookup] : [])),
    ),
  ]);
  const questionOf = ({ query, path }: LookupSpec): Question => (query ? "query" : path && "path");
  // Of a Source that is not declared, the first check that asks it tells the kind.
  const asked = new Map(
    lookups
      .filter(questionOf)
      .reverse()
      .map((lookup) => [lookup.source.value, questionOf(lookup)]),
  );
  for (const lookup of lookups) {
    const { source } = lookup;
    const adapter = file.sources.get(source.value)?.settings.adapter;
    const [wanted, own] = [
      adapter ? questions[adapter] : asked.get(source.value),
      questionOf(lookup),
    ];
    const near = adapter ? undefined : nearest(source.value, file.sources.keys());
    if (near) diagnostics.report("undeclared_source", source, source.value, near);
    if (own && own !== wanted) {
      const other = adapter
        ? `\`adapter: ${adapter}\``
        : `a Source that other checks ask by \`${wanted}\``;
      diagnostics.report("conflicting_keys", source, own, other);
    } else if (wanted && !own) {
      diagnostics.report("missing_key", source, wanted);
    }
  }
}
