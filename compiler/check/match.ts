// A `column` item under `match`, as a condition on one row.
import { parsePath } from "../../grammar/path.js";
import { parseNumber } from "../../runtime/values/number.js";
import type { ColumnOp, MatchSpec, Operand } from "../read/spec.js";
import type { Tree } from "../read/tree.js";
import { expect, expectOneOf } from "./coerce.js";
import type { Expr } from "./ir.js";
import { checkLiteralArgument } from "./literals.js";
import { exactOperand } from "./lookup.js";
import { call, listLiteral, literal, not, numberLiteral, withCheckedElements } from "./nodes.js";
import { argumentPath, PATH_FORMS, resolveInput, resolvePlaceholder } from "./paths.js";
import { invalid, Scope, whole } from "./scope.js";
import type { ToolScope } from "./tool-scope.js";
import { plain, unknownType } from "./types.js";

export interface ColumnTest {
  readonly test: Expr;
  /** The argument or context value that it reads, if any. */
  readonly input: Expr | undefined;
}

export function checkColumn(
  tool: ToolScope,
  names: Scope["names"],
  row: Expr,
  item: MatchSpec & { kind: "column" },
): ColumnTest {
  const { op, operand } = item;
  const name = literal(item.column.value);
  const column: Expr = item.column.value.includes(".")
    ? call("jsonColumn", unknownType(), row, name)
    : { op: "field", target: row, name, type: unknownType() };
  const value = operand ? checkOperand(tool, names, op, operand) : invalid();
  const input = operand?.from === "arg" || operand?.from === "ctx" ? value : undefined;
  const span = { text: item.column, ...whole(item.column) };
  return { test: { ...compareColumn(column, op, value), span }, input };
}

function compareColumn(column: Expr, op: ColumnOp, value: Expr): Expr {
  if (op === "empty") return call("isEmpty", "boolean", column);
  if (op === "set") return not(call("isEmpty", "boolean", column));
  if (op === "contains") return call("columnContains", "boolean", column, value);
  if (value.type.kind !== "null") return call("satisfies", "boolean", column, literal(op), value);
  return op === "eq" ? call("isNull", "boolean", column) : not(call("isNull", "boolean", column));
}

function checkOperand(
  tool: ToolScope,
  names: Scope["names"],
  op: ColumnOp,
  operand: Operand,
): Expr {
  const wantsList = op === "in" || op === "not_in";
  if (operand.from === "value") return checkConstant(tool, op, wantsList, operand.value);
  const scope = new Scope(tool, operand.value, names);
  const [text, at] = [operand.value.value, whole(operand.value)];
  if (operand.from === "now") {
    if (wantsList || op === "contains")
      return scope.fail("invalid_match", at, `\`op: ${op}\` cannot compare with a time.`);
    checkLiteralArgument(scope, "duration", [literal(text)], [at]);
    return call(
      "after",
      "timestamp",
      { op: "now", type: plain("timestamp") },
      call("duration", "duration", literal(text)),
    );
  }
  const path = operand.from === "arg" ? argumentPath(tool.args.fields, text) : parsePath(text);
  if (!path) return scope.fail("invalid_path", at, text, PATH_FORMS);
  const local = operand.from === "arg" && names.has(path[0].name);
  const value = local
    ? resolvePlaceholder(scope, text, wantsList, at)
    : resolveInput(scope, operand.from === "arg" ? "args" : "ctx", path, wantsList, at);
  if (wantsList) return withCheckedElements(expect(scope, value, "list", at));
  const comparable = expectOneOf(scope, value, ["string", "number", "boolean", "timestamp"], at);
  value.type.scalar = true;
  return value.type.kind === "number" ? exactOperand(value) : comparable;
}

function checkConstant(tool: ToolScope, op: ColumnOp, wantsList: boolean, tree: Tree): Expr {
  const refuse = (at: Tree, problem: string, help?: string): Expr => {
    // A broken or blank value has been reported.
    if (at.kind !== "broken" && at.kind !== "blank")
      tool.diagnostics.report("invalid_match", at, problem, help);
    return invalid();
  };
  const single = (one: Tree): Expr => {
    if (one.kind === "text") return literal(one.value);
    if (one.kind === "boolean") return literal(one.value === "true");
    if (one.kind === "null") return refuse(one, "Only `op: eq` and `op: ne` compare with null.");
    if (one.kind !== "number")
      return refuse(
        one,
        "A value must be text, a number, true or false.",
        "For several values, write `op: in`.",
      );
    const number = parseNumber(one.value);
    return number === undefined
      ? refuse(one, "This number is out of range.")
      : numberLiteral(number);
  };
  if (!wantsList)
    return tree.kind === "null" && (op === "eq" || op === "ne") ? literal(null) : single(tree);
  return tree.kind === "list"
    ? listLiteral(tree.items.map(single))
    : refuse(tree, `\`op: ${op}\` needs a list.`, "Write the values in `[ ]`.");
}
