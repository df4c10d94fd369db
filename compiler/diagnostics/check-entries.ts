import { error, quoted, suggest, warning } from "./entry.js";

export const checkEntries = {
  unknown_check: error(
    "`use` names an entry of the top-level `checks`.",
    (name: string, known: string[]) => [
      `There is no named check ${quoted(name)}.`,
      suggest(name, known),
    ],
  ),
  conflicting_keys: error(
    "Some keys exclude each other, and some belong to one kind of Source.",
    (key: string, other: string, help?: string) => [
      `${quoted(key)} cannot be used with ${other}.`,
      help,
    ],
  ),
  invalid_match: error(
    "An item under `match` is `{column, op, value | ctx | arg | now}`, `{rows, value}` or `{expr}`.",
    (problem: string, help?: string) => [problem, help],
  ),
  sql_not_reading: error(
    "A query must be a single SELECT that neither writes nor locks.",
    (found: string) => [
      `A query must be one SELECT, but this one has ${found}.`,
      "Write a single SELECT that neither writes nor locks.",
    ],
  ),
  sql_unclosed: error("A quote or comment in the query has no end.", () => [
    "This quote or comment is never closed.",
    "Close it. Inside SQL text, write a quote twice: `'it''s'`.",
  ]),
  sql_double_pipe: error(
    "MySQL reads `||` as OR, so `id = 'A-' || %(value)s` matches every row. The compiler reports it only where it knows that the Source is MySQL.",
    () => ["MySQL reads `||` as OR.", "Write CONCAT(…) or OR."],
  ),
  dead_placeholder: error(
    "A placeholder inside quotes or a comment is never bound, so the query would ignore the value.",
    (text: string) => [
      `${quoted(text)} is inside quotes or a comment, where it is never bound.`,
      "Write it bare: values are bound, not pasted. In a comment, remove it.",
    ],
  ),
  foreign_placeholder: error(
    "A query's placeholders are `%(name)s` or `:name`, and a path's are `{name}`. Other forms would be sent as they are.",
    (text: string, form: string) => [
      `${quoted(text)} is not a placeholder here.`,
      `Write ${quoted(form)}.`,
    ],
  ),
  ambiguous_placeholder: error(
    "A bare name must not let a model's argument stand in for trusted context.",
    (name: string) => [
      `${quoted(name)} could be an argument or a context value.`,
      `Write ${quoted(`args.${name}`)} or ${quoted(`ctx.${name}`)}.`,
    ],
  ),
  unchecked_list: error(
    "`IN` finds rows for the ids that exist and says nothing of the rest, so one hit would let unknown ids through.",
    () => [
      "This check would pass if only one element of the list were found.",
      "Add the match `expr: size(rows) == size(value)`, or check each element under a key that ends in `[]`. For a blocklist, write `expect: absent`.",
    ],
  ),
  unbound_check: warning(
    "A check whose lookup and matches use no value of the call gives the same answer for every call.",
    () => [
      "This check uses no value of the call.",
      "Add a placeholder for `value`, or compare it in `match`.",
    ],
  ),
  like_placeholder: warning(
    "`LIKE` reads `%` and `_` in the value as wildcards, so a model can send `%` and match every row.",
    () => [
      "The value is read as a pattern here.",
      "Compare with `=`, or with `LOWER(a) = LOWER(b)` to ignore case.",
    ],
  ),
  invalid_url_path: error(
    "A check's `path` is appended to the Source's URL, and must not be able to lead elsewhere.",
    (problem: string, help?: string) => [problem, help],
  ),
};
