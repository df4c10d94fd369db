import { error, quoted } from "./entry.js";

const purposes = new Map([
  ["tools", "A rule file lists its rules under `tools`, by the name of the tool."],
  ["expr", "It holds the condition, such as `expr: amount <= 200`."],
  ["checks", "Under `ground`, write `checks:` and then each check after a `-`."],
  ["source", "It names the Source to ask. For a named check, write `use`."],
  ["query", "Other checks ask this Source by `query`."],
  ["path", "Other checks ask this Source by `path`."],
]);

export const fileEntries = {
  file_unreadable: error("A rule or case file must exist and be UTF-8 text.", (cause: string) => [
    `The file cannot be read: ${cause}.`,
  ]),
  file_too_large: error(
    "A rule or case file may hold 10 MB, with its aliases and named checks written out. It may have 100,000 rules and 1,000,000 YAML separators, and nest 100 levels deep.",
    (limit: string) => [`The file is over the limit of ${limit}.`, "Split it into several files."],
  ),
  yaml_syntax: error(
    "The file must be one well-formed YAML document. Text that starts with a quote, `{`, `[`, `*` or `&`, or that holds `: `, needs quotes around the whole of it.",
    (problem: string, help?: string) => [`${problem}.`, help],
  ),
  yaml_tag: error(
    "YAML reads a leading `!` as a tag and drops it, which would invert a policy without a word.",
    () => [
      "YAML reads this `!` as a tag and drops it.",
      "For a negation, write `not`, or put the whole value in quotes.",
    ],
  ),
  yaml_cut_text: error(
    "In unquoted text, YAML takes ` #` for the start of a comment and drops the rest of the line. Inside `[ ]` and `{ }`, it drops an entry such as `#general` in the same way.",
    () => [
      "YAML cuts the value at this `#`.",
      "Put the whole value in quotes. If this is a comment, add a space after the `#`.",
    ],
  ),
  yaml_retyped: error(
    "YAML reads `007`, `1e3`, `0x1F` and `+49151` as numbers and loses their spelling.",
    (text: string) => [
      `YAML would read ${quoted(text)} as a number and lose its spelling.`,
      "Put it in quotes if it is text, or write the number in plain digits.",
    ],
  ),
  duplicate_key: error(
    "When a key appears twice, YAML keeps one and drops the other.",
    (key: string) => [
      `The key ${quoted(key)} appears twice, and YAML would keep only one.`,
      key === "policy"
        ? "Write one `policy`, with each condition after a `-`."
        : "Join the two entries.",
    ],
  ),
  merge_drops_rules: error(
    "YAML's `<<` merges one level only: a second `args`, `ground`, `checks` or `limits` replaces the first, with all its rules.",
    (key: string) => [
      `This ${quoted(key)} replaces a merged one, and drops its rules.`,
      key === "checks"
        ? "Repeat the merged checks by their aliases, or name them and `use` them."
        : `Anchor the other ${quoted(key)} and put \`<<\` inside this one, or write its rules out.`,
    ],
  ),
  folded_comment: error(
    "YAML joins the lines of folded text (`>`, or none), so a line comment in it swallows everything that follows.",
    () => [
      "YAML joins these lines, so this comment swallows what follows it.",
      "Start the text with `|` to keep its line breaks, or move the comment out.",
    ],
  ),
  unknown_key: error(
    "A key that nothing reads would be a rule that protects nothing. Top-level keys that start with `x-` are free for anchors.",
    (key: string, help?: string) => [`There is no key ${quoted(key)} here.`, help],
  ),
  missing_key: error("An entry lacks a key that it needs.", (key: string) => [
    `The key ${quoted(key)} is missing.`,
    purposes.get(key),
  ]),
  empty_value: error(
    "A key with nothing under it is most often an indentation slip.",
    (key: string, help?: string) => [
      `${quoted(key)} has nothing under it.`,
      help ?? "Check the indentation of the lines that follow.",
    ],
  ),
  invalid_value: error(
    "A value is not of the form that its key takes.",
    (key: string, expected: string, help?: string) => [`${quoted(key)} must be ${expected}.`, help],
  ),
  module_stale: error(
    "`compile --check` found a module that is missing, edited, or older than its rules.",
    (state: string) => [`The generated module is ${state}.`, "Run `actionrail compile`."],
  ),
  module_orphaned: error(
    "`compile --check` found a generated module in the output folder that none of the given rule files produces.",
    () => [
      "None of the given rule files produces this module.",
      "Delete it, or name its rule file too.",
    ],
  ),
  module_clash: error(
    "`compile` overwrites only modules that it generated, and each from one rule file.",
    (path: string, owner: string) => [
      `The module would go to ${quoted(path)}, which is ${owner}.`,
      "Rename the rule file, or choose another `--out`.",
    ],
  ),
};
