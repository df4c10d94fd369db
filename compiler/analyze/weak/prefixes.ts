// `startsWith` on a path or a URL.
import type { Expr } from "../../check/ir.js";
import { argumentOf, textOf, unwrapped } from "../../check/nodes.js";
import type { Operation } from "../../check/operations.js";
import { isNamedAs, untidied } from "./argument-names.js";
import { argumentsOf, written, type Review } from "./review.js";

/** Stands in a prefix for a part that is known only at run time. */
const UNKNOWN = "…";
const MAX_JOINED_DEPTH = 6;
const URL_START = /^[a-z][a-z\d+.-]*:\/\/([^/?#]+)([/?#])?/i;
/** Their first part is a bucket or an empty host, and `host()` is no help. */
const NOT_WEB = /^(?:s3a?|gs|file):/i;

export function warnOfPrefixes({ nodes, negated, warn }: Review): void {
  const testedBy = (
    operation: Operation,
    fits: (part: string) => boolean = () => true,
  ): Set<string | undefined> =>
    new Set(
      nodes.flatMap((node) => {
        const [text, part] = argumentsOf(node, operation);
        return text && fits(part ? outline(part) : "") ? [argumentOf(untidied(text))] : [];
      }),
    );
  const tests = nodes.filter((node) => argumentsOf(node, "startsWith").length > 0);
  if (tests.length === 0) return;
  const [resolved, parsed, matched] = [testedBy("under"), testedBy("host"), testedBy("matches")];
  const withoutDots = testedBy("contains", (part) => part.includes(".."));

  for (const test of tests) {
    const [text, part] = argumentsOf(test, "startsWith") as [Expr, Expr];
    const argument = argumentOf(untidied(text));
    if (argument === undefined) continue;
    const [prefix, subject] = [outline(part), written(text)];
    const [, host, afterHost] = URL_START.exec(prefix) ?? [];
    const allows = !negated.has(test);
    if (host !== undefined || (prefix === UNKNOWN && isNamedAs("url", argument))) {
      // A `/` after the host pins it, though a blocklist still misses its other spellings.
      if (parsed.has(argument) || NOT_WEB.test(prefix) || (afterHost && allows)) continue;
      const name = prefix.includes(UNKNOWN) ? undefined : URL.parse(prefix)?.hostname;
      const wanted = name ? JSON.stringify(name) : `host(${written(part)})`;
      warn("url_prefix", test.span, `host(${subject}) == ${wanted}`);
    } else if (isDirectory(prefix, argument) && !resolved.has(argument)) {
      const staysInside = withoutDots.has(argument) || matched.has(argument);
      if (staysInside && (prefix.endsWith("/") || prefix.endsWith(UNKNOWN))) continue;
      // `under` takes only absolute paths.
      if (/^[/…]/.test(prefix))
        warn("path_prefix", test.span, `under(${subject}, ${written(part)})`);
      else if (allows && !staysInside)
        warn("path_prefix", test.span, `${written(test)} && !${subject}.contains("..")`);
    }
  }
}

/** `/` alone asks whether a path is absolute, and `/help` may be a command. */
function isDirectory(prefix: string, argument: string): boolean {
  if (/^\/[^/]+\//.test(prefix)) return true;
  return isNamedAs("path", argument) && /^(?:\/[^/]|…|(?:\.\/|~\/)?\w[\w.-]*\/)/.test(prefix);
}

/** The text as far as the rule spells it out: `/home/…/` for `"/home/" + ctx.user + "/"`. */
function outline(expr: Expr, depth = 0): string {
  const value = unwrapped(expr);
  const parts = depth < MAX_JOINED_DEPTH ? argumentsOf(value, "concatText") : [];
  if (parts.length > 0) return parts.map((part) => outline(part, depth + 1)).join("");
  return textOf(value) ?? UNKNOWN;
}
