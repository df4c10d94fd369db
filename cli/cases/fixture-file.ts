import type { Diagnostics } from "../../compiler/diagnostics/diagnostics.js";
import { exactData, type CaseSpec, type CasesSpec } from "../../compiler/read/read-cases.js";
import { itemsOf, pairsOf, valueAt, type Tree } from "../../compiler/read/tree.js";
import type { Range } from "../../grammar/ast.js";
import {
  findAnswers,
  type Fixture,
  type FixtureAnswer,
  type Part,
  type Question,
} from "../../runtime/testing/fixture.js";

/** The fixtures of a case file. It keeps track of the answers that were given. */
export class FixtureFile {
  readonly #data = new Map<Tree, Fixture>();
  /** By place, so that an answer that aliases repeat is used once any case uses it. */
  readonly #used = new Set<Tree | undefined>();

  constructor(private readonly spec: CasesSpec) {}

  find({ fixtures }: CaseSpec, question: Question): Part<FixtureAnswer>[] | undefined {
    const trees = [fixtures, this.spec.fixtures].flatMap(
      (all) => valueAt(all, question.lookup.source) ?? [],
    );
    const answers = findAnswers(
      trees.map((tree) => this.#fixtureOf(tree)),
      question,
    );
    for (const {
      path: [layer, ...steps],
    } of answers ?? [])
      this.#used.add(steps.reduce(stepInto, trees[Number(layer)]));
    return answers;
  }

  reportUnused(diagnostics: Diagnostics): void {
    for (const { fixtures } of [this.spec, ...this.spec.cases])
      for (const { key, value } of pairsOf(fixtures).flatMap(answersUnder))
        if (!this.#used.has(value)) diagnostics.report("unused_fixture", key);
  }

  #fixtureOf(tree: Tree): Fixture {
    return this.#data.getOrInsertComputed(tree, () => exactData(tree) as Fixture);
  }
}

interface Labelled {
  readonly key: Range;
  readonly value: Tree;
}

function stepInto(tree: Tree | undefined, step: string): Tree | undefined {
  return valueAt(tree, step) ?? itemsOf(tree)[Number(step)];
}

function answersUnder(table: Labelled): Labelled[] {
  if (table.value.kind !== "map") return [table];
  return pairsOf(table.value).flatMap(({ key, value }): Labelled[] => {
    if (key.value === "rows") return [{ key, value }];
    if (key.value === "by_value") return pairsOf(value);
    if (key.value === "by_params")
      return itemsOf(value).map((item) => ({ key: item, value: item }));
    return pairsOf(value).flatMap(answersUnder);
  });
}
