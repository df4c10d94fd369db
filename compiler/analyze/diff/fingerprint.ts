// Equal fingerprints mean equal behaviour. Names, messages and layout are no part of one.
import { createHash } from "node:crypto";
import { numberText } from "../../../runtime/values/number.js";
import type { Expr, LetValue, Request, RuleIr, RuleSetIr, Variable } from "../../check/ir.js";
import { lookupKey } from "./lookup-key.js";

/** What stands for each variable that is bound outside the expression. */
export type Bindings = ReadonlyMap<Variable, string>;

export class Fingerprints {
  readonly #lets = new Map<LetValue, string>();

  constructor(private readonly ir: RuleSetIr) {}

  ofExpr(expr: Expr, outer: Bindings = new Map()): string {
    return digest(this.#describe(expr, outer, new Map()));
  }

  /** Of the condition alone, without `on_fail`. */
  ofRule({ reach, body }: RuleIr): string {
    const own = new Map<Variable, string>();
    const describe = (expr: Expr): unknown => this.#describe(expr, new Map(), own);
    const steps = reach.map((step) => {
      if (step.kind === "if") return ["if", describe(step.given)];
      const list = describe(step.list);
      bind(own, step.element, step.index);
      return ["each", list];
    });
    if (body.kind === "policy") return digest([steps, describe(body.condition.expr)]);
    const asking = [
      body.when && describe(body.when.expr),
      this.ofLookup(body.request),
      body.request.values.map(describe),
      body.operands.map(describe),
      body.use,
    ];
    bind(own, body.rows);
    return digest([steps, asking, describe(body.condition.expr)]);
  }

  ofLookup({ lookup }: Request): string {
    return lookupKey(lookup, this.ir);
  }

  #describe(expr: Expr, outer: Bindings, own: Map<Variable, string>): unknown {
    const all = (...parts: readonly Expr[]): unknown[] =>
      parts.map((part) => this.#describe(part, outer, own));
    switch (expr.op) {
      case "invalid":
      case "now":
        return [expr.op];
      case "literal":
        return [expr.op, expr.value];
      case "number":
        return [expr.op, numberText(expr.value)];
      case "list":
        return [expr.op, expr.items.flatMap((item) => all(item))];
      case "map":
        return [expr.op, expr.entries.map((entry) => all(...entry))];
      case "input":
        return [expr.op, expr.root, expr.name];
      case "variable":
        return [expr.op, own.get(expr.variable) ?? outer.get(expr.variable)];
      case "let":
        return this.#ofLet(expr.binding);
      case "letRows": {
        const { request } = expr.binding;
        return [expr.op, this.ofLookup(request), all(...request.values), expr.use];
      }
      case "field":
        return [expr.op, all(expr.target, expr.name), Boolean(expr.blame)];
      case "peek":
        return [expr.op, all(expr.target), expr.name];
      case "item":
        return [expr.op, all(expr.target, expr.index)];
      case "read": {
        const { kind, integer, options } = expr.type;
        const as = expr.as === "type" ? { kind, integer: Boolean(integer), options } : expr.as;
        return [expr.op, all(expr.value), as];
      }
      case "not":
        return [expr.op, all(expr.operand)];
      case "logic":
        return [expr.operator, expr.operands.flatMap((operand) => all(operand))];
      case "conditional":
        return [expr.op, all(expr.condition, expr.ifTrue, expr.ifFalse)];
      case "equal":
        return [expr.op, all(expr.left, expr.right), !expr.leniency.stored, !expr.leniency.nulls];
      case "among": {
        const { stored, nulls } = expr.leniency;
        return [expr.op, all(expr.needle, expr.container), !stored, !nulls];
      }
      case "order":
        return [
          expr.operator,
          all(expr.left, expr.right),
          expr.left.type.kind,
          expr.right.type.kind,
        ];
      case "call":
        return [expr.op, expr.operation, all(...expr.args)];
      case "macro": {
        const range = all(expr.range);
        bind(own, expr.element, ...(expr.key ? [expr.key] : []));
        return [expr.op, expr.macro, expr.pairs, range, all(expr.body)];
      }
    }
  }

  #ofLet(binding: LetValue): string {
    return this.#lets.getOrInsertComputed(binding, () => this.ofExpr(binding.value.expr));
  }
}

/** A node can be met twice, as the middle of a chain is. Its variables then keep their numbers. */
function bind(own: Map<Variable, string>, ...variables: Variable[]): void {
  for (const variable of variables) own.getOrInsert(variable, `#${own.size}`);
}

function digest(description: unknown): string {
  return createHash("sha256").update(JSON.stringify(description)).digest("base64");
}
