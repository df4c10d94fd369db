import { evaluationError, Fault } from "./fault.js";
import { functionSource } from "./function-source.js";
import { notify } from "./notify.js";
import type { DecideOptions } from "./options.js";
import {
  asSourceError,
  permanent,
  type Answer,
  type Bound,
  type Lookup,
  type Sources,
} from "./source.js";

const MAX_LOOKUPS = 1_000;
const FIRST_RETRY_MS = 25;

export const tooManyLookups = evaluationError("over the limit of 1,000 lookups in one decision");

/** The lookups of one decision. Each is sent once, and no answer outlives the decision. */
export class Lookups {
  matchedLoosely = false;
  readonly #asked = new Map<Lookup, Map<string, Promise<Answer>>>();
  #count = 0;

  constructor(
    private readonly tool: string,
    private readonly sources: Sources,
    private readonly options: DecideOptions | undefined,
  ) {}

  ask(lookup: Lookup, values: readonly Bound[]): Promise<Answer> {
    let answers = this.#asked.get(lookup);
    if (answers === undefined) {
      answers = new Map();
      this.#asked.set(lookup, answers);
    }
    const key = keyOf(values);
    let answer = answers.get(key);
    if (answer === undefined) {
      this.#count++;
      answer = this.#send(lookup, values);
      answers.set(key, answer);
    }
    return answer;
  }

  get overLimit(): boolean {
    return this.#count > MAX_LOOKUPS;
  }

  async #send(lookup: Lookup, values: readonly Bound[]): Promise<Answer> {
    // Lets the other rules ask first, so that a call over the limit sends nothing.
    await Promise.resolve();
    if (this.overLimit) throw tooManyLookups;
    for (let attempt = 0; ; attempt++) {
      try {
        const answer = await this.#lookUp(lookup, values);
        if (answer.exactRows !== undefined) this.matchedLoosely = true;
        return answer;
      } catch (cause) {
        const error = asSourceError(cause);
        void notify(this.options?.onSourceError, error, { tool: this.tool, source: lookup.source });
        if (error.permanent || attempt >= (lookup.retries ?? 0)) {
          throw new Fault("source_unavailable", error.message);
        }
        await new Promise((resolve) => setTimeout(resolve, FIRST_RETRY_MS << attempt));
      }
    }
  }

  #lookUp(lookup: Lookup, values: readonly Bound[]): Answer | Promise<Answer> {
    const source = Object.hasOwn(this.sources, lookup.source) && this.sources[lookup.source];
    if (!source) throw permanent("no Source of this name was given");
    return (typeof source === "function" ? functionSource(source) : source).lookup(lookup, values);
  }
}

/** Bound text holds no NUL, so NUL can separate the parts. The type keeps 1 apart from "1". */
function keyOf(values: readonly Bound[]): string {
  let key = "";
  for (const value of values) {
    key += Array.isArray(value)
      ? `[${keyOf(value)}]\0`
      : `${typeof value}${(value as string).toString()}\0`;
  }
  return key;
}
