// Text in; a module and diagnostics out. The phases are read, check and emit.
import { basename } from "node:path";
import { checkRules } from "./check/check-rules.js";
import type { RuleSetIr } from "./check/ir.js";
import { aboutFile, Diagnostics, type Diagnostic } from "./diagnostics/diagnostics.js";
import { loadDefinitions, type ReadText } from "./read/load-definitions.js";
import { readRules } from "./read/read-rules.js";
import { SourceFile } from "./source-file.js";

export interface Checked {
  /** Undefined if there is an error. */
  readonly ir: RuleSetIr | undefined;
  readonly diagnostics: readonly Diagnostic[];
}

export function checkFile(path: string, readText: ReadText): Checked {
  let text;
  try {
    text = readText(path);
  } catch (error) {
    return {
      ir: undefined,
      diagnostics: [aboutFile(path, "file_unreadable", (error as Error).message)],
    };
  }
  const diagnostics = new Diagnostics(new SourceFile(path, text));
  const spec = readRules(diagnostics);
  const definitions = spec?.definitions && loadDefinitions(spec.definitions, readText, diagnostics);
  // Without its definitions, every argument of a file that has them would seem unknown.
  const checkable = spec && (definitions || !spec.definitions);
  const ir = checkable ? checkRules(spec, definitions, diagnostics) : undefined;
  return { ir: diagnostics.hasErrors ? undefined : ir, diagnostics: diagnostics.list() };
}

/** The module as people review it. ts-morph and Prettier load only once there is one to write. */
export async function generateModule(ir: RuleSetIr, path: string): Promise<string> {
  const [{ emitModule }, { formatModule }] = await Promise.all([
    import("./emit/emit-module.js"),
    import("./emit/format.js"),
  ]);
  return formatModule(emitModule(ir, basename(path)));
}
