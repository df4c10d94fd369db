import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { ts } from "ts-morph";
import { isModule } from "../../compiler/read/module-definitions.js";
import { readText } from "../read-text.js";

/**
 * Tells `note` of each file outside node_modules that a module imports, however indirectly, and of
 * each place where a missing one may appear. It reads the text, so it serves a module that fails too.
 */
export function noteImports(module: string, note: (path: string) => void): void {
  const attempt = <T>(path: string, look: (path: string) => T): T | undefined => {
    if (!isInstalled(path)) note(path);
    try {
      return look(path);
    } catch {
      // The compile reports it, if it matters.
      return undefined;
    }
  };
  const host = {
    fileExists: (path: string) => attempt(path, isFile) ?? false,
    readFile: (path: string) => attempt(path, readText),
    realpath: (path: string) => (existsSync(path) ? realpathSync(path) : path),
    readDirectory: () => [],
    useCaseSensitiveFileNames: true,
  };
  const options = resolutionOptions(host);
  const files = new Set([host.realpath(module)]);
  for (const file of files) {
    const { importedFiles } = ts.preProcessFile(host.readFile(file) ?? "", true, true);
    for (const { fileName } of importedFiles) {
      const { resolvedModule } = ts.resolveModuleName(fileName, file, options, host);
      const found = resolvedModule?.resolvedFileName;
      if (found && isModule(found) && !isInstalled(found)) files.add(found);
    }
  }
}

/** As tsx resolves: like a bundler, with the `paths` of the working directory's tsconfig.json. */
function resolutionOptions(host: ts.ParseConfigHost): ts.CompilerOptions {
  const path = ts.findConfigFile(process.cwd(), (file) => host.fileExists(file));
  const config: unknown = path && ts.readConfigFile(path, (file) => host.readFile(file)).config;
  return {
    ...(path && ts.parseJsonConfigFileContent(config ?? {}, host, dirname(path)).options),
    module: ts.ModuleKind.Preserve,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    resolveJsonModule: true,
    noDtsResolution: true,
  };
}

function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}

function isInstalled(path: string): boolean {
  return /[\\/]node_modules[\\/]/.test(path);
}
