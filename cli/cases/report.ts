import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { RuleSetIr } from "../../compiler/check/ir.js";
import type { Diagnostic } from "../../compiler/diagnostics/diagnostics.js";
import { toPlain } from "../../compiler/diagnostics/render.js";
import type { SourceFile } from "../../compiler/source-file.js";
import { printDiagnostics, type Format } from "../print-diagnostics.js";
import { describeFileError } from "../read-text.js";
import { UsageError } from "../usage-error.js";
import { renderJunit, type JunitCase } from "./junit.js";
import type { CaseResult } from "./run-cases.js";

export interface TestRun {
  readonly file: SourceFile;
  /** About the two files, rather than one case. */
  readonly diagnostics: readonly Diagnostic[];
  /** Left out where an error in a file kept the cases from running. */
  readonly ran?: {
    readonly ir: RuleSetIr;
    readonly results: readonly CaseResult[];
    readonly untested: readonly Diagnostic[];
  };
}

export function errorsOf(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.filter(({ severity }) => severity === "error");
}

export function printRun({ diagnostics, ran }: TestRun, format: Format): void {
  if (!ran) return printDiagnostics(diagnostics, format);
  const { ir, results, untested } = ran;
  const found = [...diagnostics, ...results.flatMap((result) => result.diagnostics)];
  if (format !== "text") return printDiagnostics([...found, ...untested], format);

  for (const { spec, exercised } of results)
    print(`${exercised ? "PASS" : "FAIL"}  ${spec.name.value}`);
  if (results.length > 0) print("");
  printDiagnostics(found, format);
  if (found.length > 0) console.error();
  // A line each: a new file has one of these for every rule.
  for (const { file, line, message } of untested.map(toPlain)) print(`${file}:${line}  ${message}`);
  if (untested.length > 0) print("");

  const passed = results.filter(({ exercised }) => exercised).length;
  const rules = ir.tools.flatMap((tool) => tool.rules).length;
  print(
    `${passed} passed, ${results.length - passed} failed. Rules tested: ${rules - untested.length} of ${rules}.`,
  );
  if (ir.tools.some(({ limits }) => limits.length > 0))
    print("Limits are not tested: only `execute` applies them.");
}

/** A name must not steer the terminal. Joiners stay, as emoji and Persian need them. */
function print(line: string): void {
  console.log(line.replace(/[\p{Cc}\p{Bidi_Control}]/gu, "\ufffd"));
}

export function writeJunit(path: string, { file, diagnostics, ran }: TestRun): void {
  const cases = (ran?.results ?? []).map(({ spec, diagnostics, seconds }): JunitCase => ({
    name: spec.name.value,
    group: spec.tool.value,
    file: file.path,
    line: file.position(spec.name.start).line,
    seconds,
    errors: errorsOf(diagnostics),
  }));
  // Whatever fails the command is a failure here too, or a dashboard would show green.
  const others = errorsOf([...diagnostics, ...(ran?.untested ?? [])]).map((error): JunitCase => {
    const { file, line } = toPlain(error);
    return { name: error.message, group: error.code, file, line, seconds: 0, errors: [error] };
  });
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, renderJunit(file.path, [...cases, ...others]));
  } catch (cause) {
    throw new UsageError(`--junit cannot write ${path}: ${describeFileError(cause)}`, { cause });
  }
}
