// The macros, as in runtime/values/collections.ts.
import type { ExprOf } from "../../../check/ir.js";
import { truth } from "./comparisons.js";
import type { Encoded, Encoder, Scope } from "./encoder.js";
import { and, implies, ite, not, or, type Term } from "./smt.js";

type Body = (element: Term, index: Term) => Encoded;

/** `key` must tell this range and body from any other. */
export function encodeMacro(
  encoder: Encoder,
  expr: ExprOf<"macro">,
  key: string,
  scope: Scope,
): Encoded {
  const { lists } = encoder;
  const body: Body = (element, index) => {
    const inner = new Map(scope).set(expr.element, expr.pairs ? lists.item(element, "1") : element);
    if (expr.key)
      inner.set(expr.key, expr.pairs ? lists.item(element, "0") : encoder.position(index));
    return encoder.encode(expr.body, inner);
  };

  return encoder.strictly([expr.range], scope, ([list = ""]) => {
    const first = (wanted: boolean): ReturnType<typeof lists.scan> =>
      lists.scan(list, `${wanted} ${key}`, (element, index) => {
        const { ok, value } = body(element, index);
        return { stops: or(not(ok), `(= (flag ${value}) ${wanted})`), ok, value: element };
      });
    const allOk = (): Term => not(lists.some(list, `fault ${key}`, (...at) => not(body(...at).ok)));
    const count = (): Term => countOf(encoder, list, key, body);

    switch (expr.macro) {
      case "all":
      case "everyRow": {
        const { found, ok } = first(false);
        const hasRow = expr.macro === "all" ? "true" : `(> ${lists.length(list)} 0)`;
        return truth(and(hasRow, not(found)), ok);
      }
      case "exists": {
        const { found, ok } = first(true);
        return truth(found, ok);
      }
      case "find": {
        const { found, ok, value } = first(true);
        return { ok: and(found, ok), value };
      }
      case "count":
        return { ok: allOk(), value: `(Num (to_real ${count()}))` };
      case "existsOne":
        return truth(`(= ${count()} 1)`, allOk());
      case "filter":
        return { ok: allOk(), value: filtered(encoder, list, key, body) };
      case "map":
        return { ok: allOk(), value: mapped(encoder, list, key, body) };
    }
  });
}

function countOf({ lists, problem }: Encoder, list: Term, key: string, body: Body): Term {
  const holds = (element: Term, index: Term): Term => `(flag ${body(element, index).value})`;
  const length = lists.length(list);
  const tests = lists.unrolled(list, holds);
  if (tests) {
    const parts = tests.map(({ present, result }, i) =>
      ite(and(present, result), i === tests.length - 1 ? `(- ${length} ${i})` : "1", "0"),
    );
    return problem.name("Int", `(+ 0 0 ${parts.join(" ")})`);
  }
  const count = problem.unknown("Int", `count ${list} ${key}`);
  problem.approximated.add("a count of elements");
  problem.assert(`(<= 0 ${count} ${length})`);
  problem.assert(`(= (> ${count} 0) ${lists.some(list, `holds ${key}`, holds)})`);
  const misses = lists.some(list, `misses ${key}`, (...at) => not(holds(...at)));
  problem.assert(`(= (< ${count} ${length}) ${misses})`);
  return count;
}

function filtered(encoder: Encoder, list: Term, key: string, body: Body): Term {
  const { lists, problem } = encoder;
  const count = countOf(encoder, list, key, body);
  const tests = lists.unrolled(list, (element, index) => ({
    element,
    kept: `(flag ${body(element, index).value})`,
  }));
  if (!tests) {
    const kept = lists.fresh(`filter ${list} ${key}`);
    problem.approximated.add("`filter`");
    problem.assert(`(= ${lists.length(kept)} ${count})`);
    // A filter's test cannot read the position.
    lists.forEach(kept, "kept", (element) => `(flag ${body(element, "0").value})`);
    return kept;
  }
  const elements = tests.reduceRight<Term[]>(
    (rest, { result: { element, kept } }) =>
      [element, ...rest].map((one, i) => problem.name("Value", ite(kept, one, rest[i] ?? one))),
    [],
  );
  return lists.of(elements, count);
}

function mapped({ lists, problem }: Encoder, list: Term, key: string, body: Body): Term {
  const results = lists.unrolled(list, body)?.map(({ result }) => result.value);
  if (results) return lists.of(results, lists.length(list));
  const result = lists.fresh(`map ${list} ${key}`);
  problem.assert(`(= ${lists.length(result)} ${lists.length(list)})`);
  const corresponds = (_: Term, index: Term): Term => {
    const { ok, value } = body(lists.item(list, index), index);
    return implies(ok, `(= ${lists.item(result, index)} ${value})`);
  };
  lists.forEach(list, `to ${result}`, corresponds);
  lists.forEach(result, "from", corresponds);
  return result;
}
