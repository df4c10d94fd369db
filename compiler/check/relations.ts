import type { Node, NodeOf, Ordering, Relation } from "../../grammar/ast.js";
import type { Leniency } from "../../runtime/values/compare.js";
import { parseNumber } from "../../runtime/values/number.js";
import type { Kind } from "../../runtime/values/read.js";
import { isNull } from "./access.js";
import { expect, expectContainer, expectOneOf, mismatch } from "./coerce.js";
import { checkNode } from "./expression.js";
import type { Expr } from "./ir.js";
import {
  call,
  checked,
  listLiteral,
  logic,
  not,
  textOf,
  withCheckedElements,
  writesNull,
} from "./nodes.js";
import { refuseImpossible } from "./possible-values.js";
import { invalid, type Scope } from "./scope.js";
import { describe, elementOf, isScalar, plain, type Type } from "./types.js";

const ORDERED: readonly Kind[] = ["number", "string", "timestamp", "duration", "boolean"];

interface Operand {
  readonly expr: Expr;
  readonly node: Node;
}

export function checkRelation(scope: Scope, node: NodeOf<"relation">): Expr {
  const operands = checkOperands(scope, node);
  if (node.operators.length > 1 && isAmbiguous(node, operands))
    return scope.fail("ambiguous_chain", node);
  return logic(
    "&&",
    node.operators.map((operator, i) => {
      const [left, right] = operands.slice(i, i + 2) as [Operand, Operand];
      if (left.expr.op === "invalid" || right.expr.op === "invalid") return invalid();
      const span = scope.span({ start: left.node.start, end: right.node.end });
      return { ...relate(scope, operator, left, right), span };
    }),
  );
}

/** Sums go last: what they are compared with tells `a + b` on text from `a + b` on numbers. */
function checkOperands(
  scope: Scope,
  { operands: nodes, operators }: NodeOf<"relation">,
): Operand[] {
  const isContainer = (i: number): boolean => operators[i - 1]?.endsWith("in") ?? false;
  const early = nodes.map((node, i) =>
    node.kind === "arithmetic"
      ? undefined
      : checkNode(scope, node, isContainer(i) ? "list" : undefined),
  );
  const hint = early
    .map((expr, i) => expr && (isContainer(i) ? memberKind(expr.type) : kindOf(expr.type)))
    .find(Boolean);
  return nodes.map((node, i) => ({
    node,
    expr: early[i] ?? checkNode(scope, node, isContainer(i) ? "list" : hint),
  }));
}

function memberKind(container: Type): Kind | undefined {
  return container.kind === "object" ? "string" : kindOf(elementOf(container));
}

/** A middle operand is evaluated twice, so a chain inside one would double the work at each level. */
function isAmbiguous({ operators }: NodeOf<"relation">, operands: readonly Operand[]): boolean {
  const equality = operators.some((operator) => !/[<>]/.test(operator));
  const condition = operands.slice(2).some(({ expr }) => expr.type.kind === "boolean");
  return (equality && condition) || operands.slice(1, -1).some(({ node }) => holds(node, isChain));
}

function holds(part: unknown, test: (node: Node) => boolean): boolean {
  if (typeof part !== "object" || part === null) return false;
  return (
    ("kind" in part && test(part as Node)) ||
    Object.values(part).some((inner) => holds(inner, test))
  );
}

function isChain(node: Node): boolean {
  return node.kind === "relation" && node.operators.length > 1;
}

function listsNull(node: Node): boolean {
  return (
    node.kind === "list" &&
    node.items.some((item) => item.kind === "literal" && item.value === null)
  );
}

function kindOf({ kind }: Type): Kind | undefined {
  return kind === "unknown" || kind === "null" ? undefined : kind;
}

function relate(scope: Scope, operator: Relation, left: Operand, right: Operand): Expr {
  switch (operator) {
    case "==":
      return equality(scope, left, right);
    case "!=":
      return not(equality(scope, left, right));
    case "in":
      return membership(scope, left, right);
    case "not in":
      return not(membership(scope, left, right));
    default:
      return ordering(scope, operator, left, right);
  }
}

/** The type to hold both sides to. A literal's comes first, so that errors point at the input. */
function commonKind(left: Expr, right: Expr): Kind | undefined {
  const leads =
    right.op === "literal" ||
    right.op === "number" ||
    right.op === "now" ||
    right.type.kind === "boolean";
  const [first, second] = leads && left.op !== "literal" ? [right, left] : [left, right];
  const kind = kindOf(first.type) ?? kindOf(second.type);
  // `amount <= "200"` is a slip in the literal.
  return second.type.kind === "number" && first.op === "literal" && kind === "string"
    ? "number"
    : kind;
}

/** Source data is not held to a type: it may store 42 as "42". */
function isLoose({ stored, type }: Expr): boolean {
  return stored === true && !isScalar(type) && type.kind !== "timestamp";
}

function leniencyFor(left: Operand, right: Operand): Leniency {
  return {
    stored: isLoose(left.expr) || isLoose(right.expr),
    nulls: writesNull(left.expr) || writesNull(right.expr),
  };
}

function isNullLiteral(expr: Expr): boolean {
  return expr.op === "literal" && expr.value === null;
}

