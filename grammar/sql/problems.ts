import type { Range } from "../ast.js";
import { Code, type Dialect, type Token } from "./tokens.js";

export interface SqlProblem extends Range {
  readonly kind:
    | "unclosed"
    | "not_reading"
    | "several_statements"
    | "executed_comment"
    | "dead_placeholder"
    | "foreign_placeholder"
    | "double_pipe";
}

const READING = new Set(["SELECT", "WITH", "VALUES", "TABLE"]);
/** INTO stands for INSERT, REPLACE and MERGE, whose names are also functions. */
const WRITING = new Set(["INTO", "UPDATE", "DELETE", ":="]);
const BEFORE_SHARE = new Set(["FOR", "KEY", "IN"]);
/** After these a `?` can only be a parameter. Elsewhere it may be PostgreSQL's JSON operator. */
const BEFORE_OPERAND = new Set([
  "=",
  "<",
  ">",
  "<=",
  ">=",
  "<>",
  "!=",
  "(",
  ",",
  "IN",
  "LIKE",
  "AND",
  "BETWEEN",
  "LIMIT",
]);

/** Everything that keeps the text from being one reading statement with all its values bound. */
export function findProblems(tokens: readonly Token[], dialect: Dialect): SqlProblem[] {
  const code = new Code(tokens);
  const problems = tokens.flatMap(quotingProblems);
  let first = 0;
  while (code.at(first) === "(") first++;
  const opening = code.tokens[first] ?? { start: 0, end: tokens.at(-1)?.end ?? 0 };
  const reads = READING.has(code.at(first));
  if (!reads) problems.push({ kind: "not_reading", start: opening.start, end: opening.end });

  for (const [i, { start, end }] of code.tokens.entries()) {
    if (code.at(i) === ";" && i < code.tokens.length - 1) {
      return [...problems, { kind: "several_statements", start, end }];
    }
    if (reads && writesAt(code, i)) problems.push({ kind: "not_reading", start, end });
    if (dialect === "mysql" && code.at(i) === "||")
      problems.push({ kind: "double_pipe", start, end });
    const last = code.tokens[i + foreignPlaceholderLength(code, i, dialect) - 1];
    if (last && last.start >= start)
      problems.push({ kind: "foreign_placeholder", start, end: last.end });
  }
  return problems;
}

function quotingProblems({ kind, text, start, end }: Token): SqlProblem[] {
  if (kind === "unclosed") return [{ kind, start, end }];
  if (kind === "comment" && /^\/\*M?!/.test(text))
    return [{ kind: "executed_comment", start, end }];
  if (kind !== "comment" && kind !== "string" && kind !== "identifier") return [];
  return [...text.matchAll(/%%|%\([^()]*\)s/g)]
    .filter(([found]) => found !== "%%")
    .map(({ 0: found, index }) => ({
      kind: "dead_placeholder",
      start: start + index,
      end: start + index + found.length,
    }));
}

function writesAt(code: Code, i: number): boolean {
  if (code.at(i - 1) === "." || code.at(i - 1) === "AS") return false;
  if (code.at(i) !== "SHARE") return WRITING.has(code.at(i));
  return BEFORE_SHARE.has(code.at(i - 1));
}

/** How many tokens from `i` spell another library's placeholder, which nothing would bind. */
function foreignPlaceholderLength(code: Code, i: number, dialect: Dialect): number {
  const joined = code.tokens[i]?.end === code.tokens[i + 1]?.start;
  // SQLite takes each of these for a parameter, wherever it stands, and reads an unbound one as NULL.
  if (dialect === "sqlite" && /^(?:<?@|[?:$#])$/.test(code.at(i)))
    return joined && code.is(i + 1, "number", "word") ? 2 : 1;
  switch (code.at(i)) {
    case "?":
      return dialect === "mysql" || BEFORE_OPERAND.has(code.at(i - 1)) ? 1 : 0;
    case "$":
      return joined && code.is(i + 1, "number", "word") ? 2 : 0;
    case "@":
      return joined && code.is(i + 1, "word") && BEFORE_OPERAND.has(code.at(i - 1)) ? 2 : 0;
    case "{":
      return code.is(i + 1, "word") ? 2 : 0;
    case "%":
      if (joined && code.at(i + 1) === "S") return 2;
      return joined && code.at(i + 1) === "(" && code.is(i + 2, "word") && code.at(i + 3) === ")"
        ? 4
        : 0;
    default:
      return 0;
  }
}
