import { isDeepStrictEqual } from "node:util";
import type { Asker } from "../../compiler/check/askers.js";
import type { Diagnostics } from "../../compiler/diagnostics/diagnostics.js";
import { quoted } from "../../compiler/diagnostics/entry.js";
import { exactData, type CaseSpec } from "../../compiler/read/read-cases.js";
import { valueAt } from "../../compiler/read/tree.js";
import {
  asSourceError,
  permanent,
  type Answer,
  type Bound,
  type Lookup,
  type SourceAdapter,
} from "../../runtime/source.js";
import { describeValues, isFailure, rowsOf, type Question } from "../../runtime/testing/fixture.js";
import type { Scalar } from "../../runtime/values/bind.js";
import type { FixtureFile } from "./fixture-file.js";

export interface Answering {
  readonly fixtures: FixtureFile;
  /** The real Sources by name, with `--live-sources`. */
  readonly live: ReadonlyMap<string, SourceAdapter> | undefined;
}

/** Stands for every Source during one case, and notes the lookups that leave it meaningless. */
export class CaseSource implements SourceAdapter {
  /** Kept so that the negated rules see the same rows, and ask no Source again. */
  readonly #answers = new Map<string, Answer>();
  readonly #troubles = new Map<string, (diagnostics: Diagnostics) => void>();

  constructor(
    private readonly spec: CaseSpec,
    private readonly askers: readonly Asker[],
    private readonly answering: Answering,
  ) {}

  async lookup(lookup: Lookup, values: readonly Bound[]): Promise<Answer> {
    const key = JSON.stringify([lookup, describeValues({ lookup, values })]);
    const answer = this.#answers.get(key) ?? (await this.#ask(this.#question(lookup, values), key));
    this.#answers.set(key, answer);
    // A retry has made up for an earlier failure.
    this.#troubles.delete(key);
    return answer;
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  reportTroubles(diagnostics: Diagnostics): void {
    for (const report of this.#troubles.values()) report(diagnostics);
  }

  async #ask(question: Question, key: string): Promise<Answer> {
    const { lookup, values, checks } = question;
    const { name, reasons } = this.spec;
    const live = this.answering.live?.get(lookup.source);
    const answers = this.answering.fixtures.find(this.spec, question);
    // No real Source fails on request, so that fixture holds in a live run too.
    if (answers && (!live || answers.some(isFailure))) return { rows: rowsOf(answers) };
    if (!live) {
      const asked = `${quoted(checks?.[0] ?? "")} on ${quoted(lookup.source)} with ${describeValues(question)}`;
      this.#troubles.set(key, (found) => found.report("missing_fixture", name, name.value, asked));
      throw permanent("the lookup has no fixture");
    }
    try {
      return await live.lookup(lookup, values);
    } catch (error) {
      const cause = asSourceError(error).message;
      if (!reasons?.some(({ code }) => code === "source_unavailable"))
        this.#troubles.set(key, (found) =>
          found.report("live_source_failed", name, name.value, lookup.source, cause),
        );
      throw error;
    }
  }

  #question(lookup: Lookup, values: readonly Bound[]): Question {
    const askers = this.askers.filter((asker) => isDeepStrictEqual(asker.lookup, lookup));
    const [argument, ...others] = new Set(askers.flatMap((asker) => asker.argument ?? []));
    const given =
      argument === undefined || others.length > 0 ? undefined : valueAt(this.spec.args, argument);
    const isScalar =
      given?.kind === "text" || given?.kind === "number" || given?.kind === "boolean";
    return {
      lookup,
      values,
      checks: askers.flatMap(({ names }) => names),
      checked: isScalar ? (exactData(given) as Scalar) : undefined,
    };
  }
}
