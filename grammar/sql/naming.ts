// Which placeholders surely name a record. A lock on one of them may stand in for a lock on the context.
import { Code, type Dialect, type Token } from "./tokens.js";

const EQUALITY = /^(?:==?|<=>|IN|IS|LIKE|ILIKE)$/;
/** Beside these a value may be an amount, the end of a range, or the one record that is not meant. */
const OTHER_OPERATOR = /^(?:[<>]=?|<>|!=|[-+*/]|%%?|&&|@>|<@|BETWEEN|OVERLAPS)$/;
/** What ends one condition or item, and starts the next. */
const SEPARATOR =
  /^(?:,|AND|OR|XOR|SELECT|FROM|JOIN|ON|WHERE|GROUP|ORDER|BY|HAVING|LIMIT|OFFSET|UNION|WHEN|THEN|ELSE)$/;
/** Words that are neither a column nor a function. */
const KEYWORD = /^(?:NOT|NULL|TRUE|FALSE|DISTINCT|AS|CAST|CONVERT|VALUES)$/;

/** One condition, or one item of a list, as far as it has been read. */
interface Item {
  negated: boolean;
  equates?: boolean;
  otherwise?: boolean;
  inBetween?: boolean;
  readonly waiting: { readonly token: Token; readonly inCall: boolean }[];
  hasColumn?: boolean;
}

/** The inside of one pair of brackets, or of one CASE. */
interface Level {
  readonly isCall: boolean;
  negated: boolean;
  item: Item;
  /** What items without an operator leave for the item around the level to settle. */
  readonly rest: Item;
}

/**
 * Those that are equated with a column, as in `lower(email) = lower(:value)`, or only handed to a
 * function, as in `FROM get_order(:value)`. They are given by where they start.
 */
export function findNaming(tokens: readonly Token[], dialect: Dialect): Set<number> {
  const code = new Code(tokens);
  const naming = new Set<number>();
  const start = (negated = false): Item => ({ negated, waiting: [] });
  const open = (isCall = false, negated = false): Level => ({
    isCall,
    negated,
    item: start(negated),
    rest: start(),
  });
  const outer: Level[] = [];
  let level = open();

  function endItem(): void {
    const { negated, equates, otherwise, hasColumn = false, waiting } = level.item;
    for (const one of otherwise ? [] : waiting) {
      if (!equates) level.rest.waiting.push(one);
      else if (hasColumn && !negated) naming.add(one.token.start);
    }
    level.rest.hasColumn ||= hasColumn;
    level.item = start(level.negated);
  }

  for (const [i, token] of code.tokens.entries()) {
    const [before, word, after] = [wordAt(code, i - 1), wordAt(code, i), wordAt(code, i + 1)];
    const { item } = level;
    if (token.kind === "placeholder") item.waiting.push({ token, inCall: false });
    else if (word === "(" || word === "[" || word === "CASE") {
      outer.push(level);
      level = open(word === "(" && isName(code, i - 1), item.negated);
    } else if (word === ")" || word === "]" || word === "END") {
      endItem();
      const { isCall, rest } = level;
      level = outer.pop() ?? open();
      level.item.hasColumn ||= rest.hasColumn === true;
      for (const one of rest.waiting)
        level.item.waiting.push({ ...one, inCall: one.inCall || isCall });
    } else if (word === "NOT" || (word === "FROM" && before === "DISTINCT"))
      item.negated = !item.negated;
    else if (word === "AND" && item.inBetween) item.inBetween = false;
    else if (SEPARATOR.test(word) || (word === "&&" && dialect === "mysql")) {
      // NOT EXISTS still asks about the record that its query names.
      if (word === "SELECT") level.negated = false;
      endItem();
    } else if (EQUALITY.test(word)) item.equates = true;
    else if (OTHER_OPERATOR.test(word))
      Object.assign(item, { otherwise: true }, word === "BETWEEN" && { inBetween: true });
    else if (isName(code, i) && after !== "(" && before !== "::" && before !== "AS")
      item.hasColumn = true;
  }
  endItem();
  for (const { token, inCall } of level.rest.waiting) if (inCall) naming.add(token.start);
  return naming;
}

/** After a dot any word is a name, as in `o.order`. */
function wordAt(code: Code, index: number): string {
  return code.at(index - 1) === "." && code.is(index, "word") ? "" : code.at(index);
}

function isName(code: Code, index: number): boolean {
  const word = wordAt(code, index);
  const reserved = [KEYWORD, SEPARATOR, EQUALITY, OTHER_OPERATOR].some((words) => words.test(word));
  return code.is(index, "word", "identifier") && !reserved;
}
