// Equality and order, as in runtime/values/compare.ts and match.ts.
import type { Leniency } from "../../../../runtime/values/compare.js";
import type { Comparison } from "../../../../runtime/values/match.js";
import type { Expr, ExprOf } from "../../../check/ir.js";
import { textOf } from "../../../check/nodes.js";
import type { Encoded, Encoder, Scope } from "./encoder.js";
import { and, is, ite, not, or, type Term } from "./smt.js";
import { FAULT, UNLIKE } from "./theory.js";

const orderings = { lt: "<", lte: "<=", gt: ">", gte: ">=" } as const;

export function truth(holds: Term, ok: Term = "true"): Encoded {
  return { ok, value: `(Flag ${holds})` };
}

/** 1 if equal and 0 if not, or else UNLIKE or FAULT. */
function like({ problem }: Encoder, a: Term, b: Term, { stored, nulls }: Leniency): Term {
  if (stored) problem.shapedTexts.add(`(text ${a})`).add(`(text ${b})`);
  return problem.name("Int", `(like ${a} ${b} ${Boolean(stored)} ${Boolean(nulls)})`);
}

function order(encoder: Encoder, a: Term, b: Term): Term {
  encoder.problem.shapedTexts.add(`(text ${a})`).add(`(text ${b})`);
  // An example orders numbers and times. The solver does not know how other text is ordered.
  encoder.problem.narrow(and(`(starts-numeric (text ${a}))`, `(starts-numeric (text ${b}))`));
  const sign = encoder.problem.name("Int", `(untyped-order ${a} ${b})`);
  encoder.boundaries.add(`(= ${sign} 0)`);
  return sign;
}

export function encodeEqual(
  encoder: Encoder,
  { left, right, leniency }: ExprOf<"equal">,
  scope: Scope,
): Encoded {
  return encoder.strictly([left, right], scope, ([a = "", b = ""]) => {
    const kind = left.type.kind === right.type.kind ? left.type.kind : undefined;
    if (kind === "string" || kind === "number") return truth(`(= ${a} ${b})`);
    if (kind === "object") encoder.problem.approximated.add("a comparison of whole objects");
    if (kind !== "list") {
      const answer = like(encoder, a, b, leniency);
      return truth(`(= ${answer} 1)`, `(< ${answer} ${UNLIKE})`);
    }
    const { lists } = encoder;
    const key = `equal ${b} ${JSON.stringify(leniency)}`;
    const difference = lists.scan(a, key, (one, index) => {
      const answer = like(encoder, one, lists.item(b, index), leniency);
      return { stops: not(`(= ${answer} 1)`), ok: `(= ${answer} 0)` };
    });
    const sameLength = `(= ${lists.length(a)} ${lists.length(b)})`;
    return truth(and(sameLength, not(difference.found)), or(not(sameLength), difference.ok));
  });
}

export function encodeAmong(
  encoder: Encoder,
  { needle, container, leniency }: ExprOf<"among">,
  scope: Scope,
): Encoded {
  return encoder.strictly([needle, container], scope, ([value = "", all = ""]) => {
    const key = `among ${value} ${JSON.stringify(leniency)}`;
    const hit = encoder.lists.scan(all, key, (one) => {
      const answer = like(encoder, value, one, leniency);
      return { stops: not(`(= ${answer} 0)`), ok: `(= ${answer} 1)` };
    });
    const known = leniency.nulls ? "true" : `(is-known ${value})`;
    if (container.type.kind === "list") return truth(hit.found, and(known, hit.ok));
    const isMap = is("Fields", all);
    const hasKey = not(`(= ${encoder.field(all, `(text ${value})`)} Absent)`);
    return truth(ite(isMap, hasKey, hit.found), and(known, ite(isMap, is("Text", value), hit.ok)));
  });
}

export function encodeOrder(
  encoder: Encoder,
  { operator, left, right }: ExprOf<"order">,
  scope: Scope,
): Encoded {
  return encoder.strictly([left, right], scope, ([a = "", b = ""]) => {
    const kind = left.type.kind === right.type.kind ? left.type.kind : undefined;
    if (kind === "number") {
      encoder.boundaries.add(`(= ${a} ${b})`);
      return truth(`(${operator} (num ${a}) (num ${b}))`);
    }
    if (kind === "string")
      return truth(`(${operator} ${orderTexts(encoder, [left, right], a, b)} 0)`);
    const sign = order(encoder, a, b);
    return truth(`(${operator} ${sign} 0)`, `(< ${sign} ${UNLIKE})`);
  });
}

/** The solver knows only the order of the rules' own texts, so an example takes one at or just after them. */
function orderTexts({ problem }: Encoder, sides: readonly Expr[], a: Term, b: Term): Term {
  const written = sides.flatMap((side) => textOf(side) ?? []);
  for (const text of ["", "a", "b", ...written.map((one) => `${one}0`)]) problem.text(text);
  for (const side of [a, b]) problem.orderedTexts.add(`(text ${side})`);
  return `(text-order ${a} ${b})`;
}

export function encodeSatisfies(
  encoder: Encoder,
  column: Term,
  comparison: Comparison,
  operand: Term,
): Encoded {
  const stored = (other: Term): Term => like(encoder, column, other, { stored: true });
  const sound = (answer: Term): Term => not(`(= ${answer} ${FAULT})`);
  if (comparison === "eq" || comparison === "ne") {
    const answer = stored(operand);
    return truth(`(= ${answer} ${comparison === "eq" ? 1 : 0})`, sound(answer));
  }
  if (comparison === "in" || comparison === "not_in") {
    const { found, ok } = encoder.lists.scan(operand, `${comparison} ${column}`, (one) => {
      const answer = stored(one);
      const stops =
        comparison === "in" ? or(`(= ${answer} 1)`, not(sound(answer))) : not(`(= ${answer} 0)`);
      return { stops, ok: sound(answer) };
    });
    const isNull = `(is-null ${column})`;
    return comparison === "in" ? truth(found, ok) : truth(not(or(isNull, found)), or(isNull, ok));
  }
  const sign = order(encoder, column, operand);
  return truth(and(`(< ${sign} ${UNLIKE})`, `(${orderings[comparison]} ${sign} 0)`), sound(sign));
}
