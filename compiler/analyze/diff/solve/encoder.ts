// A checked expression as terms: when it can be evaluated, and its value then. It mirrors emit/.
import type { RowUse } from "../../../../runtime/grounded-call.js";
import { numberText } from "../../../../runtime/values/number.js";
import type { Expr, ExprOf, LetValue, Request, Variable } from "../../../check/ir.js";
import { textOf } from "../../../check/nodes.js";
import type { Fingerprints } from "../fingerprint.js";
import { encodeAmong, encodeEqual, encodeOrder } from "./comparisons.js";
import type { Lists } from "./lists.js";
import { encodeMacro } from "./macros.js";
import { encodeOperation } from "./operations.js";
import type { Problem } from "./problem.js";
import { encodeRead } from "./reads.js";
import { and, implies, is, ite, not, or, real, type Term } from "./smt.js";

export interface Encoded {
  readonly ok: Term;
  readonly value: Term;
}

export type Scope = ReadonlyMap<Variable, Term>;

/** A lookup that the rules may send. */
export interface Asked {
  readonly key: string;
  readonly values: readonly Term[];
  readonly rows: Term;
  readonly fails: Term;
}

/** What the two versions of a tool have in common: the call, the clock and the Sources. */
export interface World {
  readonly problem: Problem;
  readonly lists: Lists;
  readonly asked: Map<Term, Asked>;
  /** Numbers that are positions in a list. */
  readonly positions: Map<Term, Term>;
  readonly maps: Map<Term, readonly (readonly [key: Term, value: Term])[]>;
}

export class Encoder {
  readonly problem: Problem;
  readonly lists: Lists;
  /** Each is true where an ordering of numbers or times is met exactly. */
  readonly boundaries = new Set<Term>();
  readonly #lets = new Map<LetValue, Encoded>();
  readonly #macros = new Map<Expr, Map<string, Encoded>>();

  constructor(
    readonly world: World,
    readonly fingerprints: Fingerprints,
  ) {
    ({ problem: this.problem, lists: this.lists } = world);
  }

  encode(expr: Expr, scope: Scope): Encoded {
    const { ok, value } = this.#encode(expr, scope);
    return { ok: this.problem.name("Bool", ok), value: this.problem.name("Value", value) };
  }

  /** For operands that are all evaluated before their operator. */
  strictly(operands: readonly Expr[], scope: Scope, apply: (values: Term[]) => Encoded): Encoded {
    const encoded = operands.map((operand) => this.encode(operand, scope));
    const { ok, value } = apply(encoded.map(({ value }) => value));
    return { ok: and(...encoded.map(({ ok }) => ok), ok), value };
  }

  condition(expr: Expr, scope: Scope): { ok: Term; holds: Term } {
    const { ok, value } = this.encode(expr, scope);
    return { ok, holds: `(flag ${value})` };
  }

  position(index: Term): Term {
    const value = this.problem.name("Value", `(Num (to_real ${index}))`);
    this.world.positions.set(value, index);
    return value;
  }

  rows(request: Request, use: RowUse, scope: Scope): Encoded {
    const { problem } = this;
    const key = this.fingerprints.ofLookup(request);
    return this.strictly(request.values, scope, (values) => {
      const about = (sort: "Bool" | "Int", what: string): Term =>
        problem.unknown(sort, `${what} ${key}`, ...values);
      const rows = problem.name("Value", `(Items ${about("Int", "rows")})`);
      const [fails, missing, single] = ["fails", "404", "object"].map((what) =>
        about("Bool", what),
      ) as [Term, Term, Term];
      this.world.asked.set(rows, { key, values, rows, fails });
      this.lists.forEach(rows, "rows", (row) => is("Fields", row));
      // Only HTTP and MCP answer with anything but a list of rows.
      const doubtful =
        request.lookup.query !== undefined || problem.findsExample
          ? "false"
          : or(use === "absence" ? missing : "false", use === "fields" ? "false" : single);
      return { ok: not(or(fails, doubtful)), value: rows };
    });
  }

  field(object: Term, name: Term): Term {
    const entries = this.world.maps.get(object);
    if (!entries) return this.problem.field(object, name);
    return entries.reduceRight(
      (rest, [key, value]) => this.problem.name("Value", ite(`(= ${key} ${name})`, value, rest)),
      "Absent",
    );
  }

  /** A column of a row, or a key of a map. */
  requiredField(object: Term, name: Term): Encoded {
    const value = this.field(object, name);
    return { ok: and(is("Fields", object), not(`(= ${value} Absent)`)), value };
  }

  item(list: Term, number: Term): Encoded {
    const known = this.world.positions.get(number);
    const index = known ?? this.problem.name("Int", `(to_int (num ${number}))`);
    const value = this.lists.item(list, index);
    const inside = `(and (<= 0 ${index}) (< ${index} ${this.lists.length(list)}))`;
    const whole = known ? "true" : `(is_int (num ${number}))`;
    return { ok: and(whole, inside, not(`(= ${value} Absent)`)), value };
  }

