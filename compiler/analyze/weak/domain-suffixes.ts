// `endsWith` on a domain, with nothing to mark where the domain starts.
import type { Expr } from "../../check/ir.js";
import { argumentOf, textOf, unwrapped } from "../../check/nodes.js";
import { isNamedAs, untidied } from "./argument-names.js";
import { argumentsOf, written, type Review } from "./review.js";

const DOMAIN = /^(?=.{1,253}$)\.?(?:[a-z\d-]+\.)+[a-z]{2,}$/i;
/** Endings that no file name has, which tell a domain whatever the argument is called. */
const WELL_KNOWN = /\.(?:com|net|org|edu|gov|io|co\.\w\w|example|test)$/i;

type Subject = "email" | "url" | "host";

export function warnOfDomainSuffixes({ nodes, negated, warn }: Review): void {
  for (const test of nodes) {
    const [text, part] = argumentsOf(test, "endsWith");
    if (!text || !part) continue;
    const suffix = textOf(unwrapped(part));
    if (suffix === undefined ? !isNamedAs("host", part.blame ?? "") : !DOMAIN.test(suffix))
      continue;
    const subject = subjectOf(untidied(text), suffix);
    // A leading dot marks the start, and a blocklist that matches too much lets nothing through.
    const harmless = suffix?.startsWith(".") === true || negated.has(test);
    if (!subject || (harmless && subject !== "url")) continue;
    const domain = suffix && JSON.stringify(suffix.replace(/^\./, "").toLowerCase());
    warn("domain_suffix", test.span, fixFor(subject, written(text), domain ?? written(part)));
  }
}

function subjectOf(text: Expr, suffix: string | undefined): Subject | undefined {
  if (argumentsOf(text, "host", "domain").length > 0) return "host";
  const argument = argumentOf(text);
  if (argument === undefined || isNamedAs("path", argument)) return undefined;
  const named = (["url", "host", "email"] as const).find((kind) => isNamedAs(kind, argument));
  // The end of a URL is more often a file's name, such as `index.html`.
  const surelyDomain = suffix === undefined ? named !== undefined : WELL_KNOWN.test(suffix);
  if (surelyDomain) return named ?? "email";
  return named === "url" ? undefined : named;
}

function fixFor(subject: Subject, text: string, domain: string): string {
  if (subject === "email") return `domain(${text}) == ${domain}`;
  if (subject === "url") return `host(${text}) == ${domain}`;
  const dotted = domain.startsWith('"') ? `".${domain.slice(1)}` : `"." + ${domain}`;
  return `("." + ${text}).endsWith(${dotted})`;
}
