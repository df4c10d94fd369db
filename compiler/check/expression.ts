import type { Node, NodeOf, Range } from "../../grammar/ast.js";
import { MAX_DEPTH, parseExpression, type Parsed } from "../../grammar/parse.js";
import type { Kind } from "../../runtime/values/read.js";
import type { Text } from "../read/tree.js";
import { fieldOf, subscript } from "./access.js";
import { checkArithmetic, checkNegation } from "./arithmetic.js";
import { checkCall } from "./calls.js";
import { expect, isUniqueCall } from "./coerce.js";
import type { Condition, Expr } from "./ir.js";
import { checkMap, checkNumber } from "./literals.js";
import { checkInput, checkName } from "./names.js";
import { carried, commonOrigin, commonType, listLiteral, literal, logic, not } from "./nodes.js";
import { checkRelation } from "./relations.js";
import { invalid, whole, type Scope } from "./scope.js";
import { describe } from "./types.js";

const MAX_OPERANDS = 1_000;

/** Types are inferred over several passes, but each text is parsed once. */
const parsed = new WeakMap<Text, Parsed>();

/** Checks the scope's text as an expression of any type. */
export function checkValue(scope: Scope, hint?: Kind): Condition {
  const node = parse(scope);
  const expr = node ? checkNode(scope, node, hint) : invalid();
  return { expr, quote: scope.text.value.trim().split(/\r?\n/), loads: [...scope.reads.loads] };
}

export function checkCondition(scope: Scope): Condition {
  const { expr, ...rest } = checkValue(scope, "boolean");
  const fits = ["boolean", "unknown"].includes(expr.type.kind) || isUniqueCall(expr);
  const at = whole(scope.text);
  return {
    ...rest,
    expr: fits
      ? expect(scope, expr, "boolean", at)
      : scope.fail("not_a_condition", at, describe(expr.type)),
  };
}

function parse(scope: Scope): Node | undefined {
  const { text } = scope;
  const result = parsed.getOrInsertComputed(text, () => parseExpression(text.value));
  if (result.status === "too deep") tooDeep(scope, whole(text));
  if (result.status === "invalid") scope.fail("syntax", result.at, result.message);
  if (result.status !== "parsed") return undefined;
  if (text.folded) for (const comment of result.comments) scope.fail("folded_comment", comment);
  return result.node;
}

export function tooDeep(scope: Scope, at: Range): Expr {
  return scope.fail("too_complex", at, `${MAX_DEPTH} levels of depth`);
}

/** `hint` is the type that the result is compared with, for operators that have several. */
export function checkNode(scope: Scope, node: Node, hint?: Kind): Expr {
  const { depth } = scope.tool;
  if (depth.current > MAX_DEPTH) return tooDeep(scope, node);
  if ("operands" in node && node.operands.length > MAX_OPERANDS) {
    return scope.fail("too_complex", node, "1,000 operands");
  }
  // With computed keys, the entries become the arguments of one call.
  if (node.kind === "map" && node.entries.length > MAX_OPERANDS) {
    if (node.entries.some(({ key }) => key.kind !== "literal"))
      return scope.fail("too_complex", node, "1,000 entries in a map with computed keys");
  }
  depth.deepest = Math.max(depth.deepest, ++depth.current);
  const expr = checkByKind(scope, node, hint);
  depth.current--;
  return { ...expr, span: scope.span(node) };
}

export function checkAs(scope: Scope, node: Node, kind: Kind): Expr {
  return expect(scope, checkNode(scope, node, kind), kind, node);
}

function checkByKind(scope: Scope, node: Node, hint: Kind | undefined): Expr {
  switch (node.kind) {
    case "literal":
      return literal(node.value);
    case "number":
      return checkNumber(scope, node.text, node);
    case "name":
      return checkName(scope, node);
    case "list":
      return listLiteral(node.items.map((item) => carried(checkNode(scope, item))));
    case "map":
      return checkMap(scope, node);
    case "field":
      return (
        checkInput(scope, node.target, node.name.text, node.name) ??
        fieldOf(
          scope,
          checkNode(scope, node.target),
          literal(node.name.text),
          node.target,
          node.name,
        )
      );
    case "index":
      return checkIndex(scope, node);
    case "call":
      return checkCall(scope, node);
    case "not":
      return not(checkAs(scope, node.operand, "boolean"));
    case "negate":
      return checkNegation(scope, node);
    case "arithmetic":
      return checkArithmetic(scope, node, hint);
    case "relation":
      return checkRelation(scope, node);
    case "logic":
      return logic(
        node.operator,
        node.operands.map((operand) => checkAs(scope, operand, "boolean")),
      );
    case "conditional":
      return checkConditional(scope, node, hint);
  }
}

function checkIndex(scope: Scope, { target, index }: NodeOf<"index">): Expr {
  const name = index.kind === "literal" ? index.value : undefined;
  const input = typeof name === "string" ? checkInput(scope, target, name, index) : undefined;
  return (
    input ??
    subscript(scope, checkNode(scope, target, "list"), checkNode(scope, index), target, index)
  );
}

function checkConditional(scope: Scope, node: NodeOf<"conditional">, hint: Kind | undefined): Expr {
  const condition = checkAs(scope, node.condition, "boolean");
  const [yes, no] = [checkNode(scope, node.ifTrue, hint), checkNode(scope, node.ifFalse, hint)];
  const wantsCondition = [hint, yes.type.kind, no.type.kind].includes("boolean");
  const kinds = [yes, no].map((expr) =>
    wantsCondition && isUniqueCall(expr) ? "boolean" : expr.type.kind,
  );
  const kind = kinds.includes("null")
    ? undefined
    : kinds.find((one): one is Kind => one !== "unknown");
  const branch = (expr: Expr, at: Range): Expr =>
    carried(
      kind && !(expr.stored && expr.type.kind === "unknown") ? expect(scope, expr, kind, at) : expr,
    );
  const [ifTrue, ifFalse] = [branch(yes, node.ifTrue), branch(no, node.ifFalse)];
  const type = commonType([ifTrue, ifFalse]);
  return {
    op: "conditional",
    condition,
    ifTrue,
    ifFalse,
    type,
    ...commonOrigin([ifTrue, ifFalse]),
  };
}
