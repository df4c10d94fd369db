import type { DiagnosticCode } from "../diagnostics/catalogue.js";
import { Diagnostics } from "../diagnostics/diagnostics.js";
import type { NamedCheckSpec, RulesSpec } from "../read/spec.js";
import { checkTool } from "./check-tool.js";

/** The problems that a check has whichever tool uses it. */
const STANDALONE: ReadonlySet<DiagnosticCode> = new Set([
  "syntax",
  "folded_comment",
  "invalid_literal",
  "invalid_match",
  "invalid_url_path",
  "dead_placeholder",
  "foreign_placeholder",
  "sql_not_reading",
  "sql_unclosed",
  "sql_double_pipe",
  "unknown_function",
] as const);

/** Told by the identity of their `source`, which both `use` and a YAML alias keep. */
export function unusedChecks(file: RulesSpec): NamedCheckSpec[] {
  const used = new Set(
    file.tools.flatMap(({ subjects }) =>
      subjects.flatMap(({ rules }) =>
        rules.map((rule) => rule.kind === "check" && rule.lookup.source),
      ),
    ),
  );
  return file.namedChecks.filter(({ lookup }) => !used.has(lookup.source));
}

/** A named check is checked where it is used. One that is not used yet still has to be sound. */
export function checkUnusedChecks(file: RulesSpec, diagnostics: Diagnostics): void {
  for (const check of unusedChecks(file)) {
    const subjects = [{ key: undefined, type: undefined, optional: false, rules: [check] }];
    const found = new Diagnostics(diagnostics.file);
    const tool = {
      name: check.lookup.source,
      lets: [],
      subjects,
      preview: undefined,
      reportArgs: [],
    };
    checkTool(file, { ...tool, kind: "read", limits: [], lock: [] }, undefined, found);
    for (const diagnostic of found.list())
      if (STANDALONE.has(diagnostic.code)) diagnostics.add(diagnostic);
  }
}
