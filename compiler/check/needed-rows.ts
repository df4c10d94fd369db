// Where a 404 from a `let` lookup may count as no row: in rules that cannot pass without one. As an
// error, it would tell the model that the record does not exist, as opposed to being someone else's.
import { compareNumbers, type Num } from "../../runtime/values/number.js";
import type { Condition, Expr, LetLookup, RuleIr } from "./ir.js";
import { childrenOf } from "./lookup-sites.js";
import { unwrapped } from "./nodes.js";

export function acceptNotFound(rules: readonly RuleIr[]): void {
  const readers = new Map<LetLookup, RuleIr[]>();
  for (const rule of rules) {
    for (const lookup of [rule.body.condition, ...whenOf(rule)].flatMap(({ loads }) => loads)) {
      if (lookup.request.lookup.path === undefined) continue;
      readers.getOrInsert(lookup, []).push(rule);
    }
  }
  for (const [lookup, reading] of readers) acceptIn(reading, lookup);
}

function acceptIn(rules: readonly RuleIr[], lookup: LetLookup): void {
  const can = canBe(lookup);
  const needsRow = ({ body }: RuleIr): boolean => !can(body.condition.expr, true);
  const alwaysBlocks = rules
    .filter(needsRow)
    .some(({ body, onFail, reach }) => body.kind === "policy" && onFail === "block" && !reach[0]);
  const passing = alwaysBlocks ? [] : rules.filter((rule) => !needsRow(rule));
  const strict = nodesIn([...passing.map(({ body }) => body.condition), ...rules.flatMap(whenOf)]);
  for (const node of nodesIn(rules.map(({ body }) => body.condition))) {
    const counts = node.op === "letRows" && node.binding === lookup && node.use === "absence";
    if (counts && !strict.has(node)) Object.assign(node, { use: "count" });
  }
}

function whenOf({ body }: RuleIr): Condition[] {
  return body.kind === "check" && body.when ? [body.when] : [];
}

function nodesIn(conditions: readonly Condition[]): Set<Expr> {
  const nodes = new Set(conditions.map(({ expr }) => expr));
  for (const node of nodes) for (const child of childrenOf(node)) nodes.add(child);
  return nodes;
}

/** Whether a condition can have the value `wanted` when the lookup has no rows. In doubt, it can. */
function canBe(lookup: LetLookup): (expr: Expr, wanted: boolean) => boolean {
  // Through `let`, one condition may stand in exponentially many places.
  const known = [new Map<Expr, boolean>(), new Map<Expr, boolean>()] as const;
  const can = (given: Expr, wanted: boolean): boolean => {
    const [expr, answers] = [unwrapped(given), known[wanted ? 1 : 0]];
    return answers.getOrInsertComputed(expr, () => workOut(expr, wanted));
  };
  const isEmpty = (given: Expr | undefined): boolean => {
    const list = given && unwrapped(given);
    if (list?.op === "list") return list.items.length === 0;
    if (list?.op === "letRows") return list.binding === lookup;
    return list?.op === "macro" && ["map", "filter"].includes(list.macro) && isEmpty(list.range);
  };
  const numberOf = (given: Expr): Num | undefined => {
    const expr = unwrapped(given);
    if (expr.op === "number") return expr.value;
    if (expr.op === "macro" && expr.macro === "count" && isEmpty(expr.range)) return 0;
    return expr.op === "call" && expr.operation === "size" && isEmpty(expr.args[0]) ? 0 : undefined;
  };

  const compares = (sides: Record<"left" | "right", Expr>, by: string): boolean | undefined => {
    const [left, right] = [numberOf(sides.left), numberOf(sides.right)];
    if (left === undefined || right === undefined) return undefined;
    return by.includes("<=>".charAt(Math.sign(compareNumbers(left, right)) + 1));
  };

  function workOut(expr: Expr, wanted: boolean): boolean {
    switch (expr.op) {
      case "literal":
        return expr.value !== !wanted;
      case "not":
        return can(expr.operand, !wanted);
      case "logic":
        return expr.operands[(expr.operator === "&&") === wanted ? "every" : "some"]((operand) =>
          can(operand, wanted),
        );
      case "conditional":
        return [true, false].some(
          (way) => can(expr.condition, way) && can(way ? expr.ifTrue : expr.ifFalse, wanted),
        );
      case "macro":
        if (expr.macro === "everyRow") return !wanted || can(expr.body, true);
        return !isEmpty(expr.range) || wanted === (expr.macro === "all");
      case "among":
        return !isEmpty(expr.container) || !wanted;
      case "equal":
        if (isEmpty(expr.left) && isEmpty(expr.right)) return wanted;
        if (expr.left.type.kind === "boolean" && expr.right.type.kind === "boolean")
          return [true, false].some(
            (left) => can(expr.left, left) && can(expr.right, left === wanted),
          );
        return compares(expr, "=") !== !wanted;
      case "order":
        return compares(expr, expr.operator) !== !wanted;
      default:
        return true;
    }
  }
  return can;
}
