// Which placeholders surely name a record. A lock on one of them may stand in for a lock on the context.
import { Code, type Dialect, type Token } from "./tokens.js";

const EQUALITY = /^(?:==?|<=>|IN|IS|LIKE|ILIKE)$/;
/** Beside these a value may be an amount, the end of a range, or the one record that is not meant. */
const OTHER_OPERATOR = /^(?:[<>]=?|<>|!=|[-+*/]|%%?|&&|@>|<@|BETWEEN|OVERLAPS)$/;
/** What ends one condition or item, and starts the next. */
const SEPARATOR =
  /^(?:,|AND|OR|XOR|SELECT|FROM|JOIN|ON|WHERE|GROUP|ORDER|BY|HAVING|LIMIT|OFFSET|UNION|WHEN|THEN|ELSE)$/;
/** Words that are neither a column nor a function. */
const KEYWORD =
  /^(?:NOT|NULL|TRUE|FALSE|DISTINCT|AS|EXISTS|ARRAY|CAST|CONVERT|VALUES|BOTH|LEADING|TRAILING|FOR)$/;

/** A placeholder whose part is not yet known. */
interface Waiting {
  readonly token: Token;
  readonly inSelectList: boolean;
  readonly inCall?: boolean;
  /** As in `least(balance, :n)`. The result is then not this value in another spelling. */
  readonly withColumn?: boolean;
}

/** One condition, or one item of a list, as far as it has been read. */
interface Item {
  negated: boolean;
  equates?: boolean;
  otherwise?: boolean;
  inBetween?: boolean;
  readonly waiting: Waiting[];
  hasColumn?: boolean;
}

/** The inside of one pair of brackets, or of one CASE. */
interface Level {
  readonly isCall: boolean;
  inSelectList: boolean;
  negated: boolean;
  item: Item;
  /** What items without an operator leave for the item around the level to settle. */
  readonly rest: Item;
}

/**
 * Those that are equated with a column, as in `lower(email) = lower(:value)`. Failing that, the first
 * that is only handed to a function, as in `FROM get_order(:value)`: it may be an amount, so it
 * displaces no other. They are given by where they start.
 */
export function findNaming(tokens: readonly Token[], dialect: Dialect): Set<number> {
  const code = new Code(tokens);
  const naming = new Set<number>();
  const start = (negated = false): Item => ({ negated, waiting: [] });
  const open = (isCall = false, negated = false, inSelectList = false): Level => ({
    isCall,
    inSelectList,
    negated,
    item: start(negated),
    rest: start(),
  });
  const outer: Level[] = [];
  let level = open();
  let hasFrom = false;

  function endItem(): void {
    const { negated, equates, otherwise, hasColumn = false, waiting } = level.item;
    for (const one of otherwise ? [] : waiting) {
      if (!equates) level.rest.waiting.push(one);
      else if (hasColumn && !negated && !one.withColumn) naming.add(one.token.start);
    }
    level.rest.hasColumn ||= hasColumn;
    level.item = start(level.negated);
  }

  for (const [i, token] of code.tokens.entries()) {
    const [before, word, after] = [wordAt(code, i - 1), wordAt(code, i), wordAt(code, i + 1)];
    const { item } = level;
    if (token.kind === "placeholder")
      item.waiting.push({ token, inSelectList: level.inSelectList });
    else if (word === "(" || word === "[" || word === "CASE") {
      outer.push(level);
      level = open(word === "(" && isName(code, i - 1), item.negated, level.inSelectList);
    } else if (word === ")" || word === "]" || word === "END") {
      endItem();
      const { isCall, rest } = level;
      level = outer.pop() ?? open();
      level.item.hasColumn ||= rest.hasColumn === true;
      const call = isCall && { inCall: true, ...(rest.hasColumn && { withColumn: true }) };
      for (const one of rest.waiting) level.item.waiting.push({ ...one, ...call });
    } else if (word === "NOT" || (word === "FROM" && before === "DISTINCT"))
      item.negated = !item.negated;
    else if (word === "AND" && item.inBetween) item.inBetween = false;
    else if (SEPARATOR.test(word) || (word === "&&" && dialect === "mysql")) {
      // NOT EXISTS still asks about the record that its query names.
      if (word === "SELECT") Object.assign(level, { negated: false, inSelectList: true });
      // In a call, it is that of `substring(:value FROM 3)`.
      if (word === "FROM" && !level.isCall) [hasFrom, level.inSelectList] = [true, false];
      endItem();
    } else if (EQUALITY.test(word)) item.equates = true;
    else if (OTHER_OPERATOR.test(word))
      Object.assign(item, { otherwise: true }, word === "BETWEEN" && { inBetween: true });
    else if (isName(code, i) && after !== "(" && before !== "::" && before !== "AS")
      item.hasColumn = true;
  }
  endItem();
  // A select list picks none of the rows that FROM gives.
  const handed = level.rest.waiting.find((one) => one.inCall && !(hasFrom && one.inSelectList));
  if (handed && naming.size === 0) naming.add(handed.token.start);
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
