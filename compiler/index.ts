// Text in; a module and diagnostics out. The phases are read, check, analyze and emit.
import { basename } from "node:path";
import { warnOfWeakRules } from "./analyze/weak/index.js";
import { checkRules } from "./check/check-rules.js";
import type { RuleSetIr } from "./check/ir.js";
import { loadPostgresParser, type PostgresParser } from "./check/postgres.js";
import { Diagnostics, type Diagnostic } from "./diagnostics/diagnostics.js";
import { checkIgnoreComments } from "./diagnostics/ignore-comments.js";
import type { Definitions } from "./read/definitions.js";
import { loadDefinitions, withDefinedKinds, type ReadText } from "./read/load-definitions.js";
import { readRules } from "./read/read-rules.js";
import type { RulesSpec } from "./read/spec.js";
import { SourceFile } from "./source-file.js";

interface Read {
  readonly diagnostics: Diagnostics;
  /** Undefined where the file is too broken to check. */
  readonly spec?: RulesSpec | undefined;
  readonly definitions?: Definitions | undefined;
}

export interface Checked {
  readonly file: SourceFile;
  /** Undefined if there is an error. */
  readonly ir: RuleSetIr | undefined;
  /** The checked form has no schemas for the tools that the file leaves out. */
  readonly definitions: Definitions | undefined;
  readonly diagnostics: readonly Diagnostic[];
}

export async function checkFile(path: string, readText: ReadText): Promise<Checked> {
  const read = readPhase(path, readText);
  const hasPostgres = [...(read.spec?.sources.values() ?? [])].some(
    ({ settings }) => settings.adapter === "postgres",
  );
  return checkPhase(read, hasPostgres ? await loadPostgresParser() : undefined);
}

/** Holds the file's text, or else the error that says why it cannot be read. */
export function diagnosticsFor(path: string, readText: ReadText): Diagnostics {
  let text;
  try {
    text = readText(path);
  } catch (error) {
    const diagnostics = new Diagnostics(new SourceFile(path, ""));
    diagnostics.report("file_unreadable", null, (error as Error).message);
    return diagnostics;
  }
  return new Diagnostics(new SourceFile(path, text));
}

export function readPhase(path: string, readText: ReadText): Read {
  const diagnostics = diagnosticsFor(path, readText);
  if (diagnostics.hasErrors) return { diagnostics };
  const spec = readRules(diagnostics);
  if (!spec?.definitions) return { diagnostics, spec };
  const definitions = loadDefinitions(spec.definitions, readText, diagnostics);
  if (!definitions) return { diagnostics, spec };
  return { diagnostics, spec: withDefinedKinds(spec, spec.definitions, definitions), definitions };
}

export function checkPhase(
  { diagnostics, spec, definitions }: Read,
  postgres: PostgresParser | undefined,
): Checked {
  const lacksDefinitions = spec?.definitions !== undefined && !definitions;
  const found = lacksDefinitions ? new Diagnostics(diagnostics.file) : diagnostics;
  const ir = spec && checkRules(spec, definitions, postgres, found);
  // Without its definitions, names and types would seem wrong. Syntax does not depend on them.
  if (lacksDefinitions)
    for (const one of found.list()) if (one.code.endsWith("syntax")) diagnostics.add(one);
  // A rule in error has stand-ins, which would look weak.
  if (ir && !diagnostics.hasErrors) warnOfWeakRules(ir, spec, diagnostics);
  if (spec) checkIgnoreComments(diagnostics);
  return {
    file: diagnostics.file,
    ir: diagnostics.hasErrors ? undefined : ir,
    definitions,
    diagnostics: diagnostics.list(),
  };
}

/** The module as people review it. ts-morph and Prettier load only once there is one to write. */
export async function generateModule(ir: RuleSetIr, path: string): Promise<string> {
  const { emitModule } = await import("./emit/emit-module.js");
  return emitModule(ir, basename(path), "module");
}
