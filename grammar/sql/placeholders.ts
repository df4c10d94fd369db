import type { Range } from "../ast.js";
import { Code, placeholderName, type Token } from "./tokens.js";

/**
 * `in` is `IN %(x)s`, which takes a list; `in_parens` is `IN (%(x)s)`, which takes a list or one
 * value; `quantity` stands beside an ordering or arithmetic operator; `pattern` follows `LIKE`.
 */
export type Position = "in" | "in_parens" | "quantity" | "pattern" | "value";

export interface Placeholder extends Range {
  readonly name: string;
  readonly position: Position;
  /** Set for `NOT IN`. */
  readonly negated: boolean;
}

const QUANTITY_OPERATORS = new Set([
  "<",
  "<=",
  ">",
  ">=",
  "+",
  "-",
  "*",
  "/",
  "%",
  "%%",
  "BETWEEN",
]);

export function findPlaceholders(tokens: readonly Token[]): Placeholder[] {
  const code = new Code(tokens);
  return code.tokens.flatMap((token, i) => {
    if (token.kind !== "placeholder") return [];
    const position = positionAt(code, i);
    const negated = code.at(position === "in" ? i - 2 : i - 3) === "NOT";
    return { name: placeholderName(token), position, negated, start: token.start, end: token.end };
  });
}

function positionAt(code: Code, i: number): Position {
  const [before, after] = [code.at(i - 1), code.at(i + 1)];
  if (before === "IN") return "in";
  if (before === "(" && code.at(i - 2) === "IN" && after === ")") return "in_parens";
  if (before === "LIKE" || before === "ILIKE") return "pattern";
  // The author's cast says how the text is meant.
  if (after === "::") return "value";
  const inRange =
    (before === "AND" && endsBetween(code, i - 1)) ||
    (after === "NOT" && code.at(i + 2) === "BETWEEN");
  return inRange || QUANTITY_OPERATORS.has(before) || QUANTITY_OPERATORS.has(after)
    ? "quantity"
    : "value";
}

/** Whether the AND at `index` belongs to a BETWEEN. */
function endsBetween(code: Code, index: number): boolean {
  for (let i = index - 1, depth = 0; i >= 0 && depth >= 0; i--) {
    const word = code.at(i);
    if (word === ")") depth++;
    else if (word === "(") depth--;
    else if (depth === 0 && (word === "AND" || word === "BETWEEN")) return word === "BETWEEN";
  }
  return false;
}
