// Which expressions have the same value, and which have a value that no call changes.
import { Fault } from "../../../runtime/fault.js";
import * as decimal from "../../../runtime/language/decimal.js";
import { lowerAscii, trim, upperAscii } from "../../../runtime/language/text.js";
import { duration, timestamp } from "../../../runtime/language/time.js";
import { size } from "../../../runtime/values/collections.js";
import { among, compare, equal } from "../../../runtime/values/compare.js";
import type { Expr } from "../../check/ir.js";
import { childrenOf } from "../../check/lookup-sites.js";
import type { Operation } from "../../check/operations.js";

/** `let` names can double a text or a list at each step. */
const MAX_FOLDED_TEXT = 10_000;

const foldable: Partial<Record<Operation, (...args: never[]) => unknown>> = {
  add: decimal.add,
  subtract: decimal.subtract,
  multiply: decimal.multiply,
  divide: decimal.divide,
  remainder: decimal.remainder,
  negate: decimal.negate,
  abs: decimal.abs,
  round: decimal.round,
  sum: decimal.sum,
  min: decimal.min,
  max: decimal.max,
  size,
  lowerAscii,
  upperAscii,
  trim,
  duration,
  timestamp,
  concatText: (a: string, b: string) => (a.length + b.length > MAX_FOLDED_TEXT ? undefined : a + b),
  startsWith: (text: string, part: string) => text.startsWith(part),
  endsWith: (text: string, part: string) => text.endsWith(part),
  contains: (text: string, part: string) => text.includes(part),
};

/** The expressions of one tool. */
export class Terms {
  readonly #ids = new Map<unknown, string>();
  readonly #names = new Map<Expr, string>();
  readonly #constants = new Map<Expr, unknown>();

  /** Two expressions of one name have one value, where neither fails. */
  nameOf(expr: Expr): string {
    if (expr.op === "let") return this.nameOf(expr.binding.value.expr);
    let name = this.#names.get(expr);
    if (name === undefined) {
      const parts = childrenOf(expr).map((child) => this.nameOf(child));
      name = this.#idOf(JSON.stringify([expr.op, expr.type.kind, this.#detailOf(expr), parts]));
      this.#names.set(expr, name);
    }
    return name;
  }

  /** Computed with the code that would run. Undefined if it depends on the call, or fails. */
  constantOf(expr: Expr): unknown {
    if (!this.#constants.has(expr)) {
      try {
        this.#constants.set(expr, this.#fold(expr));
      } catch (error) {
        if (!(error instanceof Fault)) throw error;
        this.#constants.set(expr, undefined);
      }
    }
    return this.#constants.get(expr);
  }

  #idOf(thing: unknown): string {
    return this.#ids.getOrInsert(thing, String(this.#ids.size));
  }

  /** All that tells a node from another with the same `op` and children. */
  #detailOf(expr: Exclude<Expr, { op: "let" }>): unknown {
    switch (expr.op) {
      case "literal":
      case "number":
        return expr.value;
      case "input":
        return [expr.root, expr.name];
      case "variable":
        return this.#idOf(expr.variable);
      case "letRows":
        return this.#idOf(expr.binding);
      case "peek":
        return expr.name;
      case "read":
        return expr.as;
      case "logic":
      case "order":
        return expr.operator;
      case "equal":
      case "among":
        return expr.leniency;
      case "call":
        return expr.operation;
      case "macro":
        return [expr.macro, this.#idOf(expr.element)];
      case "invalid":
      case "list":
      case "map":
      case "now":
      case "field":
      case "item":
      case "not":
      case "conditional":
        return null;
    }
  }

  #fold(expr: Expr): unknown {
    if (expr.op === "literal" || expr.op === "number") return expr.value ?? undefined;
    const values = childrenOf(expr).map((child) => this.constantOf(child));
    if (values.includes(undefined)) return undefined;
    const [a, b] = values;
    switch (expr.op) {
      case "let":
        return a;
      case "list":
        return values.some(Array.isArray) ? undefined : values;
      case "equal":
        return equal(a, b, expr.leniency);
      case "among":
        return among(a, b, expr.leniency);
      case "order": {
        const order = compare(a, b);
        return order === 0
          ? expr.operator.endsWith("=")
          : order < 0 === expr.operator.startsWith("<");
      }
      case "call":
        return foldable[expr.operation]?.(...(values as never[]));
      default:
        return undefined;
    }
  }
}
