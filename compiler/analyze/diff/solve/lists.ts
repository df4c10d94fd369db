// Lists of any length, without quantifiers. What holds for every element is stated for each
// position that the problem mentions. Leaving the others out can lose a proof, but not make one.
import type { Problem } from "./problem.js";
import { and, implies, ite, not, or, type Term } from "./smt.js";

/** Stating a fact can mention new positions, without end. */
const MAX_ROUNDS = 4;
const MAX_INSTANCES = 1_500;

/** The first element that `stops` ends a scan, which fails unless that one is `ok`. */
export interface Step {
  readonly stops: Term;
  readonly ok?: Term;
  readonly value?: Term;
}

export interface Scanned {
  readonly found: Term;
  readonly ok: Term;
  readonly value: Term;
}

type Visit<T> = (element: Term, index: Term) => T;

export class Lists {
  /** The elements of lists that are spelled out, or built for an example. */
  readonly #built = new Map<Term, readonly Term[]>();
  readonly #complete = new Set<Term>();
  readonly #positions = new Map<Term, Set<Term>>();
  readonly #facts = new Map<Term, ((index: Term) => void)[]>();
  readonly #stated = new Set<string>();
  #pending: (() => void)[] = [];

  constructor(private readonly problem: Problem) {}

  length(list: Term): Term {
    if (this.#complete.has(list)) return String(this.#built.get(list)?.length);
    const { problem } = this;
    const length = problem.name("Int", `(length (items ${list}))`);
    problem.assert(`(>= ${length} 0)`);
    problem.narrow(`(<= ${length} 10000)`);
    problem.plain.lengths.add(`(<= ${length} 2)`);
    return length;
  }

  /** Meaningless where the list has no such position. */
  item(list: Term, index: Term): Term {
    const { problem } = this;
    const built = this.#built.get(list);
    if (built) {
      const chosen = (rest: Term, one: Term, i: number): Term =>
        problem.name("Value", ite(`(= ${index} ${i})`, one, rest));
      return built[Number(index)] ?? built.reduceRight(chosen, built.at(-1) ?? "Absent");
    }
    const positions = this.#positions.get(list) ?? new Set();
    if (!positions.has(index)) {
      this.#positions.set(list, positions.add(index));
      for (const state of this.#facts.get(list) ?? []) this.#pending.push(() => state(index));
    }
    return problem.access(problem.items, "item", problem.name("Int", `(items ${list})`), index);
  }

  /** A new list, which is the same wherever `key` is. */
  fresh(key: string): Term {
    return this.problem.name("Value", `(Items ${this.problem.unknown("Int", key)})`);
  }

  /** Without a `length` it has exactly these elements. Otherwise it is cut, or its last one repeats. */
  of(elements: readonly Term[], length?: Term): Term {
    const list = this.fresh(`list ${elements.join()} ${length}`);
    if (this.#built.has(list)) return list;
    this.#built.set(list, elements);
    if (length === undefined) this.#complete.add(list);
    // For where the list is reached under another name, as through a conditional.
    this.problem.assert(`(= (length (items ${list})) ${length ?? elements.length})`);
    for (const [i, one] of elements.entries())
      this.problem.assert(`(= (item (items ${list}) ${i}) ${one})`);
    return list;
  }

  /** Visits each different element. Undefined where the list can have any number of them. */
  unrolled<T>(list: Term, visit: Visit<T>): { present: Term; result: T }[] | undefined {
    const width = this.#built.get(list)?.length ?? this.problem.bounds?.width;
    if (width === undefined) return undefined;
    return Array.from({ length: width }, (_, i) => ({
      present: this.#complete.has(list) ? "true" : `(< ${i} ${this.length(list)})`,
      result: visit(this.item(list, String(i)), String(i)),
    }));
  }

  /** `key` must tell this way of stepping from any other. */
  scan(list: Term, key: string, step: Visit<Step>): Scanned {
    const { problem } = this;
    const steps = this.unrolled(list, step);
    if (steps) {
      return steps.reduceRight<Scanned>(
        (rest, { present, result: { stops, ok = "true", value = "Absent" } }) => {
          const here = problem.name("Bool", and(present, stops));
          return {
            found: problem.name("Bool", or(here, rest.found)),
            ok: problem.name("Bool", ite(here, ok, rest.ok)),
            value: problem.name("Value", ite(here, value, rest.value)),
          };
        },
        { found: "false", ok: "true", value: "Absent" },
      );
    }
    const [first, length] = [problem.unknown("Int", `first ${list} ${key}`), this.length(list)];
    const { stops, ok = "true", value = "Absent" } = step(this.item(list, first), first);
    const found = problem.name("Bool", `(< ${first} ${length})`);
    problem.assert(and(`(<= 0 ${first} ${length})`, implies(found, stops)));
    this.forEach(list, `before ${first}`, (element, index) =>
      implies(`(< ${index} ${first})`, not(step(element, index).stops)),
    );
    return { found, ok: problem.name("Bool", implies(found, ok)), value };
  }

  some(list: Term, key: string, test: Visit<Term>): Term {
    return this.scan(list, key, (...element) => ({ stops: test(...element) })).found;
  }

  /** States a fact about every element, once for each `key`. */
  forEach(list: Term, key: string, fact: Visit<Term>): void {
    if (this.#stated.size === this.#stated.add(`${list} ${key}`).size) return;
    const state = (index: Term): void => {
      const inside = `(and (<= 0 ${index}) (< ${index} ${this.length(list)}))`;
      this.problem.assert(implies(inside, fact(this.item(list, index), index)));
    };
    this.#facts.set(list, [...(this.#facts.get(list) ?? []), state]);
    for (const index of this.#positions.get(list) ?? []) this.#pending.push(() => state(index));
  }

  /** Call it once all terms are made. */
  stateFacts(): void {
    let budget = MAX_INSTANCES;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const due = this.#pending.slice(0, budget);
      this.#pending = [];
      budget -= due.length;
      for (const state of due) state();
    }
  }
}
