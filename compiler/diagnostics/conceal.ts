import type { Range } from "../../grammar/ast.js";
import type { SourceFile } from "../source-file.js";
import type { DiagnosticCode } from "./catalogue.js";
import { holdsSecretUrl, isOnSecretLine } from "./secret-lines.js";

/** Their first detail is whatever YAML found: in `{ password: a,b }`, the key `b`. */
const QUOTE_THE_FILE: readonly DiagnosticCode[] = [
  "yaml_retyped",
  "duplicate_key",
  "unknown_key",
  "empty_value",
  "invalid_value",
];

/** The details of a message, without those that may be part of a credential. */
export function withoutSecrets(
  file: SourceFile,
  code: DiagnosticCode,
  at: Range,
  details: unknown[],
): unknown[] {
  if (!isOnSecretLine(file, at.start)) return details;
  return details.map((detail, i) => {
    if (typeof detail !== "string") return detail;
    const isFound = i === 0 && QUOTE_THE_FILE.includes(code);
    return (isFound ? !isName(detail, file, at) : holdsSecretUrl(detail)) ? "***" : detail;
  });
}

/** A word that the file has as a key, or that is not taken from this place. */
function isName(word: string, { text }: SourceFile, { start, end }: Range): boolean {
  if (!/^[\w<.[\]-]+$/.test(word)) return false;
  const asKey = new RegExp(`(?:^|[\\s{,])["']?${RegExp.escape(word)}["']?:\\s*$`);
  const before = text.slice(Math.max(0, start - 200), start);
  return text[end] === ":" || !text.slice(start, end).includes(word) || asKey.test(before);
}
