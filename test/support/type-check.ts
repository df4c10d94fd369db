import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";

const root = fileURLToPath(new URL("../..", import.meta.url));
const { config } = ts.readConfigFile(join(root, "tsconfig.json"), ts.sys.readFile);
const { options } = ts.convertCompilerOptionsFromJson(
  { ...config.compilerOptions, allowImportingTsExtensions: true },
  root,
);
const parsed = new Map();

/** What strict `tsc` says of these files, by name, when they import the built package. */
export function typeErrors(files) {
  const sources = new Map(
    Object.entries(files).map(([name, text]) => [join(root, "test", "virtual", name), text]),
  );
  const disk = ts.createCompilerHost(options);
  const host = {
    ...disk,
    directoryExists: () => true,
    fileExists: (path) => sources.has(path) || disk.fileExists(path),
    getSourceFile(path, version) {
      if (sources.has(path)) return ts.createSourceFile(path, sources.get(path), version);
      if (!parsed.has(path)) parsed.set(path, disk.getSourceFile(path, version));
      return parsed.get(path);
    },
  };
  const program = ts.createProgram([...sources.keys()], options, host);
  return [...sources.keys()]
    .map((path) => program.getSourceFile(path))
    .flatMap((file) => [
      ...program.getSyntacticDiagnostics(file),
      ...program.getSemanticDiagnostics(file),
    ])
    .map(({ file, start, messageText }) => {
      const { line } = file.getLineAndCharacterOfPosition(start);
      return `${basename(file.fileName)}:${line + 1}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`;
    });
}
