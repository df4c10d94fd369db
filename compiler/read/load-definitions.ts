import { dirname, resolve } from "node:path";
import type { Diagnostics } from "../diagnostics/diagnostics.js";
import { readDefinitions, type Definitions } from "./definitions.js";
import { isModule, loadModule } from "./module-definitions.js";
import type { RulesSpec, ToolSpec } from "./spec.js";
import type { Text } from "./tree.js";
import { parseWithUniqueKeys } from "./unique-keys.js";

/** Gives a file's text, or throws an error whose message says why not. */
export type ReadText = (path: string) => string;

export function loadDefinitions(
  path: Text,
  readText: ReadText,
  diagnostics: Diagnostics,
): Definitions | undefined {
  try {
    return definitionsIn(resolve(dirname(diagnostics.file.path), path.value), readText);
  } catch (error) {
    diagnostics.report("invalid_definitions", path, (error as Error).message);
    return undefined;
  }
}

/** The tools in a JSON file or a module, by its absolute path. Throws what is wrong. */
export function definitionsIn(file: string, readText: ReadText): Definitions {
  // Also for a module, so that a missing one is reported as any other file is.
  const text = readText(file);
  try {
    return isModule(file) ? loadModule(file) : readDefinitions(parseWithUniqueKeys(text));
  } catch (cause) {
    if (!(cause instanceof SyntaxError)) throw cause;
    // The parser quotes the file, which may be a wrong one that holds credentials.
    const problem = cause.message.replace(/, (?:\.{3})?".*/s, "");
    throw new Error(`it is not JSON (${problem})`, { cause });
  }
}

/** The rules as if each definition's `kind` were written wherever they give none. */
export function withDefinedKinds(spec: RulesSpec, at: Text, definitions: Definitions): RulesSpec {
  const written = spec.tools.map((tool) =>
    tool.declaresKind
      ? tool
      : { ...tool, kind: definitions.get(tool.name.value)?.kind ?? tool.kind },
  );
  const names = new Set(written.map(({ name }) => name.value));
  const unwritten = [...definitions.values()]
    .filter(({ name, kind }) => kind === "read" && !names.has(name))
    .map(({ name }): ToolSpec => ({
      name: { ...at, value: name },
      kind: "read",
      lets: [],
      subjects: [],
      limits: [],
      lock: undefined,
      preview: undefined,
      reportArgs: [],
    }));
  return { ...spec, tools: [...written, ...unwritten] };
}
