import { inTime } from "../countdown.js";
import type { Problem } from "./problem.js";
import { parse, type SExpression, type Term } from "./smt.js";
import { startZ3, type Z3 } from "./z3.js";

export type Answer = "sat" | "unsat" | "unknown";

/** Z3 heeds its timeout only while it searches, and not always then. This much later it is killed. */
const GRACE_MS = 2_000;
/** The most that Z3 takes, which to it means no limit. */
const NO_TIMEOUT = 2 ** 32 - 1;

/** Z3, on one problem at a time. It is loaded when first asked. */
export class Solver {
  #z3: Promise<Z3> | undefined;
  #script = "";
  #isLoaded = false;
  #limitMs = 0;

  load(problem: Problem): void {
    [this.#script, this.#isLoaded] = [problem.script, false];
  }

  async check(goals: readonly Term[], timeoutMs: number): Promise<Answer> {
    if (timeoutMs <= 0) return "unknown";
    const script = [
      this.#isLoaded ? "(pop)" : `(reset)\n${this.#script}`,
      `(push) (set-option :timeout ${Math.min(Math.ceil(timeoutMs), NO_TIMEOUT)})`,
      ...goals.map((goal) => `(assert ${goal})`),
      `(check-sat) (set-option :timeout ${NO_TIMEOUT})`,
    ];
    [this.#isLoaded, this.#limitMs] = [true, timeoutMs + GRACE_MS];
    const [answer] = (await inTime(this.#ask(script.join("\n")))) ?? [];
    return answer === "sat" || answer === "unsat" ? answer : "unknown";
  }

  /** The terms' values in the model that `check` has just found. */
  async values(terms: readonly Term[]): Promise<Map<Term, SExpression>> {
    const [pairs = []] = await this.#ask(`(get-value (${terms.join(" ")}))`);
    return new Map(terms.map((term, i) => [term, (pairs[i] as SExpression[])[1] as SExpression]));
  }

  async #ask(script: string): Promise<SExpression[]> {
    const z3 = await (this.#z3 ??= startZ3());
    const output = await z3(script, this.#limitMs).catch((error: unknown) => {
      [this.#z3, this.#isLoaded] = [undefined, false];
      throw error;
    });
    const answers = parse(output);
    const error = answers.find((answer) => Array.isArray(answer) && answer[0] === "error");
    if (error) throw new Error(`The solver refused a problem: ${String(error[1])}`);
    return answers;
  }
}