  #encode(expr: Expr, scope: Scope): Encoded {
    const { problem } = this;
    const sure = (value: Term): Encoded => ({ ok: "true", value });
    switch (expr.op) {
      case "invalid":
        throw new Error("A rule set with errors reached the solver.");
      case "literal":
        if (typeof expr.value === "string") return sure(`(Text ${problem.text(expr.value)})`);
        return sure(expr.value === null ? "Null" : `(Flag ${expr.value})`);
      case "number": {
        const digits = numberText(expr.value);
        return sure(/^\d+$/.test(digits) ? this.position(digits) : `(Num ${real(digits)})`);
      }
      case "list":
        return this.strictly(expr.items, scope, (items) => sure(this.lists.of(items)));
      case "map":
        return this.#map(expr, scope);
      case "input":
        return sure(problem.field(`(Fields ${expr.root})`, problem.text(expr.name)));
      case "variable":
        return sure(scope.get(expr.variable) as Term);
      case "let":
        return this.#lets.getOrInsertComputed(expr.binding, ({ value }) =>
          this.encode(value.expr, new Map()),
        );
      case "letRows":
        return this.rows(expr.binding.request, expr.use, new Map());
      case "now":
        return sure("(Time now)");
      case "field":
        return this.strictly([expr.target, expr.name], scope, ([object = "", name]) => {
          const written = textOf(expr.name);
          const key = written === undefined ? `(text ${name})` : problem.text(written);
          return expr.blame ? sure(this.field(object, key)) : this.requiredField(object, key);
        });
      case "peek":
        return this.strictly([expr.target], scope, ([object = ""]) => ({
          ok: or(`(is-null ${object})`, is("Fields", object)),
          value: ite(`(is-null ${object})`, "Absent", this.field(object, problem.text(expr.name))),
        }));
      case "item":
        return this.strictly([expr.target, expr.index], scope, ([list = "", index = ""]) =>
          this.item(list, index),
        );
      case "read":
        return this.strictly([expr.value], scope, ([value = ""]) => encodeRead(this, expr, value));
      case "not":
        return this.strictly([expr.operand], scope, ([value]) =>
          sure(`(Flag (not (flag ${value})))`),
        );
      case "logic":
        return this.#logic(expr, scope);
      case "conditional": {
        const { ok, holds } = this.condition(expr.condition, scope);
        const [a, b] = [this.encode(expr.ifTrue, scope), this.encode(expr.ifFalse, scope)];
        return { ok: and(ok, ite(holds, a.ok, b.ok)), value: ite(holds, a.value, b.value) };
      }
      case "equal":
        return encodeEqual(this, expr, scope);
      case "among":
        return encodeAmong(this, expr, scope);
      case "order":
        return encodeOrder(this, expr, scope);
      case "call":
        return this.strictly(expr.args, scope, (values) => encodeOperation(this, expr, values));
      case "macro":
        return this.#macro(expr, scope);
    }
  }

  /** One that does not read an outer macro's element is the same for each of them. */
  #macro(expr: ExprOf<"macro">, scope: Scope): Encoded {
    // Without the macro's name, so that `count` and `exists` of one test share what is known of it.
    const key = this.fingerprints.ofExpr({ ...expr, macro: "all" }, scope);
    const known = this.#macros.getOrInsertComputed(expr, () => new Map());
    return known.getOrInsertComputed(key, () => encodeMacro(this, expr, key, scope));
  }

  #logic({ operator, operands }: ExprOf<"logic">, scope: Scope): Encoded {
    const parts = operands.map((operand) => this.condition(operand, scope));
    const ok = parts.reduceRight(
      (rest, { ok, holds }) =>
        this.problem.name("Bool", and(ok, implies(operator === "&&" ? holds : not(holds), rest))),
      "true",
    );
    const holds = (operator === "&&" ? and : or)(...parts.map(({ holds }) => holds));
    return { ok, value: `(Flag ${holds})` };
  }

  #map({ entries }: ExprOf<"map">, scope: Scope): Encoded {
    const { problem } = this;
    return this.strictly(entries.flat(), scope, (values) => {
      const id = problem.unknown("Int", `map ${values.join()}`);
      const value = problem.name("Value", `(Fields ${id})`);
      const pairs = entries.map(
        (_, i) => [`(text ${values[2 * i]})`, values[2 * i + 1] as Term] as const,
      );
      this.world.maps.set(value, pairs);
      const computed = entries.length > 1 && entries.some(([key]) => textOf(key) === undefined);
      const ok = computed ? `(distinct ${pairs.map(([key]) => key).join(" ")})` : "true";
      for (const [key, one] of pairs)
        problem.assert(implies(ok, `(= (field ${id} ${key}) ${one})`));
      return { ok, value };
    });
  }
}
