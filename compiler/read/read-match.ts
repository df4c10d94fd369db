import { quoted } from "../diagnostics/entry.js";
import { forbid, readExpression, type Reader } from "./reader.js";
import { COLUMN_OPS, ORDER_OPS } from "./rules-schema.js";
import type { ColumnOp, MatchSpec, Operand } from "./spec.js";
import { choiceAt, itemsOf, numberAt, textAt, valueAt, type Mapping, type Tree } from "./tree.js";
import { reportBlank } from "./validate.js";

const OPERANDS = ["value", "ctx", "arg", "now"] as const;
const INPUT = /^(ctx|args)\.([A-Za-z_][\w.]*)$/;
const PLACEHOLDER = /^(?:\{([A-Za-z_][\w.]*)\}|%\(([\w.]+)\)s)$/;

export function readMatch(reader: Reader, item: Tree): MatchSpec | undefined {
  if (item.kind !== "map" || reader.flawed.has(item)) return undefined;
  const given = item.pairs.get("value");
  if (given?.value.kind === "blank") {
    reportBlank(reader.diagnostics, given.key, "value");
    return undefined;
  }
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
  reader.diagnostics.report(
    "invalid_match",
    item,
    "This item has no `column`, `rows` or `expr`.",
    "If it continues the item above, remove its `-`.",
  );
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
  if (from === "value") {
    for (const one of [pair.value, ...itemsOf(pair.value)]) refuseReference(reader, one, op);
    return { from, value: pair.value };
  }
  const value = readExpression(pair.value);
  const [, root, name] = INPUT.exec(value?.value ?? "") ?? [];
  if (value && root?.startsWith(from)) {
    reader.diagnostics.report(
      "invalid_match",
      value,
      `${quoted(from)} takes the name without ${quoted(`${root}.`)}.`,
      `Write ${quoted(`${from}: ${name}`)}.`,
    );
    return undefined;
  }
  return value && { from, value };
}

/**
 * `value: ctx.user_id` is only text, and under `ne` it would pass every row. Quotes show that text
 * is meant, except under the operators where the slip allows a call.
 */
function refuseReference({ diagnostics }: Reader, tree: Tree, op: ColumnOp): void {
  if (tree.kind !== "text") return;
  const inQuotes = /["']/.test(diagnostics.file.text.charAt(tree.start));
  if (inQuotes && op !== "ne" && op !== "not_in") return;
  const [, braced, bound] = PLACEHOLDER.exec(tree.value) ?? [];
  const [, root, name = braced ?? bound] = INPUT.exec(braced ?? bound ?? tree.value) ?? [];
  if (name === undefined) return;
  diagnostics.report(
    "invalid_match",
    tree,
    `The column would be compared with the text ${quoted(tree.value)}, not with what it names.`,
    `Write ${quoted(`${root === "ctx" ? "ctx" : "arg"}: ${name}`)} in place of \`value\`. If you mean the text, use \`expr\`.`,
  );
}
