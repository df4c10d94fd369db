// The declarations and facts of one question to the solver.
//
// There are two kinds. One that is to prove has a model for every real call, and maybe more, so
// "no model" is a proof. One that is to find an example has only simple models, which may still
// be wrong, so each is tried on the real code.
import { toInstant } from "../../../../runtime/values/instant.js";
import { compare } from "../../../../runtime/values/compare.js";
import { size } from "../../../../runtime/values/collections.js";
import { numberText, parseNumber } from "../../../../runtime/values/number.js";
import { OutOfTime, type Countdown } from "../countdown.js";
import { int, is, not, or, real, string, type Sort, type Term } from "./smt.js";
import { THEORY } from "./theory.js";

const MAX_TERMS = 60_000;

/** Far from the small numbers that the solver picks for text that may be anything. */
const FIRST_LITERAL = 1_000_000;

export class TooLarge extends Error {}

/** A value that was read from the call, the context or a row. */
export interface Access {
  /** The id of the object or list. */
  readonly owner: Term;
  readonly key: Term;
  readonly value: Term;
}

/** A call whose inputs an example picks from samples. */
export interface Sampled {
  readonly operation: "host" | "domain" | "under";
  readonly inputs: readonly Term[];
  /** For `under`, where the rule spells it out. */
  readonly directory: string | undefined;
}

/** A test of a text, put off until it is known whether the text is a sample. */
export interface TextTest {
  readonly text: Term;
  readonly passes: (text: string) => boolean;
  readonly spelled: () => Term;
}

/** The examples to look among. */
export interface Bounds {
  /** How many different elements a list may have. */
  readonly width: number;
  /** Addresses and paths are picked from samples, and not spelled by the solver. */
  readonly usesSamples: boolean;
}

export class Problem {
  readonly fields = new Map<Term, Access>();
  readonly items = new Map<Term, Access>();
  /** Text that an example has to lengthen, or to spell as a time or a number. */
  readonly shapedTexts = new Set<Term>();
  readonly orderedTexts = new Set<Term>();
  readonly measuredTexts = new Set<Term>();
  /** Text whose characters the solver knows. */
  readonly spelledTexts = new Set<Term>();
  /** Both by their result. */
  readonly sampled = new Map<Term, Sampled>();
  readonly tests = new Map<Term, TextTest>();
  /** The rules' own texts, with their ids. */
  readonly literals = new Map<string, Term>();
  /** The ids of those that spell a time or a number. */
  readonly shapedLiterals = new Set<Term>();
  /** What makes an example easy to read. */
  readonly plain = {
    texts: new Set<Term>(),
    hosts: new Set<Term>(),
    times: new Set<Term>(),
    seconds: new Set<Term>(),
    small: new Set<Term>(),
    lengths: new Set<Term>(),
    numbers: new Set<Term>(),
  };
  /** What the solver knows only in part, in the rule author's words. */
  readonly approximated = new Set<string>();
  readonly #lines = new Set<string>([THEORY]);
  readonly #names = new Map<string, Term>();

  /** Without `bounds` it is to prove. */
  constructor(
    readonly bounds?: Bounds,
    private readonly remainingMs: Countdown = () => Infinity,
  ) {}

  get findsExample(): boolean {
    return this.bounds !== undefined;
  }

  get script(): string {
    const spellings = [...this.literals].map(
      ([text, id]) =>
        `(assert (and (= (characters ${id}) ${string(text)}) (= (text-id ${string(text)}) ${id})))`,
    );
    const ranks = [...(this.orderedTexts.size > 0 ? this.literals : [])]
      .sort(([a], [b]) => compare(a, b))
      .map(([, id], rank) => `(assert (= (text-rank ${id}) ${rank}.0))`);
    return [...this.#lines, ...ranks, ...(this.spelledTexts.size > 0 ? spellings : [])].join("\n");
  }

  /** A short name for the term. The same term always gets the same one. */
  name(sort: Sort, term: Term): Term {
    // Nested macros can multiply the work without a new term to count.
    if (this.remainingMs() <= 0) throw new OutOfTime();
    if (!term.startsWith("(")) return term;
    return this.#named(term, (name) => `(define-fun ${name} () ${sort} ${term})`);
  }

  /** A function that is the same wherever `key` is, applied to values. */
  unknown(sort: Sort, key: string, ...values: readonly Term[]): Term {
    const parameters = values.map(() => "Value").join(" ");
    const name = this.#named(
      `${sort} ${values.length} ${key}`,
      (name) => `(declare-fun ${name} (${parameters}) ${sort})`,
    );
    return values.length === 0 ? name : this.name(sort, `(${name} ${values.join(" ")})`);
  }

  /** It must be true of every real call. */
  assert(fact: Term): void {
    if (fact !== "true") this.#lines.add(`(assert ${fact})`);
  }

  /** It holds for examples only. */
  narrow(restriction: Term): void {
    if (this.findsExample) this.assert(restriction);
  }

  /** Text from a rule, with all that the theory may ask about it. */
  text(text: string): Term {
    const known = this.literals.get(text);
    if (known !== undefined) return known;
    const term = String(FIRST_LITERAL + 100 * this.literals.size);
    this.literals.set(text, term);
    const [time, number] = [toInstant(text), parseNumber(text)];
    const canonical = number !== undefined && numberText(number) === text;
    this.assert(`(= (text-size ${term}) ${size(text)})`);
    this.assert(`(= (spells-time ${term}) ${time !== undefined})`);
    this.assert(`(= (spells-number ${term}) ${canonical})`);
    if (time || canonical) this.shapedLiterals.add(term);
    if (time) this.assert(`(= (spelled-time ${term}) ${int(time.epochNanos)})`);
    if (canonical) this.assert(`(= (spelled-number ${term}) ${real(text)})`);
    return term;
  }

  /** The characters of a value that is text. */
  characters(value: Term): Term {
    const id = `(text ${value})`;
    const characters = this.name("String", `(characters ${id})`);
    this.spelledTexts.add(id);
    this.assert(`(= (text-id ${characters}) ${id})`);
    return characters;
  }

  /** The value that is this text. */
  spelled(characters: Term): Term {
    const value = this.name("Value", `(Text (text-id ${characters}))`);
    this.assert(`(= ${this.characters(value)} ${characters})`);
    return value;
  }

  field(object: Term, name: Term): Term {
    const owner = this.name("Int", `(fields ${object})`);
    return this.access(this.fields, "field", owner, name);
  }

  access(log: Map<Term, Access>, reader: "field" | "item", owner: Term, key: Term): Term {
    const value = this.name("Value", `(${reader} ${owner} ${key})`);
    if (!this.findsExample || log.has(value)) return value;
    log.set(value, { owner, key, value });
    this.narrow(not(or(...["Rounded", "Time", "Span", "Other"].map((one) => is(one, value)))));
    this.plain.small.add(`(<= 0.0 (num ${value}) 100.0)`);
    this.plain.numbers.add(`(is_int (num ${value}))`);
    return value;
  }

  #named(key: string, declare: (name: Term) => string): Term {
    let name = this.#names.get(key);
    if (name === undefined) {
      if (this.#names.size >= MAX_TERMS) throw new TooLarge();
      this.#names.set(key, (name = `t${this.#names.size}`));
      this.#lines.add(declare(name));
    }
    return name;
  }
}
