import { Call } from "./call.js";
import { Fault } from "./fault.js";
import { tooManyLookups, type Lookups } from "./lookups.js";
import type { DecideOptions } from "./options.js";
import { noReasons } from "./reason.js";
import type { Rule } from "./rule.js";
import type { Answer, Bound, Lookup, Row } from "./source.js";
import { Verdict } from "./verdict.js";

/**
 * What a rule makes of a lookup's rows, which settles how far an HTTP answer can be trusted:
 * `fields` reads columns of a row that must exist, `count` counts rows and needs at least one,
 * and `absence` could pass with none.
 */
export type RowUse = "fields" | "count" | "absence";

/** A `let` lookup: sent when the first rule loads it, and a failure only for those that read it. */
export interface LetLookup {
  load(): Promise<void>;
  rows(use: RowUse): readonly Row[];
}

const allow = new Verdict("allow", noReasons);

/** A call whose rules ask Sources. */
export class GroundedCall extends Call {
  readonly #lookups: Lookups;
  #running: Promise<void>[] = [];
  #exactKeys = false;

  constructor(lookups: Lookups, options: DecideOptions | undefined) {
    super(allow, options);
    this.#lookups = lookups;
  }

  /** Starts a rule without waiting for it, so that all rules' lookups go out together. */
  ground(rule: Rule, holds: () => Promise<boolean>): void {
    if (this.#lookups.overLimit) return this.fault(rule, tooManyLookups);
    this.#running.push(
      holds().then(
        (held) => (held ? undefined : this.fail(rule)),
        (thrown: unknown) => this.fault(rule, thrown),
      ),
    );
  }

  rows(lookup: Lookup, values: readonly Bound[], use: RowUse): Promise<readonly Row[]> {
    return this.#lookups.ask(lookup, values).then((answer) => this.#rowsOf(answer, use));
  }

  letLookup(lookup: Lookup, values: () => readonly Bound[]): LetLookup {
    let loading: Promise<void> | undefined;
    let answer: Answer | undefined;
    let failure: unknown;
    const load = async (): Promise<void> => {
      try {
        answer = await this.#lookups.ask(lookup, values());
      } catch (thrown) {
        failure = thrown;
      }
    };
    return {
      load: () => (loading ??= load()),
      rows: (use) => {
        if (answer === undefined) throw failure;
        return this.#rowsOf(answer, use);
      },
    };
  }

  /**
   * Runs the rules. Where a database matched a key loosely, they run again on the rows whose keys
   * match exactly, and must hold both times.
   */
  async run(rules: () => void): Promise<void> {
    rules();
    await Promise.all(this.#running);
    if (!this.#lookups.matchedLoosely) return;
    this.#exactKeys = true;
    this.#running = [];
    rules();
    await Promise.all(this.#running);
  }

  #rowsOf(answer: Answer, use: RowUse): readonly Row[] {
    if (answer.form === "missing" && use === "absence") {
      throw new Fault("source_unavailable", "a 404 proves no absence without `not_found: empty`");
    }
    if (answer.form === "object" && use !== "fields") {
      throw new Fault("source_unavailable", "counting the rows of an object needs `select`");
    }
    return (this.#exactKeys && answer.exactRows) || answer.rows;
  }
}
