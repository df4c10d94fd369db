import type { Arithmetic, NodeOf } from "../../grammar/ast.js";
import { negate } from "../../runtime/language/decimal.js";
import type { Kind } from "../../runtime/values/read.js";
import { expect, mismatch } from "./coerce.js";
import { checkNode } from "./expression.js";
import type { Expr } from "./ir.js";
import { call, commonOrigin, commonType, numberLiteral, withCheckedElements } from "./nodes.js";
import type { Operation } from "./operations.js";
import { invalid, type Scope } from "./scope.js";

type Overload = readonly [left: Kind, right: Kind, result: Kind, operation: Operation];

/** Where the operands' types leave a choice, the first that fits is taken. */
const overloads: Record<Arithmetic, readonly Overload[]> = {
  "+": [
    ["number", "number", "number", "add"],
    ["string", "string", "string", "concatText"],
    ["list", "list", "list", "concatLists"],
    ["timestamp", "duration", "timestamp", "after"],
    ["duration", "timestamp", "timestamp", "after"],
    ["duration", "duration", "duration", "addDurations"],
  ],
  "-": [
    ["number", "number", "number", "subtract"],
    ["timestamp", "timestamp", "duration", "since"],
    ["timestamp", "duration", "timestamp", "before"],
    ["duration", "duration", "duration", "subtractDurations"],
  ],
  "*": [["number", "number", "number", "multiply"]],
  "/": [["number", "number", "number", "divide"]],
  "%": [["number", "number", "number", "remainder"]],
};

export function checkArithmetic(
  scope: Scope,
  node: NodeOf<"arithmetic">,
  hint: Kind | undefined,
): Expr {
  const passed = hint === "string" || hint === "list" ? hint : undefined;
  const [left, right] = [checkNode(scope, node.left, passed), checkNode(scope, node.right, passed)];
  if (left.op === "invalid" || right.op === "invalid") return invalid();
  const fits = ({ type }: Expr, kind: Kind): boolean =>
    type.kind === kind || type.kind === "unknown";
  const all = overloads[node.operator];
  const byLeft = all.filter(([kind]) => fits(left, kind));
  const fitting = byLeft.filter(([, kind]) => fits(right, kind));
  const chosen = fitting.find(([, , result]) => result === hint) ?? fitting[0];
  if (chosen === undefined) {
    return byLeft.length === 0
      ? mismatch(scope, left, [...new Set(all.map(([kind]) => kind))], node.left)
      : mismatch(scope, right, [...new Set(byLeft.map(([, kind]) => kind))], node.right);
  }
  const [leftKind, rightKind, result, operation] = chosen;
  // With a choice left, another rule may yet settle a type, so this one must not.
  if (fitting.length > 1 && result !== hint && scope.tool.inference.stage === "firm") {
    scope.tool.inference.guessWanted = true;
    return invalid();
  }
  const operands = [
    expect(scope, left, leftKind, node.left),
    expect(scope, right, rightKind, node.right),
  ];
  if (result === "list") {
    const lists = operands.map((list) => withCheckedElements(list));
    return {
      ...call(operation, commonType(lists), ...lists),
      ...commonOrigin(lists),
    };
  }
  return call(
    operation,
    result,
    ...(rightKind === "timestamp" && leftKind === "duration" ? operands.reverse() : operands),
  );
}

export function checkNegation(scope: Scope, node: NodeOf<"negate">): Expr {
  const operand = checkNode(scope, node.operand);
  if (operand.op === "number") return numberLiteral(negate(operand.value));
  const kind = operand.type.kind === "duration" ? "duration" : "number";
  return call(
    kind === "duration" ? "negateDuration" : "negate",
    kind,
    expect(scope, operand, kind, node.operand),
  );
}
