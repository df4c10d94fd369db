// Whether a condition can be true, and whether it can be false. Only "it cannot" is ever certain.
import type { Expr, ExprOf } from "../../check/ir.js";
import { call } from "../../check/nodes.js";
import { certainly, truthOfComparison, valueIsIn, type Truth } from "./comparisons.js";
import { both, either, NOTHING_KNOWN } from "./facts.js";
import { Terms } from "./terms.js";
import { above, oneOf } from "./value-set.js";

/** The conditions of one tool. */
export class Truths {
  readonly #terms = new Terms();
  readonly #known = new Map<Expr, Truth>();

  of(expr: Expr): Truth {
    return this.#known.getOrInsertComputed(expr, () => this.#derive(expr));
  }

  #derive(expr: Expr): Truth {
    switch (expr.op) {
      case "let":
        return this.of(expr.binding.value.expr);
      case "not":
        return opposite(this.of(expr.operand));
      case "logic":
        return expr.operands.map((one) => this.of(one)).reduce(expr.operator === "&&" ? and : or);
      case "conditional": {
        if (expr.type.kind !== "boolean") return this.#opaque(expr);
        const condition = this.of(expr.condition);
        const [yes, no] = [this.of(expr.ifTrue), this.of(expr.ifFalse)];
        const through = (result: keyof Truth): Truth["ifTrue"] =>
          either(both(condition.ifTrue, yes[result]), both(condition.ifFalse, no[result]));
        return { ifTrue: through("ifTrue"), ifFalse: through("ifFalse") };
      }
      case "macro":
        return this.#macro(expr);
      default: {
        const constant = this.#terms.constantOf(expr);
        if (typeof constant === "boolean") return certainly(constant);
        return truthOfComparison(this.#terms, expr) ?? this.#opaque(expr);
      }
    }
  }

  /** The body's facts are about one element, so only its impossibilities carry over. */
  #macro(expr: ExprOf<"macro">): Truth {
    const { macro, range, body } = expr;
    if (macro === "all" && !this.of(body).ifFalse) return certainly(true);
    const needsOne = macro === "exists" || macro === "existsOne" || macro === "everyRow";
    if (!needsOne) return this.#opaque(expr);
    if (!this.of(body).ifTrue) return certainly(false);
    const filled = valueIsIn(this.#terms, call("size", "number", range), "number", above(0));
    return and(this.#opaque(expr), { ifTrue: filled.ifTrue, ifFalse: NOTHING_KNOWN });
  }

  #opaque(expr: Expr): Truth {
    return valueIsIn(this.#terms, expr, "boolean", oneOf([true]));
  }
}

function opposite({ ifTrue, ifFalse }: Truth): Truth {
  return { ifTrue: ifFalse, ifFalse: ifTrue };
}

function and(a: Truth, b: Truth): Truth {
  return { ifTrue: both(a.ifTrue, b.ifTrue), ifFalse: either(a.ifFalse, b.ifFalse) };
}

function or(a: Truth, b: Truth): Truth {
  return opposite(and(opposite(a), opposite(b)));
}