function comparable(scope: Scope, { expr, node }: Operand, kind: Kind | undefined): Expr {
  const asStored =
    isLoose(expr) && expr.type.kind === "unknown" && kind !== "list" && kind !== "object";
  return kind === undefined || asStored ? checked(expr) : expect(scope, expr, kind, node);
}

function equality(scope: Scope, left: Operand, right: Operand): Expr {
  if (isNullLiteral(right.expr)) return isNull(left.expr);
  if (isNullLiteral(left.expr)) return isNull(right.expr);
  const kind = commonKind(left.expr, right.expr);
  const [a, b] = [comparable(scope, left, kind), comparable(scope, right, kind)];
  checkOption(scope, a.type, right);
  checkOption(scope, b.type, left);
  refuseImpossible(scope, left.expr, right.expr);
  refuseImpossible(scope, right.expr, left.expr);
  if (a.type.kind === "list" && b.type.kind === "list") {
    const [ours, theirs] = [kindOf(elementOf(a.type)), kindOf(elementOf(b.type))];
    if (ours && theirs && ours !== theirs) {
      return scope.fail(
        "type_mismatch",
        right.node,
        `each element to be ${describe([ours])}`,
        `a list where each is ${describe([theirs])}`,
      );
    }
    for (const item of itemsOf(right)) checkOption(scope, elementOf(a.type), item);
  }
  const leniency = leniencyFor(left, right);
  const whole = (expr: Expr): Expr => (leniency.nulls ? expr : withCheckedElements(expr));
  return { op: "equal", left: whole(a), right: whole(b), leniency, type: plain("boolean") };
}

function ordering(scope: Scope, operator: Ordering, left: Operand, right: Operand): Expr {
  // In `amount <= "200"` the quotes must not make the amount text, for "1000" would pass.
  const untyped = isNumeral(right.expr) ? left.expr : isNumeral(left.expr) ? right.expr : undefined;
  if (untyped?.type.inferred && untyped.type.kind === "unknown") {
    scope.infer(untyped.type, "number", true);
    if (scope.tool.inference.stage === "firm") return invalid();
  }
  const kind = commonKind(left.expr, right.expr);
  const side = ({ expr, node }: Operand): Expr => {
    if (expr.type.kind !== "unknown" && !ORDERED.includes(expr.type.kind as Kind))
      return mismatch(scope, expr, ORDERED.slice(0, 4), node);
    // Stored text may be a time or a number, which the alphabet would put in the wrong order.
    if (kind === undefined || (kind === "string" && isLoose(expr))) return checked(expr);
    return ORDERED.includes(kind)
      ? expect(scope, expr, kind, node)
      : expectOneOf(scope, expr, ORDERED, node);
  };
  return { op: "order", operator, left: side(left), right: side(right), type: plain("boolean") };
}

function isNumeral(expr: Expr): boolean {
  return parseNumber(textOf(expr) ?? "") !== undefined;
}

function membership(scope: Scope, needle: Operand, haystack: Operand): Expr {
  // `x in [null, "a"]` is a comparison with null first.
  const items = itemsOf(haystack);
  const others = items.filter(({ expr }) => !isNullLiteral(expr));
  if (others.length < items.length && haystack.node.kind === "list") {
    // The needle is evaluated twice, so nesting would double the work at each level.
    if (holds(needle.node, listsNull))
      return scope.fail("too_complex", needle.node, "one `in [null, …]` on a value");
    const rest = {
      expr: listLiteral(others.map(({ expr }) => expr)),
      node: { ...haystack.node, items: others.map(({ node }) => node) },
    };
    return logic("||", [isNull(needle.expr), membership(scope, needle, rest)]);
  }
  const emptyMap = haystack.expr.op === "map" && haystack.expr.entries.length === 0;
  const container = expectContainer(
    scope,
    emptyMap ? listLiteral([]) : haystack.expr,
    haystack.node,
  );
  if (container.type.kind === "object") {
    return call("hasKey", "boolean", container, expect(scope, needle.expr, "string", needle.node));
  }
  const element = elementOf(container.type);
  const needleKind = kindOf(needle.expr.type);
  if (needleKind) scope.infer(element, needleKind);
  const value =
    needle.expr.type.kind === "null" ? needle.expr : comparable(scope, needle, kindOf(element));
  checkOption(scope, element, needle);
  refuseImpossible(scope, needle.expr, haystack.expr);
  for (const item of items) {
    const kind = kindOf(item.expr.type);
    // In a list of mixed types, a later element of another type could never be reached without an error.
    if (needleKind && kind && kind !== needleKind && element.kind === "unknown")
      mismatch(scope, item.expr, [needleKind], item.node);
    checkOption(scope, value.type, item);
  }
  const leniency = leniencyFor(needle, { ...haystack, expr: container });
  return {
    op: "among",
    needle: value,
    container: leniency.nulls ? container : withCheckedElements(container),
    leniency,
    type: plain("boolean"),
  };
}

function itemsOf({ expr, node }: Operand): Operand[] {
  if (expr.op !== "list" || node.kind !== "list") return [];
  return expr.items.map((item, i) => ({ expr: item, node: node.items[i] ?? node }));
}

function checkOption(scope: Scope, { options, kind }: Type, { expr, node }: Operand): void {
  if (!options || (expr.op !== "literal" && expr.op !== "number") || expr.type.kind !== kind)
    return;
  if (!options.some((option) => option === expr.value)) {
    scope.fail("not_an_option", node, String(expr.value), options.map(String));
  }
}
