// Queries on a Source that is declared as PostgreSQL, through PostgreSQL's own parser.
import type { Node, ParseResult, SelectStmt, SqlError } from "libpg-query";
import { findPlaceholders } from "../../grammar/sql/placeholders.js";
import { findProblems } from "../../grammar/sql/problems.js";
import { tokenize } from "../../grammar/sql/tokens.js";
import type { Diagnostics } from "../diagnostics/diagnostics.js";
import { isSelected, type LookupSite } from "./lookup-sites.js";

export type PostgresParser = (sql: string) => ParseResult;

export async function loadPostgresParser(): Promise<PostgresParser> {
  const { loadModule, parseSync } = await import("libpg-query");
  await loadModule();
  return parseSync;
}

const NOT_READING = /"(?:(?:Insert|Update|Delete|Merge)Stmt|intoClause|lockingClause)":[[{]/;

export function checkPostgresQuery(
  { request, columns }: LookupSite,
  parse: PostgresParser,
  diagnostics: Diagnostics,
): void {
  const { query } = request.spec;
  const sql = query && withParameters(query.value);
  if (!query || sql === undefined) return;
  let statements;
  try {
    statements = parse(sql).stmts ?? [];
  } catch (error) {
    const { message, sqlDetails } = error as SqlError;
    const start = Math.min(sqlDetails?.cursorPosition ?? 0, sql.trimEnd().length - 1);
    const length = /^\w+/.exec(sql.slice(start))?.[0].length ?? 1;
    return diagnostics.report("sql_syntax", query.locate({ start, end: start + length }), message);
  }
  const [{ stmt } = {}] = statements;
  if (
    statements.length > 1 ||
    !stmt ||
    !("SelectStmt" in stmt) ||
    NOT_READING.test(JSON.stringify(stmt))
  ) {
    return diagnostics.report("sql_not_reading", query, "a statement that writes or locks");
  }
  const selected = columnsOf(stmt.SelectStmt);
  const known = selected.filter((name) => name !== undefined);
  const repeated = known.find((name, i) => name !== "*" && known.indexOf(name) !== i);
  if (repeated !== undefined) diagnostics.report("duplicate_column", query, repeated);
  if (known.includes("*")) return;
  // The server names other expressions after a word in them, as in `coalesce`.
  const possible =
    known.length === selected.length
      ? known
      : [...known, "?column?", ...(sql.toLowerCase().match(/\w+/g) ?? [])];
  for (const column of columns) {
    if (!isSelected(column, possible))
      diagnostics.report("unselected_column", column.at, column.name, known);
  }
}

/** The query as the server will see it, with its text in place. Undefined if it has been reported. */
function withParameters(query: string): string | undefined {
  const tokens = tokenize(query, "postgres");
  if (findProblems(tokens, "postgres").length > 0) return undefined;
  const lists = new Set(
    findPlaceholders(tokens)
      .filter(({ position }) => position === "in")
      .map(({ start }) => start),
  );
  const pieces = tokens.map(({ kind, text, start }) => {
    if (kind === "placeholder") return (lists.has(start) ? "($1)" : " $1").padEnd(text.length);
    return text === "%%" ? "% " : text;
  });
  return pieces.join("");
}

function columnsOf({ larg, targetList, valuesLists }: SelectStmt): (string | undefined)[] {
  if (larg) return columnsOf(larg);
  if (valuesLists) return ["*"];
  return (targetList ?? []).map((target) =>
    "ResTarget" in target ? (target.ResTarget.name ?? nameOf(target.ResTarget.val)) : undefined,
  );
}

function nameOf(node: Node | undefined): string | undefined {
  if (node === undefined) return undefined;
  if ("TypeCast" in node) return nameOf(node.TypeCast.arg);
  if ("ColumnRef" in node) return nameOf(node.ColumnRef.fields?.at(-1));
  if ("A_Indirection" in node) return nameOf(node.A_Indirection.indirection?.at(-1));
  if ("FuncCall" in node) return nameOf(node.FuncCall.funcname?.at(-1));
  if ("A_Star" in node) return "*";
  return "String" in node ? node.String.sval : undefined;
}
