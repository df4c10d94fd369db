// Whether a placeholder names a record, which decides what a call locks.
import { Code, type Token } from "./tokens.js";

/**
 * A `bound` is ordered against something, as in `balance >= :n::numeric`. `unsure` is a value that may
 * or may not name the record, as in `balance >= abs(:n)`, `balance_of(:id) > 0` and `id <> :id`.
 */
export type Role = "key" | "bound" | "unsure";

const ORDERINGS = new Set(["<", "<=", ">", ">=", "BETWEEN"]);
const OTHER_TESTS = new Set(["<>", "!=", "OVERLAPS", "&&", "@>", "<@"]);
const EQUALITIES = new Set(["=", "==", "<=>", "IN", "IS", "LIKE", "ILIKE"]);
/** What ends one condition or item, and starts the next. */
const SEPARATOR =
  /^(?:,|AND|OR|XOR|SELECT|FROM|JOIN|ON|WHERE|BY|HAVING|LIMIT|OFFSET|UNION|WHEN|THEN|ELSE)$/;

interface Waiting {
  readonly token: Token;
  readonly inCall: boolean;
}

/** The inside of one pair of parentheses, or of one CASE. */
interface Level {
  readonly isCall: boolean;
  isQuery?: boolean;
  /** The operators and placeholders of the item that is being read. */
  operators: string[];
  waiting: Waiting[];
  /** Those of earlier items that had no comparison. The one around the level decides for them. */
  readonly passedOn: Waiting[];
}

/** The role of each placeholder that is no key, by the nearest comparison around it. */
export function findRoles(tokens: readonly Token[]): Map<number, Role> {
  const code = new Code(tokens);
  const roles = new Map<number, Role>();
  const open = (isCall: boolean): Level => ({ isCall, operators: [], waiting: [], passedOn: [] });
  const outer: Level[] = [];
  let level = open(false);

  function endItem(): void {
    const has = (kinds: Set<string>): boolean => level.operators.some((one) => kinds.has(one));
    const [ordered, tested, equated] = [has(ORDERINGS), has(OTHER_TESTS), has(EQUALITIES)];
    for (const one of level.waiting) {
      if (ordered || tested)
        roles.set(one.token.start, one.inCall || tested || equated ? "unsure" : "bound");
      else if (!equated) level.passedOn.push(one);
    }
    [level.operators, level.waiting] = [[], []];
  }

  for (const [i, token] of code.tokens.entries()) {
    const [before, word] = [code.at(i - 1), code.at(i)];
    if (token.kind === "placeholder") level.waiting.push({ token, inCall: false });
    else if (word === "(" || word === "CASE") {
      const named = code.is(i - 1, "word", "identifier") && !SEPARATOR.test(before);
      outer.push(level);
      level = open(word === "CASE" || (named && !/^(?:CAST|CONVERT|BETWEEN|NOT)$/.test(before)));
    } else if (word === ")" || (word === "END" && before !== ".")) {
      endItem();
      const { isCall, isQuery, passedOn } = level;
      level = outer.pop() ?? open(false);
      for (const one of passedOn)
        level.waiting.push({ ...one, inCall: one.inCall || isCall || isQuery === true });
    } else if (word === "AND" && level.operators.at(-1) === "BETWEEN") level.operators.push(word);
    else if (SEPARATOR.test(word)) {
      endItem();
      level.isQuery ||= word === "SELECT";
    } else if (word === "IN" && before === "NOT") level.operators.push("<>");
    else if ([ORDERINGS, OTHER_TESTS, EQUALITIES].some((kinds) => kinds.has(word)))
      level.operators.push(word);
  }
  endItem();
  return roles;
}
