// The retail example's cases, over and over: several lookups, joins and decimal sums in each call.
import { readFileSync, rmSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { ActionRuntime } from "actionrail";
import { sqlite } from "actionrail/sqlite";
import { parse } from "yaml";
import retail from "../../generated/retail.js";
import type { Answer, SourceAdapter } from "../../runtime/source.js";
import { work, type Round, type Scenario } from "../scenario.js";

interface Case {
  readonly tool: string;
  readonly args: object;
  readonly expect: string;
  readonly context?: object;
  readonly fixtures?: object;
}

const read = (name: string): string =>
  readFileSync(new URL(`../../examples/retail/${name}`, import.meta.url), "utf8");
const path = `${work}retail.db`;

function deciding(db: SourceAdapter): Round {
  const file = parse(read("retail.cases.yaml"), { merge: true }) as {
    context: object;
    cases: Case[];
  };
  const cases = file.cases.filter(({ fixtures }) => !fixtures);
  const rail = new ActionRuntime(retail, { sources: { db } });
  return async () => {
    const started = performance.now();
    for (let pass = 0; pass < 100; pass++) {
      for (const { tool, args, context, expect } of cases)
        if ((await rail.decide(tool, args, context ?? file.context)).outcome !== expect)
          throw new Error(`Wrong answer for ${tool}.`);
    }
    return ((performance.now() - started) * 1e6) / (100 * cases.length);
  };
}

export const retailScenario: Scenario = {
  about: "the retail rules",
  prepare() {
    rmSync(path, { force: true });
    using database = new DatabaseSync(path);
    database.exec(read("shop.sql"));
    return Promise.resolve({ settings: {} });
  },
  contenders: {
    "on SQLite": () => deciding(sqlite(path)),
    "on SQLite, in process": () => deciding(sqlite(path, { inProcess: true })),
    "the rules alone, on remembered rows"() {
      const [source, answers] = [sqlite(path), new Map<string, Answer | Promise<Answer>>()];
      return deciding({
        close: () => source.close(),
        lookup(lookup, values) {
          const key = JSON.stringify(values) + lookup.query;
          if (!answers.has(key)) answers.set(key, source.lookup(lookup, values));
          return answers.get(key) as Promise<Answer>;
        },
      });
    },
  },
};
