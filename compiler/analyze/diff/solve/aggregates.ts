// Functions of a whole list.
import type { Operation } from "../../../check/operations.js";
import { truth } from "./comparisons.js";
import type { Encoded, Encoder } from "./encoder.js";
import { and, implies, ite, not, or, type Term } from "./smt.js";

/** Undefined where the solver is told nothing about the result. */
export function encodeAggregate(
  { lists, problem }: Encoder,
  operation: Operation,
  [list = "", other = ""]: readonly Term[],
): Encoded | undefined {
  const elementsOf = (one: Term): ReturnType<typeof lists.unrolled<Term>> =>
    lists.unrolled(one, (element) => element);
  const areNumbers = (): Term =>
    not(lists.some(list, "no number", (one) => not(`(is-number ${one})`)));

  if (operation === "min" || operation === "max") {
    const best = problem.unknown("Real", operation, list);
    const filled = `(> ${lists.length(list)} 0)`;
    const beyond = operation === "min" ? "<" : ">";
    const isMet = lists.some(list, `is ${best}`, (one) => `(= (number ${one}) ${best})`);
    const isBeaten = lists.some(
      list,
      `beats ${best}`,
      (one) => `(${beyond} (number ${one}) ${best})`,
    );
    problem.assert(implies(filled, and(isMet, not(isBeaten))));
    return { ok: and(filled, areNumbers()), value: `(Num ${best})` };
  }

  if (operation === "sum") {
    const elements = elementsOf(list);
    if (!elements) {
      problem.approximated.add("`sum()`");
      return { ok: areNumbers(), value: `(Num ${problem.unknown("Real", "sum", list)})` };
    }
    // Repeats count as zero, which keeps the problem linear.
    const last = elements.at(-1)?.result ?? "(Num 0.0)";
    problem.narrow(or(`(<= ${lists.length(list)} ${elements.length})`, `(= (number ${last}) 0.0)`));
    const parts = elements.map(({ present, result }) => ite(present, `(number ${result})`, "0.0"));
    return { ok: areNumbers(), value: `(Num (+ 0.0 0.0 ${parts.join(" ")}))` };
  }

  if (!problem.findsExample) return undefined;
  if (operation === "isUnique") {
    const elements = elementsOf(list) ?? [];
    const repeats = elements.flatMap(({ present, result }, i) =>
      elements
        .slice(0, i)
        .map((earlier) => problem.name("Bool", and(present, `(= ${earlier.result} ${result})`))),
    );
    return truth(not(or(`(> ${lists.length(list)} ${elements.length})`, ...repeats)));
  }
  if (operation === "concatLists") {
    const [first, second] = [lists.length(list), lists.length(other)];
    const width = (elementsOf(list)?.length ?? 0) + (elementsOf(other)?.length ?? 0);
    const elements = Array.from({ length: width }, (_, i) =>
      problem.name(
        "Value",
        ite(
          `(< ${i} ${first})`,
          lists.item(list, String(i)),
          lists.item(other, `(- ${i} ${first})`),
        ),
      ),
    );
    return { ok: "true", value: lists.of(elements, `(+ ${first} ${second})`) };
  }
  return undefined;
}
