import { styleText } from "node:util";
import { visible } from "../../runtime/visible.js";
import { catalogue } from "./catalogue.js";
import type { Diagnostic } from "./diagnostics.js";
import { isOnSecretLine } from "./secret-lines.js";

const MAX_EXCERPT = 120;
const LEAD = 40;

/** The shape that `--format json` prints. */
export interface PlainDiagnostic {
  readonly severity: string;
  readonly code: string;
  readonly message: string;
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export function toPlain({ severity, code, message, help, file, at }: Diagnostic): PlainDiagnostic {
  const whole = help === undefined ? message : `${message} ${help}`;
  return { severity, code, message: whole, file: file.path, ...file.position(at?.start ?? 0) };
}

/** A workflow command that annotates a pull request. */
export function renderGithub(diagnostic: Diagnostic): string {
  const { severity, code, message, file, line, column } = toPlain(diagnostic);
  const path = file.replace(/[%\r\n:,]/g, encodeURIComponent);
  const text = message.replace(/[%\r\n]/g, encodeURIComponent);
  return `::${severity} file=${path},line=${line},col=${column},title=${code}::${text}`;
}

export function renderText(diagnostic: Diagnostic, color = false): string {
  const { severity, code, message, help, file, at } = diagnostic;
  const paint = (style: "red" | "yellow" | "blue" | "cyan", text: string): string =>
    color ? styleText(["bold", style], text, { validateStream: false }) : text;
  const tone = severity === "error" ? "red" : "yellow";
  const { line, column } = file.position(at?.start ?? 0);
  const margin = " ".repeat(String(line).length);
  const lines = [
    `${paint(tone, `${severity}[${code}]`)}: ${printable(message)}`,
    `${margin}${paint("blue", "-->")} ${printable(file.path)}${at ? `:${line}:${column}` : ""}`,
  ];
  if (at && !catalogue[code].concealsLine && !isOnSecretLine(file, at.start)) {
    const [before, marked, after] = excerpt(diagnostic, at.start, at.end);
    const underline = paint(tone, "^".repeat(Math.max(1, width(marked))));
    lines.push(
      paint("blue", `${margin} |`),
      `${paint("blue", `${line} |`)} ${before}${marked}${after}`.trimEnd(),
      `${paint("blue", `${margin} |`)} ${" ".repeat(width(before))}${underline}`,
    );
  }
  if (help !== undefined) lines.push(`${margin} ${paint("cyan", "= help:")} ${printable(help)}`);
  return lines.join("\n");
}

/** The first line of a range, in three parts, shortened around the range if it is long. */
function excerpt({ file }: Diagnostic, start: number, end: number): [string, string, string] {
  const line = file.lineAt(start);
  const from =
    line.end - line.start > MAX_EXCERPT ? Math.max(line.start, start - LEAD) : line.start;
  const to = Math.min(line.end, from + MAX_EXCERPT);
  const part = (a: number, b: number): string => printable(file.text.slice(a, Math.min(b, to)));
  return [
    (from > line.start ? "…" : "") + part(from, start),
    part(start, end),
    part(end, to) + (to < line.end ? "…" : ""),
  ];
}

function printable(text: string): string {
  return visible(text.replaceAll("\t", "  "));
}

function width(text: string): number {
  const wide = /[\p{sc=Han}\p{sc=Hangul}\p{sc=Hiragana}\p{sc=Katakana}\p{Emoji_Presentation}]/gu;
  return Array.from(text.replace(/\p{M}/gu, "").replace(wide, "  ")).length;
}
