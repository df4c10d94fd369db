// The run-time type checks, as in runtime/values/read.ts and bind.ts.
import type { Kind } from "../../../../runtime/values/read.js";
import { numberText } from "../../../../runtime/values/number.js";
import type { ExprOf } from "../../../check/ir.js";
import type { Type } from "../../../check/types.js";
import type { Encoded, Encoder } from "./encoder.js";
import { and, implies, is, ite, not, or, real, type Term } from "./smt.js";

const variants: Record<Kind, string> = {
  string: "Text",
  number: "Num",
  boolean: "Flag",
  list: "Items",
  object: "Fields",
  timestamp: "Time",
  duration: "Span",
};

export function encodeRead(encoder: Encoder, { as, type }: ExprOf<"read">, value: Term): Encoded {
  const { lists, problem } = encoder;
  const needs = (...conditions: Term[]): Encoded => ({ ok: and(...conditions), value });
  /** A property of text that the solver need not see into, and that examples simply have. */
  const clean = (what: string, one: Term): Term =>
    problem.findsExample ? "true" : implies(is("Text", one), problem.unknown("Bool", what, one));
  const scalar = (one: Term): Term =>
    and(or(is("Text", one), is("Num", one), is("Flag", one)), clean("well-formed", one));
  const filled = (): Term => and(is("Items", value), `(> ${lists.length(value)} 0)`);

  if (typeof as !== "string") return needs(or(...as.map((kind) => is(variants[kind], value))));
  switch (as) {
    case "type":
      return encodeTyped(encoder, type, value);
    case "known":
      return needs(`(is-known ${value})`);
    case "supplied":
      return needs(not(`(= ${value} Absent)`));
    case "flag":
      return {
        ok: or(is("Flag", value), `(= ${value} (Num 0.0))`, `(= ${value} (Num 1.0))`),
        value: `(Flag ${ite(is("Flag", value), `(flag ${value})`, `(= ${value} (Num 1.0))`)})`,
      };
    case "elements":
      return needs(filled());
    case "scalar":
      return needs(scalar(value));
    case "scalars":
      return needs(
        filled(),
        `(<= ${lists.length(value)} 10000)`,
        not(lists.some(value, "no scalar", (one) => not(scalar(one)))),
      );
    case "quantity":
      problem.shapedTexts.add(`(text ${value})`);
      return needs(scalar(value), or(is("Num", value), `(is-time ${value})`));
    case "queryValue":
      return needs(scalar(value), not(`(= ${value} (Text ${problem.text("")}))`));
    case "segment":
      return needs(
        scalar(value),
        not(`(= ${value} (Text ${problem.text("")}))`),
        clean("no dots", value),
      );
  }
}

function encodeTyped({ problem }: Encoder, { kind, integer, options }: Type, value: Term): Encoded {
  if (options) {
    const terms = options.map((option) =>
      typeof option === "string"
        ? `(Text ${problem.text(option)})`
        : `(Num ${real(numberText(option))})`,
    );
    return { ok: or(...terms.map((option) => `(= ${value} ${option})`)), value };
  }
  if (integer) return { ok: and(is("Num", value), `(is_int (num ${value}))`), value };
  if (kind === "number" && !problem.findsExample) {
    const beyond = `(> (abs (rounded ${value})) ${Number.MAX_SAFE_INTEGER}.0)`;
    problem.assert(implies(is("Rounded", value), beyond));
    return { ok: `(is-number ${value})`, value: `(Num (number ${value}))` };
  }
  if (kind !== "timestamp") return { ok: is(variants[kind as Kind], value), value };
  problem.shapedTexts.add(`(text ${value})`);
  return { ok: `(is-time ${value})`, value: `(Time (instant ${value}))` };
}
