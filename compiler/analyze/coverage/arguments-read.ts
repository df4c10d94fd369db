// Which parts of the arguments can change a rule's result.
import type { Step } from "../../../grammar/path.js";
import type { Expr, ExprOf, LetValue, LimitIr, RuleIr, Variable } from "../../check/ir.js";
import { textOf } from "../../check/nodes.js";

type Place = readonly Step[];

export interface Use {
  readonly place: Place;
  /** `size` says nothing of what is inside a list or an object. */
  readonly of: "value" | "size";
}

/** The result of a condition that helps its rule to pass, where only one does. */
type Wanted = boolean | undefined;

export function argumentsRead(rule: RuleIr | LimitIr): Use[] {
  const tracer = new Tracer();
  if (!("body" in rule)) {
    for (const expr of [rule.amount, ...rule.per]) tracer.use(expr);
    return tracer.uses;
  }
  for (const step of rule.reach) if (step.kind === "each") tracer.bind(step.element, step.list);
  const { body } = rule;
  if (body.kind === "check") {
    if (body.when) tracer.use(body.when.expr, false);
    for (const value of body.request.values) tracer.use(value);
  }
  tracer.use(body.condition.expr, true);
  return tracer.uses;
}

/** Follows each value back to its argument. A step into a value is no use of the rest of it. */
class Tracer {
  readonly uses: Use[] = [];
  readonly #variables = new Map<Variable, Place | undefined>();
  /** Each is traced once, since names that repeat each other double the work at every level. */
  readonly #lets = new Map<LetValue, Map<Wanted, Place | undefined>>();

  use(expr: Expr, wanted?: Wanted, of: Use["of"] = "value"): undefined {
    const place = this.#trace(expr, wanted);
    if (place) this.uses.push({ place, of });
  }

  bind(element: Variable, list: Expr): Place | undefined {
    const place = this.#trace(list);
    this.#variables.set(element, place && [...place, { kind: "each" }]);
    return place;
  }

  #useAll(parts: readonly Expr[], wanted?: Wanted): undefined {
    for (const part of parts) this.use(part, wanted);
  }

  #step(target: Expr, step: Step): Place | undefined {
    const place = this.#trace(target);
    return place && [...place, step];
  }

  /** The part of the arguments that the expression is, if it is one. */
  #trace(expr: Expr, wanted?: Wanted): Place | undefined {
    switch (expr.op) {
      case "invalid":
      case "literal":
      case "number":
      case "now":
        return undefined;
      case "input":
        return expr.root === "args" ? [{ kind: "field", name: expr.name }] : undefined;
      case "variable":
        return this.#variables.get(expr.variable);
      case "read":
        return this.#trace(expr.value, wanted);
      case "peek":
        return this.#step(expr.target, { kind: "field", name: expr.name });
      case "field": {
        const name = textOf(expr.name);
        return name === undefined
          ? this.#useAll([expr.target, expr.name])
          : this.#step(expr.target, { kind: "field", name });
      }
      case "item":
        this.use(expr.index);
        // `items[0]` leaves the other elements unread.
        return this.#step(
          expr.target,
          expr.index.op === "number"
            ? { kind: "at", index: Number(expr.index.value) }
            : { kind: "each" },
        );
      case "let":
        return this.#traceLet(expr.binding, wanted);
      case "letRows":
        return this.#useAll(expr.binding.request.values);
      case "macro":
        return this.#traceMacro(expr, wanted);
      case "call":
        return this.#traceCall(expr, wanted);
      case "not":
        return this.use(expr.operand, wanted === undefined ? undefined : !wanted);
      case "logic":
        return this.#useAll(expr.operands, wanted);
      case "conditional":
        this.use(expr.condition);
        return this.#useAll([expr.ifTrue, expr.ifFalse], wanted);
      case "list":
        return this.#useAll(expr.items);
      case "map":
        return this.#useAll(expr.entries.flat());
      case "equal":
      case "order":
        return this.#useAll([expr.left, expr.right]);
      case "among":
        return this.#useAll([expr.needle, expr.container]);
    }
  }

  #traceLet(binding: LetValue, wanted: Wanted): Place | undefined {
    const traced = this.#lets.getOrInsertComputed(binding, () => new Map());
    return traced.getOrInsertComputed(wanted, () => this.#trace(binding.value.expr, wanted));
  }

  #traceMacro({ macro, range, element, body }: ExprOf<"macro">, wanted: Wanted): Place | undefined {
    const list = this.bind(element, range);
    this.use(body, macro === "all" || macro === "exists" ? wanted : undefined);
    if (macro === "filter") return list;
    return macro === "find" ? this.#variables.get(element) : undefined;
  }

  #traceCall({ operation, args }: ExprOf<"call">, wanted: Wanted): undefined {
    for (const arg of args) {
      // To forbid an argument protects it. To demand it, or ask if it is there, leaves its value free.
      if ((operation === "isGiven" || operation === "isSingleGiven") && wanted !== false)
        this.#trace(arg);
      else if (operation === "isNull" && wanted !== true) this.#trace(arg);
      else this.use(arg, undefined, operation === "size" ? "size" : "value");
    }
  }
}
