import type { Range } from "../ast.js";
import { Code, placeholderName, type Token } from "./tokens.js";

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
const EQUALS = new Set(["=", "==", "<=>", "IS"]);

/** Each reader takes the index of a token, and gives the index after what it read. */
type Reader = (code: Code, from: number) => number | undefined;

export function findKeys(sql: string, tokens: readonly Token[]): KeyComparison[] {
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
  else if (EQUALS.has(code.at(at))) end = operand(code, at + 1);
  return end === undefined ? undefined : { column: [from, at], end };
}

function placeholderFirst(code: Code, from: number): Found {
  const at = operand(code, from);
  if (at === undefined || !EQUALS.has(code.at(at)) || code.at(at) === "IS") return undefined;
  const end = column(code, at + 1);
  return end === undefined ? undefined : { column: [at + 1, end], end };
}

function endsAt(code: Code, index: number): boolean {
  if (index === code.tokens.length || CLOSERS.has(code.at(index))) return true;
  return code.is(index, "word") && !CONTINUERS.has(code.at(index));
}

function inOptionalParens(read: Reader): Reader {
  return (code, from) => {
    if (code.at(from) !== "(") return read(code, from);
    const end = read(code, from + 1);
    return end !== undefined && code.at(end) === ")" ? end + 1 : undefined;
  };
}

const column = inOptionalParens((code, from) => {
  let at = from;
  while (code.is(at, "word", "identifier") && code.at(at + 1) === ".") at += 2;
  return code.is(at, "word", "identifier") && !OPENERS.has(code.at(at)) ? at + 1 : undefined;
});

/** A placeholder, with or without a cast. */
const operand = inOptionalParens((code, from) => {
  if (code.is(from, "placeholder")) {
    return code.at(from + 1) === "::" ? typeName(code, from + 2) : from + 1;
  }
  const cast =
    code.at(from) === "CAST" && code.is(from + 2, "placeholder") && code.at(from + 3) === "AS";
  const end = cast ? typeName(code, from + 4) : undefined;
  return end !== undefined && code.at(end) === ")" ? end + 1 : undefined;
});

function typeName(code: Code, from: number): number | undefined {
  const end = column(code, from);
  const sized = end !== undefined && code.at(end) === "(" && code.at(end + 2) === ")";
  return sized ? end + 3 : end;
}

/** The inside of `IN (…)`, up to and with its closing parenthesis. */
function operands(code: Code, from: number): number | undefined {
  let end = operand(code, from);
  while (end !== undefined && code.at(end) === ",") end = operand(code, end + 1);
  return end !== undefined && code.at(end) === ")" ? end + 1 : undefined;
}
