import { didYouMean, error, quoted, suggest, warning } from "./entry.js";

export const caseEntries = {
  case_failed: error(
    "The rules gave a case another outcome, or other reasons, than it expects.",
    (name: string, expected: string, got: string, reasons: string) => [
      `The case ${quoted(name)} expects ${expected}, but got ${got}.`,
      reasons,
    ],
  ),
  missing_fixture: error(
    "A lookup without a fixture fails its case, whatever the outcome. It would block the call, and so pass for a rule that works.",
    (name: string, lookup: string) => [
      `In the case ${quoted(name)}, no fixture answers ${lookup}.`,
      "Give its rows under `fixtures`. Write `[]` for no row, or `unavailable` for a failure.",
    ],
  ),
  live_source_failed: error(
    "With `--live-sources`, a Source that fails also fails the case, unless its `reasons` expect that.",
    (name: string, source: string, cause: string) => [
      `In the case ${quoted(name)}, the Source ${quoted(source)} failed: ${cause}.`,
      "Run `actionrail verify` to try the rules' lookups on it.",
    ],
  ),
  unknown_in_case: error(
    "A case file may name only the tools, Sources, checks and rule ids that the rules have. To try an undefined tool, expect the reason `unknown_tool`.",
    (lack: string, name: string, known: readonly string[]) => [
      `${lack} ${quoted(name)}.`,
      suggest(name, known),
    ],
  ),
  duplicate_case: warning("Reports tell cases apart by their names.", (name: string) => [
    `Another case is also named ${quoted(name)}.`,
    "Say what differs.",
  ]),
  unruled_case: warning(
    "Without definitions, a misspelt tool is one without rules, and its case tests none.",
    (name: string, known: readonly string[]) => [
      `The rules do not mention the tool ${quoted(name)}.`,
      didYouMean(name, known) ?? "If the case is about that, add `reasons: []`.",
    ],
  ),
  misspelt_input: warning(
    "A case gives an argument or a context key that is nearly one that it leaves out.",
    (name: string, meant: string) => [
      `The rules of this tool do not read ${quoted(name)}.`,
      `Did you mean ${quoted(meant)}?`,
    ],
  ),
  blocked_by_fault: warning(
    "A case expects a block, and gets it only because a rule could not be evaluated. That is often a slip in the case.",
    (name: string, reasons: string) => [
      `The case ${quoted(name)} is blocked only by a fault: ${reasons}.`,
      "Mend the case, or name the code under `reasons` if it is meant.",
    ],
  ),
  unfixed_clock: warning(
    "A case whose rules read the real clock will change its outcome as its fixtures age.",
    (name: string) => [
      `The case ${quoted(name)} depends on the day on which it runs.`,
      "Give it, or the file, a fixed clock: `now: 2026-03-31T00:00:00Z`.",
    ],
  ),
  unused_fixture: warning(
    "A fixture that answers no lookup is misspelt, hidden by another, or left over.",
    () => ["No lookup got this answer.", "Check its spelling, or remove it."],
  ),
  untested_rule: warning(
    "A rule is tested when its condition is true in one passing case and false in another. With `--strict`, an untested rule is an error.",
    (id: string, lacking: string) => [`No case makes \`${id}\` ${lacking}.`],
  ),
};
