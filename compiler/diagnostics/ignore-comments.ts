// `# actionrail-ignore: code, code` silences those warnings on its line.
import type { Range } from "../../grammar/ast.js";
import { commentedLines, type Comment } from "../read/comments.js";
import type { SourceFile } from "../source-file.js";
import { catalogue, type DiagnosticCode } from "./catalogue.js";
import type { Diagnostic, Diagnostics } from "./diagnostics.js";

const MARK = "actionrail-ignore";
/** What follows the codes is the author's reason. */
const DIRECTIVE = new RegExp(String.raw`#[ \t]*${MARK}(?![\w-])(?::[ \t]*(\w[\w, \t-]*))?`, "d");
const LISTED_CODE = /(?:^|[ \t]*,[ \t]*)(\w[\w-]*)/gy;

/** A code as written. Empty where the comment names none. */
interface Mention extends Range {
  readonly code: string;
}

interface Ignores {
  readonly mentions: readonly Mention[];
  readonly codesByLine: ReadonlyMap<number, ReadonlySet<string>>;
}

/** Each pass over each tool has Diagnostics of its own, but the file is lexed once. */
const known = new WeakMap<SourceFile, Ignores>();

export function isSilenced({ severity, code, file, at }: Diagnostic): boolean {
  if (severity === "error" || at === null) return false;
  return ignoresOf(file).codesByLine.get(file.position(at.start).line)?.has(code) ?? false;
}

export function checkIgnoreComments(diagnostics: Diagnostics): void {
  const codes = Object.keys(catalogue) as DiagnosticCode[];
  const warnings: string[] = codes.filter((code) => catalogue[code].severity === "warning");
  for (const mention of ignoresOf(diagnostics.file).mentions) {
    const { code } = mention;
    if (!warnings.includes(code))
      diagnostics.report(
        "unknown_warning",
        mention,
        code,
        Object.hasOwn(catalogue, code),
        warnings,
      );
  }
}

function ignoresOf(file: SourceFile): Ignores {
  return known.getOrInsertComputed(file, readIgnores);
}

function readIgnores(file: SourceFile): Ignores {
  const codesByLine = new Map<number, ReadonlySet<string>>();
  const lines = file.text.includes(MARK) ? commentedLines(file.text) : [];
  const mentions = lines.flatMap(({ start, end, comments }) => {
    const found = comments.flatMap(mentionsIn);
    const codes = new Set(found.map(({ code }) => code));
    const last = file.position(end).line;
    for (let { line } = file.position(start); line <= last; line++) codesByLine.set(line, codes);
    return found;
  });
  return { mentions, codesByLine };
}

function mentionsIn({ text, start, end }: Comment): Mention[] {
  const directive = DIRECTIVE.exec(text);
  if (!directive) return [];
  const [list, offset] = [directive[1], directive.indices?.[1]?.[0] ?? 0];
  if (list === undefined) return [{ code: "", start: start + directive.index, end }];
  return Array.from(list.matchAll(LISTED_CODE), ({ 0: found, 1: code = "", index }) => {
    const after = start + offset + index + found.length;
    return { code, start: after - code.length, end: after };
  });
}
