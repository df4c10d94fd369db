import { format as formatPath, parse as parsePath } from "node:path";
import { untestedRules } from "../compiler/analyze/tested-rules.js";
import { checkCases } from "../compiler/check/check-cases.js";
import { checkFile, diagnosticsFor } from "../compiler/index.js";
import { readCases } from "../compiler/read/read-cases.js";
import { FixtureFile } from "./cases/fixture-file.js";
import { errorsOf, printRun, writeJunit, type TestRun } from "./cases/report.js";
import { openSources } from "./open-sources.js";
import type { Format } from "./print-diagnostics.js";
import { readText } from "./read-text.js";
import { UsageError } from "./usage-error.js";

export interface TestOptions {
  readonly cases?: string;
  readonly liveSources?: boolean;
  readonly source?: readonly string[];
  readonly strict?: boolean;
  readonly junit?: string;
  readonly format: Format;
}

export async function test(rulesPath: string, options: TestOptions): Promise<number> {
  if (options.source && !options.liveSources)
    throw new UsageError("--source needs --live-sources: without it, only fixtures are asked");
  const run = await runFiles(rulesPath, options.cases ?? casesBeside(rulesPath), options);
  printRun(run, options.format);
  if (options.junit !== undefined) writeJunit(options.junit, run);
  const { ran } = run;
  return ran?.results.every(({ exercised }) => exercised) && errorsOf(ran.untested).length === 0
    ? 0
    : 1;
}

function casesBeside(rulesPath: string): string {
  const { dir, name, ext } = parsePath(rulesPath);
  if (name.endsWith(".cases"))
    throw new UsageError(
      `${rulesPath} is a case file. Name the rule file: actionrail test RULES --cases FILE`,
    );
  return formatPath({ dir, name: `${name}.cases`, ext: ext === ".yml" ? ext : ".yaml" });
}

async function runFiles(
  rulesPath: string,
  casesPath: string,
  options: TestOptions,
): Promise<TestRun> {
  const { ir, ...rules } = await checkFile(rulesPath, readText);
  const found = diagnosticsFor(casesPath, readText);
  const spec = found.hasErrors ? undefined : readCases(found);
  const { file } = found;
  if (ir && spec) checkCases(spec, ir, found);
  if (!ir || !spec || found.hasErrors)
    return { file, diagnostics: [...rules.diagnostics, ...found.list()] };

  const { runCases } = await import("./cases/run-cases.js");
  const fixtures = new FixtureFile(spec);
  const live = options.liveSources ? await openSources(ir, options.source) : undefined;
  const results = await runCases(ir, file, spec.cases, { fixtures, live }).finally(() =>
    Promise.all([...(live?.values() ?? [])].map((source) => source.close())),
  );
  if (!live) fixtures.reportUnused(found);
  const calls = results.flatMap(({ exercised }) => exercised ?? []);
  const untested = untestedRules(ir, rules.file, calls).map((one) =>
    options.strict ? { ...one, severity: "error" as const } : one,
  );
  return {
    file,
    diagnostics: [...rules.diagnostics, ...found.list()],
    ran: { ir, results, untested },
  };
}
