// A checked expression as TypeScript. Every compound is put in parentheses; Prettier drops the
// needless ones.
import type { Expr, ExprOf } from "../check/ir.js";
import { textOf } from "../check/nodes.js";
import type { Block } from "./block.js";
import { identifier, joined, key, literal, member, ts, type Code } from "./code.js";
import { emitAmong, emitEqual, emitOrder } from "./comparison.js";
import { helpers, type Helper } from "./helpers.js";
import { emitLet } from "./lets.js";
import { camel } from "./names.js";
import { blameOf, emitRead } from "./read.js";

export function emit(block: Block, expr: Expr): Code {
  const { tool } = block.rule;
  switch (expr.op) {
    case "invalid":
      throw new Error("A rule set with errors reached the emitter.");
    case "literal":
      return literal(expr.value);
    case "number":
      return typeof expr.value === "number"
        ? ts`(${literal(expr.value)})`
        : tool.constant(
            [...block.rule.hints, "number"],
            ts`rt.exact(${literal(expr.value.digits)})`,
          );
    case "list":
      return ts`[${emitAll(block, expr.items)}]`;
    case "map":
      return emitMap(block, expr);
    case "input":
      return isInherited(expr.name)
        ? ts`rt.own(${tool.input(expr.root)}, ${literal(expr.name)})`
        : member(tool.input(expr.root), expr.name);
    case "variable":
      return block.use(expr.variable);
    case "let":
      return ts`${emitLet(tool, expr.binding)}()`;
    case "letRows":
      return ts`${emitLet(tool, expr.binding)}.rows(${literal(expr.use)})`;
    case "now":
      return ts`call.now`;
    case "field":
      return emitField(block, expr);
    case "peek":
      return ts`rt.peek(${[emit(block, expr.target), literal(expr.name), ...blameOf(expr.target)]})`;
    case "item":
      return ts`rt.item(${[...emitAll(block, [expr.target, expr.index]), ...blameOf(expr)]})`;
    case "read":
      return emitRead(block, expr);
    case "not":
      return emitNegated(block, expr.operand);
    case "logic": {
      const operands = expr.operands.map((operand, i) =>
        emit(i === 0 ? block : block.maybe(), operand),
      );
      return ts`(${joined(operands, expr.operator === "&&" ? ts` && ` : ts` || `)})`;
    }
    case "conditional": {
      const condition = emit(block, expr.condition);
      return ts`(${condition} ? ${emit(block.maybe(), expr.ifTrue)} : ${emit(block.maybe(), expr.ifFalse)})`;
    }
    case "equal":
      return emitEqual(block, expr, false);
    case "among":
      return emitAmong(block, expr);
    case "order":
      return emitOrder(block, expr);
    case "call":
      return emitCall(block, expr);
    case "macro":
      return emitMacro(block, expr);
  }
}

export function emitAll(block: Block, exprs: readonly Expr[]): Code[] {
  return exprs.map((expr) => emit(block, expr));
}

export function emitNegated(block: Block, condition: Expr): Code {
  if (condition.op === "not") return emit(block, condition.operand);
  return condition.op === "equal"
    ? emitEqual(block, condition, true)
    : ts`(!${emit(block, condition)})`;
}

/** Only such a name needs the slower own-property test. */
export function isInherited(name: string): boolean {
  return name in Object.prototype;
}

function emitField(block: Block, { target, name, blame }: ExprOf<"field">): Code {
  const [object, field] = [emit(block, target), emit(block, name)];
  if (!blame) return ts`rt.field(${object}, ${field})`;
  const text = textOf(name);
  return text === undefined || isInherited(text)
    ? ts`rt.own(${object}, ${field})`
    : ts`${object}[${field}]`;
}

function emitMap(block: Block, { entries }: ExprOf<"map">): Code {
  if (entries.some(([name]) => textOf(name) === undefined)) {
    return ts`rt.mapOf(${entries.map((entry) => ts`[${emitAll(block, entry)}]`)})`;
  }
  return ts`({ ${entries.map(([name, value]) => ts`${key(textOf(name) ?? "")}: ${emit(block, value)}`)} })`;
}

function emitCall(block: Block, { operation, args }: ExprOf<"call">): Code {
  const { tool, hints } = block.rule;
  const codes = emitAll(block, args);
  const [first = ts``, second = ts``] = codes;
  const call = (helper: Helper, ...given: Code[]): Code =>
    ts`${tool.module.helper(helper)}(${given})`;
  switch (operation) {
    case "dyn":
      return first;
    case "concatText":
      return ts`(${first} + ${second})`;
    case "concatLists":
      return ts`[...${first}, ...${second}]`;
    case "startsWith":
    case "endsWith":
      return ts`${member(first, operation)}(${second})`;
    case "contains":
      return ts`${first}.includes(${second})`;
    case "matches":
      return ts`${tool.constant([...hints, "pattern"], call("re2.compile", second))}.test(${first})`;
    default: {
      if (operation === "size" && args[0]?.type.kind === "list") return ts`${first}.length`;
      const code = call(helpers[operation], ...codes);
      const spelledOut =
        (operation === "timestamp" || operation === "duration") && textOf(args[0]) !== undefined;
      return spelledOut ? tool.constant([...hints, operation], code) : code;
    }
  }
}

function emitMacro(
  outer: Block,
  { macro, range, element, key, pairs, body }: ExprOf<"macro">,
): Code {
  const list = emit(outer, range);
  const block = outer.inner();
  for (const variable of key ? [key, element] : [element])
    block.declare(variable, camel(variable.name));
  // A body that only reads its element needs no constant for it.
  const result = emit(body.op === "read" ? block.maybe() : block, body);
  const parameters =
    key && pairs
      ? ts`[${block.parameter(key)}, ${block.parameter(element)}]`
      : [block.parameter(element), ...(key && block.isUsed(key) ? [block.parameter(key)] : [])];
  return ts`rt.${identifier(macro)}(${list}, (${parameters}) => ${arrowBody(block, result)})`;
}

export function arrowBody(block: Block, result: Code): Code {
  return block.isEmpty ? result : ts`{\n${block.code}\nreturn ${result};\n}`;
}
