import { didYouMean, quoted, warning, type Wording } from "./entry.js";

/** Code to copy, which unlike a quotation is not cut short. */
function write(fix: string): string {
  return `Write \`${fix}\`.`;
}

function always(value: boolean): (help: string, tool: string | undefined) => Wording {
  return (help, tool) => [
    `This condition can never be ${!value}${tool === undefined ? "" : ` in ${quoted(tool)}`}.`,
    help,
  ];
}

export const weakRuleEntries = {
  always_true: warning(
    "No value makes the condition false, so it stops only the calls on which it cannot be evaluated.",
    always(true),
  ),
  always_false: warning(
    "No value makes the condition true. The policy `false`, which stops every call on purpose, draws no warning.",
    always(false),
  ),
  contradictory_rules: warning(
    "All of a tool's policies must hold, and all the items of a `match`, so two that exclude each other let nothing pass.",
    (what: "policies" | "items") => [
      `This cannot hold together with the ${what} before it.`,
      what === "policies"
        ? "Every policy must hold. Join alternatives with `||` in one policy."
        : "Every item must hold, those of a named check too. For alternatives, write `op: in`.",
    ],
  ),
  no_lower_bound: warning(
    "An amount that is only capped may be negative, which can turn a refund into a charge. A schema's `minimum` is not enforced, so it does not count.",
    (argument: string, chained: string | undefined) => [
      `${quoted(argument)} has no lower bound, so a negative amount passes.`,
      chained
        ? write(chained)
        : argument.includes("[]")
          ? `Add the policy \`value > 0\` under ${quoted(argument)}.`
          : `Add the policy \`${argument} > 0\`.`,
    ],
  ),
  path_prefix: warning(
    "`startsWith` reads a path as text, so `..` leads out of the directory, and `/data` also matches `/database`.",
    (fix: string) => ["A path can start like this and lead elsewhere, through `..`.", write(fix)],
  ),
  url_prefix: warning(
    "`https://example.com` is also the start of `https://example.com.evil.test` and `https://example.com@evil.test`, and a host has many spellings.",
    (fix: string) => ["The start of a URL's text does not tell its host.", write(fix)],
  ),
  domain_suffix: warning(
    "`example.com` is also the end of `notexample.com`, which anyone can register.",
    (fix: string) => ["Another domain can end in the same text.", write(fix)],
  ),
  rows_of_aggregate: warning(
    "A query that aggregates without `GROUP BY` returns one row whatever it finds, so counting its rows tests nothing.",
    (aggregate: string) => [
      `A query with ${quoted(aggregate)} returns one row even when it finds nothing.`,
      "Select the rows themselves, or name the result with `AS n` and test the column `n`.",
    ],
  ),
  all_of_no_rows: warning(
    "Unlike a check, a `let` lookup needs no row, and `all` is true of none. An id that does not exist would pass.",
    (name: string) => [
      `This is true when ${quoted(name)} finds no row.`,
      `Put \`size(${name}) > 0 &&\` before it. If no row is fine, write \`!${name}.exists(…)\` with the opposite test.`,
    ],
  ),
  unruled_placeholder: warning(
    "A bare placeholder looks like trusted context, but takes the argument where the tool has one of that name. With no rule on that argument, the model chooses it freely.",
    (name: string) => [
      `${quoted(name)} is an argument that the model chooses, and no rule tests it.`,
      `Write ${quoted(`ctx.${name}`)} for the context value, or ${quoted(`args.${name}`)} if the argument is meant.`,
    ],
  ),
  unused_check: warning("A named check does nothing until an argument uses it.", (name: string) => [
    `The check ${quoted(name)} is never used.`,
    `Add ${quoted(`use: ${name}`)} to an argument's checks, or remove it.`,
  ]),
  unknown_warning: warning(
    "An `actionrail-ignore` comment lists the codes of [warnings](warnings.md). Errors cannot be silenced.",
    (code: string, isError: boolean, warnings: string[]) => {
      if (code === "")
        return ["This comment names no warning.", write("# actionrail-ignore: CODE")];
      return isError
        ? [`${quoted(code)} is an error, which cannot be silenced.`, "Remove it from the comment."]
        : [
            `There is no warning ${quoted(code)}.`,
            didYouMean(code, warnings) ?? "A warning shows its code in brackets.",
          ];
    },
  ),
};
