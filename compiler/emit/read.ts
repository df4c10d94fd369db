import type { Expr, ExprOf, Origin } from "../check/ir.js";
import type { Block } from "./block.js";
import { identifier, literal, ts, type Code } from "./code.js";
import { emit } from "./expression.js";
import { camel } from "./names.js";

export function blameOf({ blame }: Origin): Code[] {
  return blame ? [literal(blame)] : [];
}

/** A run-time type check. One on an input gets a name, so that the predicate reads like its rule. */
export function emitRead(block: Block, expr: ExprOf<"read">): Code {
  const { value, as, type, blame } = expr;
  const subject = emit(block, value);
  const check = (reader: string, ...more: Code[]): Code =>
    ts`rt.${identifier(reader)}(${[subject, ...more, ...blameOf(expr)]})`;
  const hint = blame?.replace(/^\w+\./, "") ?? "";
  let code;
  if (typeof as !== "string") code = check("either", ts`[${as.map(literal)}]`);
  else if (as === "flag") code = ts`rt.flag(${subject})`;
  else if (as !== "type") code = check(as);
  else if (type.options)
    code = check(
      "option",
      block.rule.tool.constant([hint, "options"], ts`[${type.options.map(literal)}]`),
    );
  else code = check(type.integer ? "integer" : type.kind);
  return blame && as !== "elements" && isPath(value)
    ? block.constant(nameFor(hint), code)
    : block.reuse(code);
}

function isPath(expr: Expr): boolean {
  if (expr.op === "field") return expr.name.op === "literal";
  return expr.op === "input" || expr.op === "variable" || expr.op === "peek";
}

/** `price` for `items[].price`, and `itemId` for `item_ids[]`. */
function nameFor(path: string): string {
  const last = path.slice(path.lastIndexOf(".") + 1);
  return camel(last.replace(/(?<=\w\w[^s])s(?:\[\])+$/, ""));
}
