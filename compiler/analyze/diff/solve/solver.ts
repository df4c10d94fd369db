import type { Problem } from "./problem.js";
import { parse, type SExpression, type Term } from "./smt.js";

export type Answer = "sat" | "unsat" | "unknown";

interface Wasm {
  readonly HEAPU8: Uint8Array;
  readonly _async_Z3_eval_smtlib2_string: unknown;
  _malloc(bytes: number): number;
  _free(address: number): void;
  async_call(work: unknown, ...parameters: unknown[]): Promise<string>;
}

export class SolverMissing extends Error {}

/** Z3, on one problem at a time. It is loaded when first asked. */
export class Solver {
  #run: Promise<(script: string) => Promise<string>> | undefined;
  #isPushed = false;

  async load(problem: Problem): Promise<void> {
    this.#isPushed = false;
    await this.#ask(`(reset)\n${problem.script}`);
  }

  async check(goals: readonly Term[], timeoutMs: number): Promise<Answer> {
    const script = [
      this.#isPushed ? "(pop)" : "",
      `(push) (set-option :timeout ${Math.max(1, Math.ceil(timeoutMs))})`,
      ...goals.map((goal) => `(assert ${goal})`),
      "(check-sat) (set-option :timeout 4294967295)",
    ];
    this.#isPushed = true;
    const [answer] = await this.#ask(script.join("\n"));
    return answer === "sat" || answer === "unsat" ? answer : "unknown";
  }

  /** The terms' values in the model that `check` has just found. */
  async values(terms: readonly Term[]): Promise<Map<Term, SExpression>> {
    const [pairs = []] = await this.#ask(`(get-value (${terms.join(" ")}))`);
    return new Map(terms.map((term, i) => [term, (pairs[i] as SExpression[])[1] as SExpression]));
  }

  async #ask(script: string): Promise<SExpression[]> {
    const answers = parse(await (await (this.#run ??= start()))(script));
    const error = answers.find((answer) => Array.isArray(answer) && answer[0] === "error");
    if (error) throw new Error(`The solver refused a problem: ${String(error[1])}`);
    return answers;
  }
}

async function start(): Promise<(script: string) => Promise<string>> {
  const { init } = await import("z3-solver").catch((cause: NodeJS.ErrnoException) => {
    throw cause.code === "ERR_MODULE_NOT_FOUND" ? new SolverMissing() : cause;
  });
  const loaded = await init();
  const [{ Z3 }, wasm] = [loaded, loaded.em as Wasm];
  const context = Z3.mk_context(Z3.mk_config());
  // Z3.eval_smtlib2_string leaves its text on the stack, where it is overwritten while a thread reads it.
  return async (script) => {
    const bytes = new TextEncoder().encode(`${script}\0`);
    const address = wasm._malloc(bytes.length);
    wasm.HEAPU8.set(bytes, address);
    try {
      return await wasm.async_call(wasm._async_Z3_eval_smtlib2_string, context, address);
    } finally {
      wasm._free(address);
    }
  };
}
