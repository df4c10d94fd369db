import { PATH_PLACEHOLDER } from "../../runtime/fill-path.js";
import type { Slot } from "./lookup.js";
import type { Scope } from "./scope.js";

/** What must not stand in a path outside its placeholders. */
const faults: readonly (readonly [RegExp, problem: string, help: string])[] = [
  [
    /^(?![/?])[^/]*|^\/\//,
    "A path starts with a single `/`.",
    "The Source's URL supplies the host.",
  ],
  [/#/, "Nothing after `#` is sent.", "Write `%23`."],
  [/[{}]/, "This brace is not part of a placeholder.", "Write `%7B` or `%7D`."],
  [/[\\\p{Cc}]/u, "A URL drops or rewrites this character.", "Percent-encode it."],
  [
    /(?<=^[^?]*\/)(?:\.|%2e){1,2}(?=$|[/?])/i,
    "A dot segment would leave the Source's URL.",
    "Write the path out.",
  ],
];

/** Other libraries' placeholders, which would be sent as they are. */
const FOREIGN = /%\(([\w.]+)\)s|(?<=[/=]):([A-Za-z_][\w.]*)|\$(?=\{([\w.]+)\})/g;

/** Checks the scope's text as an HTTP path, and finds its placeholders. */
export function checkUrlPath(scope: Scope): Slot[] {
  const path = scope.text.value;
  const rangeOf = ({ 0: found, index }: RegExpExecArray): { start: number; end: number } => ({
    start: index,
    end: index + found.length,
  });
  const blanked = path.replace(PATH_PLACEHOLDER, (found) => "_".repeat(found.length));
  for (const [pattern, problem, help] of faults) {
    const found = pattern.exec(blanked);
    if (found) scope.fail("invalid_url_path", rangeOf(found), problem, help);
  }
  for (const found of path.matchAll(FOREIGN)) {
    scope.fail(
      "foreign_placeholder",
      rangeOf(found),
      found[0],
      `{${found[1] ?? found[2] ?? found[3]}}`,
    );
  }
  const queryStart = `${blanked}?`.indexOf("?");
  return [...path.matchAll(PATH_PLACEHOLDER)].map((found) => ({
    name: found[1] ?? "",
    scope,
    reading: found.index < queryStart ? "segment" : "queryValue",
    ...rangeOf(found),
  }));
}
