import { findNaming } from "../../grammar/sql/naming.js";
import { findPlaceholders, type Position } from "../../grammar/sql/placeholders.js";
import { findProblems, type SqlProblem } from "../../grammar/sql/problems.js";
import { tokenize, type Dialect, type Token } from "../../grammar/sql/tokens.js";
import { quoted } from "../diagnostics/entry.js";
import { isArgument } from "./access.js";
import type { Slot } from "./lookup.js";
import type { Scope } from "./scope.js";

const readings: Record<Position, Slot["reading"]> = {
  in: "scalars",
  in_parens: "either",
  quantity: "quantity",
  pattern: "scalar",
  value: "scalar",
};

/** `:name` and `{name}` in quotes are most often a time or JSON, unless the name is one of ours. */
const LOOKALIKE = /(?<![\w:]):(\w+)|\{(\w+)(?:\.[\w.]*)?\}/g;

/** Checks the scope's text as a query, and finds its placeholders. */
export function checkQuery(scope: Scope, dialect: Dialect): Slot[] {
  const tokens = tokenize(scope.text.value, dialect);
  for (const problem of findProblems(tokens, dialect)) report(scope, problem);
  for (const token of tokens) checkQuoting(scope, token);
  const placeholders = findPlaceholders(tokens);
  for (const one of placeholders)
    if (one.position === "pattern") scope.fail("like_placeholder", one);
  const naming = findNaming(tokens, dialect);
  return placeholders.map(({ name, position, negated, start, end }) => ({
    name,
    reading: readings[position],
    role: position === "quantity" ? "bound" : naming.has(start) ? "key" : "unsure",
    scope,
    hidesMisses: !negated,
    start,
    end,
  }));
}

function checkQuoting(scope: Scope, token: Token): void {
  const { kind, text, start } = token;
  if (kind === "comment" && scope.text.folded && !text.startsWith("/*"))
    scope.fail("folded_comment", token);
  if (kind === "string" && /^'(?:%s|\$1)'$/.test(text)) scope.fail("dead_placeholder", token, text);
  if (kind !== "string" && kind !== "identifier" && kind !== "comment") return;
  for (const { 0: found, 1: bare, 2: braced, index } of text.matchAll(LOOKALIKE)) {
    const name = bare ?? braced ?? "";
    const { context, file } = scope.tool;
    if (
      ["value", "args", "ctx"].includes(name) ||
      isArgument(scope, name) ||
      (file.context ?? context).has(name)
    ) {
      scope.fail(
        "dead_placeholder",
        { start: start + index, end: start + index + found.length },
        found,
      );
    }
  }
}

function report(scope: Scope, problem: SqlProblem): unknown {
  const text = scope.text.value.slice(problem.start, problem.end);
  switch (problem.kind) {
    case "not_reading":
      return scope.fail("sql_not_reading", problem, text.trim() ? quoted(text) : "no statement");
    case "several_statements":
      return scope.fail("sql_not_reading", problem, "a second statement");
    case "executed_comment":
      return scope.fail("sql_not_reading", problem, "a comment that MySQL executes");
    case "unclosed":
      return scope.fail("sql_unclosed", problem);
    case "double_pipe":
      return scope.fail("sql_double_pipe", problem);
    case "dead_placeholder":
      return scope.fail("dead_placeholder", problem, text);
    case "foreign_placeholder":
      return scope.fail(
        "foreign_placeholder",
        problem,
        text,
        `%(${/[A-Za-z_]\w+/.exec(text)?.[0] ?? "value"})s`,
      );
  }
}
