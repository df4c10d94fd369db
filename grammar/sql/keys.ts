import type { Range } from "../ast.js";
import { Code, placeholderName, type Dialect, type Token } from "./tokens.js";

/** `column = placeholder` or `column IN placeholder`, to which the exact-key rule applies. */
export interface KeyComparison extends Range {
  readonly column: string;
  readonly names: readonly string[];
}

/** Words and symbols that bind more loosely than `=`, so that a comparison can start after them. */
const OPENERS = new Set([
  "(",
  ",",
  "WHERE",
  "AND",
  "OR",
  "XOR",
  "NOT",
  "ON",
  "HAVING",
  "SELECT",
  "DISTINCT",
  "BY",
  "WHEN",
  "THEN",
  "ELSE",
  "&&",
]);
const CLOSERS = new Set([")", ",", ";", "&&"]);
/** Words that make the operand before them part of a larger expression. */
const CONTINUERS = new Set([
  "COLLATE",
  "AT",
  "DIV",
  "MOD",
  "LIKE",
  "ILIKE",
  "GLOB",
  "REGEXP",
  "RLIKE",
  "IN",
  "NOT",
  "BETWEEN",
  "OPERATOR",
]);
const EQUALS = new Set(["=", "==", "<=>"]);
/** Words that start an expression, and would pass for a column when a word follows them. */
const PREFIXES = new Set(["CASE", "BINARY"]);
/** Words that go on with a type's name, as in `double precision`. */
const TYPE_WORDS = new Set([
  "PRECISION",
  "CHARACTER",
  "CHAR",
  "VARYING",
  "WITH",
  "WITHOUT",
  "TIME",
  "ZONE",
]);
const CASTS = new Set(["CAST", "CONVERT"]);
/** What stands before the type or the character set in one of those. */
const TYPE_LEADS = new Set(["AS", ",", "USING"]);
/** MySQL's `=` and AND. In PostgreSQL they are a distance and an overlap. */
const MYSQL_OPERATORS = new Set(["<=>", "&&"]);

/** Each reader takes the index of a token, and gives the index after what it read. */
type Reader = (code: Code, from: number) => number | undefined;

export function findKeys(
  sql: string,
  tokens: readonly Token[],
  dialect: Dialect = "any",
): KeyComparison[] {
  const code = new Code(tokens);
  const rangeOf = (from: number, to: number): Range => ({
    start: code.tokens[from]?.start ?? 0,
    end: code.tokens[to - 1]?.end ?? 0,
  });
  const keys: KeyComparison[] = [];
  for (let i = 1; i < code.tokens.length; i++) {
    if (!OPENERS.has(code.at(i - 1)) || (code.at(i - 1) === "NOT" && code.at(i - 2) === "IS"))
      continue;
    const found = columnFirst(code, i) ?? placeholderFirst(code, i);
    if (found === undefined || !endsAt(code, found.end)) continue;
    const around = code.tokens.slice(i - 1, found.end + 1);
    if (dialect === "postgres" && around.some(({ text }) => MYSQL_OPERATORS.has(text))) continue;
    const { start, end } = rangeOf(...found.column);
    const placeholders = code.tokens
      .slice(i, found.end)
      .filter(({ kind }) => kind === "placeholder");
    keys.push({
      ...rangeOf(i, found.end),
      column: sql.slice(start, end),
      names: placeholders.map(placeholderName),
    });
    i = found.end - 1;
  }
  return keys;
}

type Found = { column: [from: number, to: number]; end: number } | undefined;

function columnFirst(code: Code, from: number): Found {
  const at = column(code, from);
  if (at === undefined) return undefined;
  let end;
  if (code.at(at) === "IN")
    end = code.at(at + 1) === "(" ? operands(code, at + 2) : operand(code, at + 1);
  else {
    const right = equals(code, at);
    end = right === undefined ? undefined : operand(code, right);
  }
  return end === undefined ? undefined : { column: [from, at], end };
}

function placeholderFirst(code: Code, from: number): Found {
  const at = operand(code, from);
  // `:value IS NULL` names no column.
  if (at === undefined || (code.at(at) === "IS" && !isNotDistinct(code, at))) return undefined;
  const right = equals(code, at);
  if (right === undefined || PREFIXES.has(code.at(right))) return undefined;
  const end = column(code, right);
  return end === undefined ? undefined : { column: [right, end], end };
}

function equals(code: Code, from: number): number | undefined {
  if (isNotDistinct(code, from)) return from + 4;
  return EQUALS.has(code.at(from)) || code.at(from) === "IS" ? from + 1 : undefined;
}

function isNotDistinct(code: Code, from: number): boolean {
  return ["IS", "NOT", "DISTINCT", "FROM"].every((word, i) => code.at(from + i) === word);
}

function endsAt(code: Code, index: number): boolean {
  if (index === code.tokens.length || CLOSERS.has(code.at(index))) return true;
  return code.is(index, "word") && !CONTINUERS.has(code.at(index));
}

/** A column's name, in any parentheses. */
const column: Reader = (code, from) => {
  let depth = 0;
  while (code.at(from + depth) === "(") depth++;
  let at = from + depth;
  if (OPENERS.has(code.at(at)) && code.at(at + 1) !== ".") return undefined;
  while (code.is(at, "word", "identifier") && code.at(at + 1) === ".") at += 2;
  if (!code.is(at, "word", "identifier")) return undefined;
  for (; depth > 0; depth--) if (code.at(++at) !== ")") return undefined;
  return at + 1;
};

/** A placeholder, in any casts and parentheses. */
const operand: Reader = (code, from) => {
  const wrappers: string[] = [];
  let at = from;
  for (; code.at(at) === "(" || CASTS.has(code.at(at)); at += code.at(at) === "(" ? 1 : 2)
    wrappers.push(code.at(at));
  let end = code.is(at, "placeholder") ? afterCasts(code, at + 1) : undefined;
  for (const wrapper of wrappers.reverse()) {
    if (end === undefined) break;
    if (wrapper !== "(" && TYPE_LEADS.has(code.at(end))) {
      for (end++; code.is(end, "word", "identifier") || code.at(end) === ".";)
        end = afterSize(code, end + 1);
    }
    end = code.at(end) === ")" ? afterCasts(code, end + 1) : undefined;
  }
  return end;
};

function afterCasts(code: Code, from: number): number | undefined {
  let end: number | undefined = from;
  while (end !== undefined && code.at(end) === "::") end = typeName(code, end + 1);
  return end;
}

function typeName(code: Code, from: number): number | undefined {
  const name = column(code, from);
  if (name === undefined) return undefined;
  let end = afterSize(code, name);
  while (TYPE_WORDS.has(code.at(end))) end = afterSize(code, end + 1);
  return end;
}

/** Passes over a type's `(10)` or `(10, 2)`, if it has one. */
function afterSize(code: Code, from: number): number {
  const last = code.at(from + 2) === "," ? from + 4 : from + 2;
  return code.at(from) === "(" && code.at(last) === ")" ? last + 1 : from;
}

/** The inside of `IN (…)`, up to and with its closing parenthesis. */
function operands(code: Code, from: number): number | undefined {
  let end = operand(code, from);
  while (end !== undefined && code.at(end) === ",") end = operand(code, end + 1);
  return end !== undefined && code.at(end) === ")" ? end + 1 : undefined;
}
