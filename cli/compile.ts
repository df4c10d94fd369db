import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, parse, resolve } from "node:path";
import { aboutFile, type Diagnostic } from "../compiler/diagnostics/diagnostics.js";
import { isGenerated } from "../compiler/generated-mark.js";
import { checkFile, generateModule } from "../compiler/index.js";
import type { ReadText } from "../compiler/read/load-definitions.js";
import { printDiagnostics, type Format } from "./print-diagnostics.js";
import { describeFileError, readText } from "./read-text.js";
import { UsageError } from "./usage-error.js";

export interface CompileOptions {
  readonly out: string;
  readonly check?: boolean;
  readonly format: Format;
}

interface Output {
  readonly path: string;
  readonly source: string;
}

export async function compile(
  files: readonly string[],
  { out, check, format }: CompileOptions,
  read: ReadText = readText,
): Promise<number> {
  const inputs = await Promise.all(
    [...new Map(files.map((file) => [resolve(file), file])).values()].map(async (file) => ({
      ...(await checkFile(file, read)),
      file,
      path: join(out, `${parse(file).name}.ts`),
    })),
  );
  const diagnostics = [
    ...inputs.flatMap((input) => input.diagnostics),
    ...inOutFolder(out, () => findClashes(inputs)),
  ];
  const failed = (): boolean => diagnostics.some(({ severity }) => severity === "error");

  // Nothing is written unless every file compiles.
  const outputs: Output[] = [];
  for (const { ir, file, path } of failed() ? [] : inputs) {
    if (ir) outputs.push({ path, source: await generateModule(ir, file) });
  }
  if (!failed()) {
    if (check) diagnostics.push(...inOutFolder(out, () => findStale(outputs, out)));
    else inOutFolder(out, () => outputs.forEach(write));
  }
  printDiagnostics(diagnostics, format);
  if (!failed() && format === "text") {
    for (const { path } of outputs)
      console.log(check ? `${path} is up to date` : `Compiled ${path}`);
  }
  return failed() ? 1 : 0;
}

function inOutFolder<T>(out: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new UsageError(`cannot use the output folder ${out}: ${describeFileError(cause)}`, {
      cause,
    });
  }
}

/** Git on Windows may have checked a module out with CRLF. */
function existing(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, "utf8").replaceAll("\r\n", "\n") : undefined;
}

function findClashes(inputs: readonly { file: string; path: string }[]): Diagnostic[] {
  // In lower case, as file systems on Windows and macOS compare names.
  const owners = new Map<string, string>();
  return inputs.flatMap(({ file, path }) => {
    const owner = owners.get(path.toLowerCase());
    owners.set(path.toLowerCase(), file);
    if (owner !== undefined)
      return aboutFile(file, "module_clash", path, `already the module of ${owner}`);
    const source = existing(path);
    return source && !isGenerated(source)
      ? aboutFile(file, "module_clash", path, "a file that actionrail did not write")
      : [];
  });
}

function findStale(outputs: readonly Output[], out: string): Diagnostic[] {
  const stale = outputs.flatMap(({ path, source }) => {
    const found = existing(path);
    if (found === source) return [];
    return aboutFile(path, "module_stale", found === undefined ? "missing" : "stale or edited");
  });
  const wanted = new Set(outputs.map(({ path }) => path));
  const orphans = (existsSync(out) ? readdirSync(out, { withFileTypes: true }) : [])
    .filter(
      (entry) => entry.isFile() && entry.name.endsWith(".ts") && !entry.name.endsWith(".d.ts"),
    )
    .map(({ name }) => join(out, name))
    .filter((path) => !wanted.has(path) && isGenerated(existing(path) ?? ""));
  return [...stale, ...orphans.map((path) => aboutFile(path, "module_orphaned"))];
}

/** By rename, so that a watcher or a crash never meets half a module. */
function write({ path, source }: Output): void {
  if (existing(path) === source) return;
  mkdirSync(dirname(path), { recursive: true });
  const temporary = `${path}.${process.pid}.tmp`;
  writeFileSync(temporary, source);
  renameSync(temporary, path);
}
