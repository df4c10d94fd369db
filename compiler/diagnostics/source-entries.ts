import { error, quoted, suggest, warning } from "./entry.js";

export const sourceEntries = {
  literal_secret: {
    ...error(
      "Rule files and generated modules are committed, so a password, token or key must come from the environment. No diagnostic prints a line that may hold one.",
      (name?: string, help?: string) => [
        // A name with other characters may have run together with a value.
        name !== undefined && /^[\w.[\]-]+$/.test(name)
          ? `${quoted(name)} names a credential, which must not be written in the rule file.`
          : "A credential must not be written in the rule file.",
        help ?? "Write `${env:NAME}` in its place.",
      ],
    ),
    concealsLine: true,
  },
  invalid_env_reference: error(
    "A setting reads the environment only as `${env:NAME}`. Any other `${…}` would be sent as it is.",
    () => ["This is not a reference to the environment.", "Write `${env:NAME}`."],
  ),
  undeclared_source: warning(
    "A check asks a Source that `sources` lacks, though it has a similar name. That is fine if the application passes the Source itself.",
    (name: string, near: string) => [
      `\`sources\` has no ${quoted(name)}.`,
      `Did you mean ${quoted(near)}?`,
    ],
  ),
  sql_syntax: error(
    "A query on a Source that is declared as `postgres` goes through PostgreSQL's own parser.",
    (problem: string) => [`PostgreSQL cannot parse the query: ${problem}.`],
  ),
  unselected_column: error(
    "A rule reads a column that its query does not select. `compile` finds this for a `postgres` Source, and `verify` for every database. PostgreSQL puts unquoted names in lower case.",
    (name: string, selected: string[]) => [
      `The query does not select ${quoted(name)}.`,
      suggest(name, selected) ?? "Add it to the query.",
    ],
  ),
  duplicate_column: error(
    "Of two columns with one name, a rule could read the wrong one.",
    (name: string) => [
      `The query selects two columns named ${quoted(name)}.`,
      "Rename one with `AS`.",
    ],
  ),
  source_unreachable: error(
    "`verify` could not open the Source or log in to it.",
    (problem: string) => [problem],
  ),
  lookup_refused: error(
    "`verify` asked the database to prepare the query, and it would not: a table or column is unknown, two types do not compare, or the user may not read it.",
    (cause: string) => [`The Source refuses this lookup: ${cause}.`],
  ),
  type_clash: error(
    "`verify` found a column or a placeholder whose type in the database can never suit the rule, so that every call would be stopped.",
    (what: string, actual: string, used: string) => [
      `${what} is ${actual} in the database, but ${used} in the rule.`,
      "Correct the rule, or cast in the query.",
    ],
  ),
  unindexed_lookup: warning(
    "`verify` found that no index serves the lookup, so each call reads a whole table.",
    (table: string) => [
      `This lookup reads all of ${quoted(table)}.`,
      "Add an index on the columns that it compares.",
    ],
  ),
};
