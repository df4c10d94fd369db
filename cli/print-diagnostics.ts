import type { Diagnostic } from "../compiler/diagnostics/diagnostics.js";
import { renderGithub, renderText, toPlain } from "../compiler/diagnostics/render.js";
import { counted } from "./counted.js";

export const FORMATS = ["text", "json", "github"] as const;

export type Format = (typeof FORMATS)[number];

/** Text goes to standard error, and the formats for programs to standard output. */
export function printDiagnostics(diagnostics: readonly Diagnostic[], format: Format): void {
  if (format === "json") return console.log(JSON.stringify(diagnostics.map(toPlain)));
  if (diagnostics.length === 0) return;
  if (format === "github") return console.log(diagnostics.map(renderGithub).join("\n"));
  const color = process.stderr.isTTY && process.stderr.hasColors();
  const counts = (["error", "warning"] as const).flatMap((severity) => {
    const { length } = diagnostics.filter((diagnostic) => diagnostic.severity === severity);
    return length === 0 ? [] : counted(length, severity);
  });
  console.error(
    [...diagnostics.map((diagnostic) => renderText(diagnostic, color)), counts.join(", ")].join(
      "\n\n",
    ),
  );
}
