// What one comparison tells of the values in it.
import type { Ordering } from "../../../grammar/ast.js";
import { toInstant } from "../../../runtime/values/instant.js";
import { kindOf } from "../../../runtime/values/read.js";
import type { Expr, ExprOf } from "../../check/ir.js";
import { textOf } from "../../check/nodes.js";
import { fact, NOTHING_KNOWN, type Facts } from "./facts.js";
import { argumentsOf } from "./review.js";
import type { Terms } from "./terms.js";
import {
  above,
  atLeast,
  complement,
  EVERYTHING,
  intersection,
  oneOf,
  wholeNumbersIn,
  type ValueSet,
} from "./value-set.js";

/** What follows from a condition being true, and from its being false. A failure is neither. */
export interface Truth {
  readonly ifTrue: Facts;
  readonly ifFalse: Facts;
}

type Operator = Ordering | "==";

const MIRRORED = { "<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==" } as const;
const ORDERED = ["number", "timestamp", "duration"];
const COLUMN_ORDERINGS: Partial<Record<string, Ordering>> = {
  lt: "<",
  lte: "<=",
  gt: ">",
  gte: ">=",
};

export function certainly(value: boolean): Truth {
  return { ifTrue: value ? NOTHING_KNOWN : undefined, ifFalse: value ? undefined : NOTHING_KNOWN };
}

function isIn(term: string, values: ValueSet): Truth {
  return { ifTrue: fact(term, values), ifFalse: fact(term, complement(values)) };
}

/** Undefined for another kind of condition, or a comparison that tells nothing simple. */
export function truthOfComparison(terms: Terms, expr: Expr): Truth | undefined {
  if (expr.op === "order") return relation(terms, expr.left, expr.operator, expr.right);
  if (expr.op === "equal") return relation(terms, expr.left, "==", expr.right);
  if (expr.op === "among") return membership(terms, expr.needle, terms.constantOf(expr.container));
  if (expr.op !== "call") return undefined;
  if (expr.operation === "satisfies") return columnTest(terms, expr);
  const [, part] = argumentsOf(expr, "startsWith", "endsWith", "contains");
  return part && terms.constantOf(part) === "" ? certainly(true) : undefined;
}

function relation(terms: Terms, left: Expr, operator: Operator, right: Expr): Truth | undefined {
  const [a, b] = [terms.nameOf(left), terms.nameOf(right)];
  if (a === b) return certainly(operator.endsWith("="));
  const [first, second] = [terms.constantOf(left), terms.constantOf(right)];
  if (first !== undefined && second === undefined)
    return relation(terms, right, MIRRORED[operator], left);
  if (operator === "==" && second !== undefined) return membership(terms, left, [second]);
  const { kind } = left.type;
  if (kind !== right.type.kind || !ORDERED.includes(kind)) return undefined;
  if (second !== undefined) return valueIsIn(terms, left, kind, satisfying(operator, second));
  // Between two unknown values, the term is the sign of their difference.
  return a < b
    ? isIn(`${a}-${b}`, satisfying(operator, 0))
    : isIn(`${b}-${a}`, satisfying(MIRRORED[operator], 0));
}

function membership(terms: Terms, needle: Expr, choices: unknown): Truth | undefined {
  if (!Array.isArray(choices)) return undefined;
  if (choices.length === 0) return certainly(false);
  const kind = kindOf(choices[0]);
  // A Source's text can equal several spellings of one time.
  const isDistinct = (choice: unknown): boolean =>
    kind !== "string" || needle.type.kind === "string" || toInstant(choice) === undefined;
  const fits = choices.every((choice) => kindOf(choice) === kind && isDistinct(choice));
  return fits && kind !== undefined && kind !== "list"
    ? valueIsIn(terms, needle, kind, oneOf(choices))
    : undefined;
}

/** NULL fails a match item and its opposite alike, so a failed one tells nothing. */
function columnTest(terms: Terms, { args }: ExprOf<"call">): Truth | undefined {
  const [column, op, operand] = args as [Expr, Expr, Expr];
  const [name, value] = [textOf(op) ?? "", terms.constantOf(operand)];
  const ordering = COLUMN_ORDERINGS[name];
  if (value === undefined || (ordering && operand.type.kind !== "number")) return undefined;
  const truth = ordering
    ? valueIsIn(terms, column, "number", satisfying(ordering, value))
    : membership(terms, column, name.endsWith("in") ? value : [value]);
  const denies = name === "ne" || name === "not_in";
  return truth && { ifTrue: denies ? truth.ifFalse : truth.ifTrue, ifFalse: NOTHING_KNOWN };
}

function satisfying(operator: Operator, value: unknown): ValueSet {
  if (operator === "==") return oneOf([value]);
  const greater = operator === "<" || operator === ">=" ? atLeast(value) : above(value);
  return operator.startsWith(">") ? greater : complement(greater);
}

/** A Source's value can equal both `1` and `"1"`, so it is a term of its own for each `kind`. */
export function valueIsIn(terms: Terms, expr: Expr, kind: string, values: ValueSet): Truth {
  const term = `${terms.nameOf(expr)} ${kind}`;
  const { range, whole } = domainOf(expr, kind);
  const facts = (set: ValueSet): Facts =>
    fact(term, intersection(range, whole ? wholeNumbersIn(set) : set));
  return { ifTrue: facts(values), ifFalse: facts(complement(values)) };
}

/**
 * The values that an expression can have at all. A schema's `enum` is left out: it is enforced only
 * where a rule reads the argument, so a policy that repeats it is not idle.
 */
function domainOf(expr: Expr, kind: string): { range: ValueSet; whole: boolean } {
  if (expr.op === "let") return domainOf(expr.binding.value.expr, kind);
  if (kind === "boolean") return { range: oneOf([false, true]), whole: false };
  if (kind !== "number") return { range: EVERYTHING, whole: false };
  const counts =
    argumentsOf(expr, "size").length > 0 || (expr.op === "macro" && expr.macro === "count");
  return {
    range: counts || argumentsOf(expr, "abs").length > 0 ? atLeast(0) : EVERYTHING,
    whole: counts || (expr.op === "read" && expr.as === "type" && expr.type.integer === true),
  };
}
