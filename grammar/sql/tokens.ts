import type { Range } from "../ast.js";

/** `any` is for a Source that the rule file does not declare. The Source lexes again as itself. */
export type Dialect = "postgres" | "mysql" | "sqlite" | "any";

export type TokenKind =
  | "space"
  | "comment"
  | "string"
  | "identifier"
  | "placeholder"
  | "number"
  | "word"
  | "symbol"
  /** An opening quote or comment with no end. It takes the rest of the text. */
  | "unclosed";

export interface Token extends Range {
  readonly kind: TokenKind;
  readonly text: string;
}

type Lexicon = readonly (readonly [TokenKind, RegExp])[];

// A doubled quote lexes as two adjacent tokens, which is all the same to us.
const plainString = /'[^']*'/y;
const escapedString = /'[^'\\]*(?:\\[^][^'\\]*)*'/y;
const postgresEscapedString = /e'[^'\\]*(?:(?:\\[^]|'')[^'\\]*)*'/iy;
const dollarString = /(\$(?:[\p{L}_][\p{L}\d_]*)?\$)[^]*?\1/uy;
const doubleQuoted = /(?:"[^"]*")+/y;
const backticked = /(?:`[^`]*`)+/y;
const blockComment = /\/\*[^]*?\*\//y;

const quoting: Record<Dialect, Lexicon> = {
  postgres: [
    ["comment", /--[^\r\n]*/y],
    ["string", postgresEscapedString],
    ["string", plainString],
    ["string", dollarString],
    ["unclosed", /\$(?:[\p{L}_][\p{L}\d_]*)?\$[^]*/uy],
    ["identifier", doubleQuoted],
  ],
  mysql: [
    ["comment", /(?:#|--(?=\s|$))[^\n]*/y],
    ["string", escapedString],
    ["string", /"[^"\\]*(?:\\[^][^"\\]*)*"/y],
    ["identifier", backticked],
  ],
  sqlite: [
    ["comment", /--[^\n]*/y],
    ["string", plainString],
    ["identifier", doubleQuoted],
    ["identifier", backticked],
    ["identifier", /\[[^\]]*\]/y],
    ["unclosed", /\[[^]*/y],
  ],
  get any(): Lexicon {
    return [["comment", /#(?![>-])[^\n]*/y], ["identifier", backticked], ...this.postgres];
  },
};

const common: Lexicon = [
  ["space", /\s+/y],
  ["unclosed", /['"`][^]*/y],
  ["placeholder", /%\([^()]*\)s/y],
  // Not the second half of `::`, nor the end of a slice such as `[1:n]`.
  ["placeholder", /(?<![:\w\])]):[A-Za-z_]\w*(?:\.\w+|\[\w*\])*/y],
  ["number", /\d[\w.]*/y],
  ["word", /[\p{L}_][\p{L}\p{M}\d_$]*/uy],
  ["symbol", /%%|::|:=|<=>|<->|=>|@>|<@(?!\w)|->>?|#>>?|[<>!=]=|<>|\|\||&&|[^]/uy],
];

export function tokenize(sql: string, dialect: Dialect): Token[] {
  const lexicon = [...quoting[dialect], ...common];
  const tokens: Token[] = [];
  for (let start = 0; start < sql.length;) {
    const [kind, end] = sql.startsWith("/*", start)
      ? commentAt(sql, start, dialect)
      : tokenAt(sql, start, lexicon);
    tokens.push({ kind, text: sql.slice(start, end), start, end });
    start = end;
  }
  // `'it\'s'` is open everywhere but in MySQL.
  if (dialect !== "any" || tokens.at(-1)?.kind !== "unclosed") return tokens;
  const asMysql = tokenize(sql, "mysql");
  return asMysql.at(-1)?.kind === "unclosed" ? tokens : asMysql;
}

function tokenAt(sql: string, start: number, lexicon: Lexicon): [TokenKind, number] {
  for (const [kind, pattern] of lexicon) {
    pattern.lastIndex = start;
    if (pattern.test(sql)) return [kind, pattern.lastIndex];
  }
  return ["unclosed", sql.length];
}

function commentAt(sql: string, start: number, dialect: Dialect): [TokenKind, number] {
  if (dialect !== "postgres") return tokenAt(sql, start, [["comment", blockComment]]);
  // Only PostgreSQL nests them.
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  for (let depth = 0, mark; (mark = marks.exec(sql));) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) return ["comment", marks.lastIndex];
  }
  return ["unclosed", sql.length];
}

/** The tokens that the database reads, with a few ways to ask about them. */
export class Code {
  readonly tokens: readonly Token[];

  constructor(tokens: readonly Token[]) {
    this.tokens = tokens.filter(({ kind }) => kind !== "space" && kind !== "comment");
  }

  /** The keyword, in upper case, or the symbol at `index`. Empty for anything else. */
  at(index: number): string {
    const token = this.tokens[index];
    return token?.kind === "word" || token?.kind === "symbol" ? token.text.toUpperCase() : "";
  }

  is(index: number, ...kinds: TokenKind[]): boolean {
    const token = this.tokens[index];
    return token !== undefined && kinds.includes(token.kind);
  }
}

export function placeholderName({ text }: Token): string {
  return text.startsWith(":") ? text.slice(1) : text.slice(2, -2).trim();
}
