// The YAML comments of a file, each with the part of the file that it speaks of.
import { CST, Lexer } from "yaml";
import type { Range } from "../../grammar/ast.js";

export interface Comment extends Range {
  readonly text: string;
}

/** A line with the comments on it and above it. A value that runs over several lines is one line. */
export interface CommentedLine extends Range {
  readonly comments: readonly Comment[];
}

interface Lexeme extends Comment {
  readonly type: CST.TokenType | null;
}

const BREAK = { type: "newline", text: "" } as const;

/** In the order of the file. */
export function commentedLines(file: string): CommentedLine[] {
  const lines: { start: number; end: number; comments: Comment[] }[] = [];
  let comments: Comment[] = [];
  let code: Lexeme[] = [];
  let valueAwaited = false;
  for (const lexeme of lexemesOf(file)) {
    if (lexeme.type === "comment") comments.push(lexeme);
    else if (lexeme.type !== "newline") code.push(lexeme);
    const [first, last] = [code[0], code.at(-1)];
    if (lexeme.type !== "newline" || !first || !last) continue;
    const above = lines.at(-1);
    if (above && valueAwaited && !code.some(startsEntry)) {
      above.end = lexeme.start;
      above.comments = above.comments.concat(comments);
    } else {
      lines.push({ start: first.start, end: lexeme.start, comments });
    }
    valueAwaited = ["map-value-ind", "anchor", "block-scalar-header"].includes(last.type ?? "");
    [comments, code] = [[], []];
  }
  lines.push({ start: file.length, end: file.length, comments });
  return lines.filter((line) => line.comments.length > 0);
}

/** Inside `[ ]` and `{ }`, a comment with no space after its `#` may be an entry: `#general,`. */
export function* entriesCutAsComments(file: string): Generator<Comment> {
  if (!/\s#\S/.test(file)) return;
  let depth = 0;
  for (const lexeme of lexemesOf(file)) {
    if (lexeme.type === "flow-seq-start" || lexeme.type === "flow-map-start") depth++;
    else if (lexeme.type === "flow-seq-end" || lexeme.type === "flow-map-end") depth--;
    else if (lexeme.type === "comment" && depth > 0 && /^#\S/.test(lexeme.text)) yield lexeme;
  }
}

function startsEntry({ type }: Lexeme): boolean {
  return type === "map-value-ind" || type === "seq-item-ind";
}

/** Without spaces and the lexer's own marks. A line break ends a block scalar, and the file. */
function* lexemesOf(file: string): Generator<Lexeme> {
  let start = 0;
  let scalarNext = false;
  let inBlock = false;
  for (const text of new Lexer().lex(file)) {
    const isScalar: boolean = scalarNext;
    const type: Lexeme["type"] = isScalar ? "scalar" : CST.tokenType(text);
    scalarNext = !isScalar && type === "scalar";
    if (scalarNext || type === "doc-mode" || type === "flow-error-end") continue;
    const end = start + text.length;
    if (type !== "space" && type !== "byte-order-mark") yield { type, text, start, end };
    if (isScalar && inBlock) yield { ...BREAK, start: end - 1, end };
    inBlock = type === "block-scalar-header" || (inBlock && !isScalar);
    start = end;
  }
  yield { ...BREAK, start, end: start };
}
