// Queries that return one row whatever they find.
import { Code, tokenize } from "../../../grammar/sql/tokens.js";
import { dialectOf } from "../../check/sources.js";
import type { LookupSpec, RulesSpec } from "../../read/spec.js";
import type { Text } from "../../read/tree.js";

const AGGREGATE =
  /^(?:COUNT|SUM|TOTAL|AVG|MIN|MAX|EVERY|BOOL_(?:AND|OR)|GROUP_CONCAT|\w+_AGG|JSON_(?:ARRAYAGG|OBJECTAGG|GROUP_\w+))$/;
/** With any of these, there may be no row or several. */
const RESHAPING = /^(?:GROUP|HAVING|OVER|UNION|EXCEPT|INTERSECT|OFFSET|UNNEST)$/;

/** Many tools share a named check, whose query is lexed once. */
const known = new WeakMap<Text, string | undefined>();

/** The aggregate that makes it so, such as `COUNT`. */
export function aggregateOf(file: RulesSpec, lookup: LookupSpec): string | undefined {
  const { query } = lookup;
  if (!query) return undefined;
  return known.getOrInsertComputed(query, () =>
    findAggregate(new Code(tokenize(query.value, dialectOf(file, lookup)))),
  );
}

function findAggregate(code: Code): string | undefined {
  const open: { name: string; inSubquery: boolean; commas: boolean }[] = [];
  let clause = "";
  let aggregate: string | undefined;
  let exists = false;
  for (const i of code.tokens.keys()) {
    const [word, inner] = [code.at(i), open.at(-1)];
    if (word === "(") {
      const inSubquery = inner?.inSubquery === true || /^(?:SELECT|WITH)$/.test(code.at(i + 1));
      open.push({ name: code.at(i - 1), inSubquery, commas: false });
    } else if (word === ")" && inner) {
      open.pop();
      // SQLite's `max(a, b)` is a plain function.
      const plain = inner.commas && /^M(?:IN|AX)$/.test(inner.name);
      if (clause === "SELECT" && !inner.inSubquery && !plain && AGGREGATE.test(inner.name))
        aggregate ??= inner.name;
    } else if (inner?.inSubquery) {
      continue;
    } else if (RESHAPING.test(word) || (word === "LIMIT" && !keepsFirstRow(code, i))) {
      return undefined;
    } else if (inner) {
      inner.commas ||= word === ",";
    } else if (/^(?:SELECT|FROM|WHERE)$/.test(word)) {
      clause = word;
    } else {
      exists ||= word === "EXISTS";
    }
  }
  return aggregate ?? (exists && clause === "SELECT" ? "EXISTS" : undefined);
}

function keepsFirstRow(code: Code, limit: number): boolean {
  return Number(code.tokens[limit + 1]?.text) > 0 && code.at(limit + 2) !== ",";
}
