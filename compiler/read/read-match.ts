import { forbid, readExpression, type Reader } from "./reader.js";
import { COLUMN_OPS, ORDER_OPS } from "./rules-schema.js";
import type { ColumnOp, MatchSpec, Operand } from "./spec.js";
import { choiceAt, numberAt, textAt, valueAt, type Mapping, type Tree } from "./tree.js";

const OPERANDS = ["value", "ctx", "arg", "now"] as const;

export function readMatch(reader: Reader, item: Tree): MatchSpec | undefined {
  if (item.kind !== "map" || reader.flawed.has(item)) return undefined;
  const [column, expr] = [textAt(item, "column"), readExpression(valueAt(item, "expr"))];
  const countOp = choiceAt(item, "rows", ORDER_OPS);
  if (expr) {
    forbid(
      reader,
      item,
      ["column", "rows", "op", ...OPERANDS],
      "`expr`",
      "Start a new item with `-`.",
    );
    return { kind: "expr", expr, written: item };
  }
  if (column) {
    forbid(reader, item, ["rows"], "`column`", "Start a new item with `-`.");
    const op = choiceAt(item, "op", COLUMN_OPS) ?? "eq";
    return { kind: "column", column, op, operand: readOperand(reader, item, op), written: item };
  }
  if (countOp) {
    forbid(
      reader,
      item,
      ["op", "ctx", "arg", "now"],
      "`rows`",
      "To compare with a value of the call, use `expr` and `size(rows)`.",
    );
    const count = numberAt(item, "value") ?? NaN;
    if (Number.isSafeInteger(count) && count >= 0)
      return { kind: "rows", op: countOp, count, written: item };
    reader.diagnostics.report(
      "invalid_match",
      valueAt(item, "value") ?? item,
      "`rows` needs a `value` that is a count, such as 0.",
    );
    return undefined;
  }
  reader.diagnostics.report("invalid_match", item, "This item has no `column`, `rows` or `expr`.");
  return undefined;
}

function readOperand(reader: Reader, item: Mapping, op: ColumnOp): Operand | undefined {
  const [from, ...others] = OPERANDS.filter((key) => item.pairs.has(key));
  if (op === "set" || op === "empty") {
    forbid(reader, item, OPERANDS, `\`op: ${op}\``);
    return undefined;
  }
  const pair = from && item.pairs.get(from);
  if (!pair) {
    reader.diagnostics.report(
      "invalid_match",
      item,
      "The column is compared with nothing.",
      "Add `value`, `ctx`, `arg` or `now`.",
    );
    return undefined;
  }
  forbid(reader, item, others, `\`${from}\``, "Start a new item with `-`.");
  if (pair.value.kind === "blank") reader.diagnostics.report("empty_value", pair.key, from);
  if (from === "value") return { from, value: pair.value };
  const value = readExpression(pair.value);
  return value && { from, value };
}
