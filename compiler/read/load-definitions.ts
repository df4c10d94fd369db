import { dirname, resolve } from "node:path";
import type { Diagnostics } from "../diagnostics/diagnostics.js";
import { readDefinitions, type Definitions } from "./definitions.js";
import type { Text } from "./tree.js";

/** Gives a file's text, or throws an error whose message says why not. */
export type ReadText = (path: string) => string;

export function loadDefinitions(
  path: Text,
  readText: ReadText,
  diagnostics: Diagnostics,
): Definitions | undefined {
  try {
    return readDefinitions(
      JSON.parse(readText(resolve(dirname(diagnostics.file.path), path.value))),
    );
  } catch (error) {
    const { message } = error as Error;
    diagnostics.report(
      "invalid_definitions",
      path,
      error instanceof SyntaxError ? `it is not JSON (${message})` : message,
    );
    return undefined;
  }
}
