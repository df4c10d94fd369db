// `actionrail/testing`: the fixtures of `actionrail test`, for an application's own tests.
import { permanent, type SourceAdapter } from "../source.js";
import { checkFixture } from "./check-fixture.js";
import { describeValues, findAnswers, oneLine, rowsOf, type Fixture } from "./fixture.js";

export type { Fixture, FixtureAnswer, FixtureAnswers } from "./fixture.js";

export interface FixtureSource extends SourceAdapter {
  /**
   * Throws if a lookup had no fixture. Such a lookup blocks its call, so a test that expects a block
   * would pass without this. `close` rejects likewise.
   */
  assertAnswered(): void;
}

/**
 * A Source that answers from fixtures. The first fixture that has an answer gives it.
 *
 * @example
 * const billing = fixtureSource({ by_value: { "ORD-1": { status: "delivered" }, "ORD-2": [] } });
 */
export function fixtureSource(...fixtures: Fixture[]): FixtureSource {
  for (const fixture of fixtures) checkFixture(fixture);
  const unanswered = new Set<string>();
  const assertAnswered = (): void => {
    if (unanswered.size > 0)
      throw new Error(["These lookups had no fixture:", ...unanswered].join("\n  "));
  };
  return {
    lookup(lookup, values) {
      const answers = findAnswers(fixtures, { lookup, values });
      if (answers) return { rows: rowsOf(answers) };
      const request = oneLine(lookup.query ?? lookup.path ?? lookup.source);
      unanswered.add(`${request} with ${describeValues({ lookup, values })}`);
      throw permanent("the lookup has no fixture");
    },
    assertAnswered,
    close: () => Promise.resolve().then(assertAnswered),
  };
}
