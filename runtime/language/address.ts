// Where a URL, an email address or a file path leads. Input with no single answer is an error, so
// that it passes neither an allowlist nor a blocklist.
import { evaluationError } from "../fault.js";

const MAX_AUTHORITY_LENGTH = 4_000;
const UP_TO_PATH = /^[^:]*:[\s/\\]*[^/\\?#]*/;
const MAX_EMAIL_LENGTH = 254;
/** Without `%` and `!`, by which mail servers relay to another domain. */
const EMAIL = /^[^\s\p{C}!"%(),:;<>@[\\\]]+@([\p{L}\p{M}\p{Nd}-]+(?:\.[\p{L}\p{M}\p{Nd}-]+)*)$/u;

/** In lower case and punycode, without the port. */
export function host(url: string): string {
  // Only the web's own schemes have their host decoded, and `ssh://b%61d.example` needs it too.
  const name = hostnameOf(`http://${hostnameOf(url)}`);
  // `example.com.` is the same server under a name that no blocklist holds.
  if (!name || name.endsWith(".")) throw evaluationError("host() needs an absolute URL");
  return name;
}

/** Empty where there is none. Punycode takes quadratic time, so the length is looked at first. */
function hostnameOf(url: string): string {
  const head = url.length > MAX_AUTHORITY_LENGTH ? (UP_TO_PATH.exec(url)?.[0] ?? "") : url;
  if (head.length > MAX_AUTHORITY_LENGTH) return "";
  return URL.parse(url)?.hostname ?? "";
}

/** In lower case and punycode. */
export function domain(email: string): string {
  const name = email.length <= MAX_EMAIL_LENGTH ? EMAIL.exec(email)?.[1] : undefined;
  // Mail servers disagree on look-alikes such as full-width letters, and some decode `=?…?=` first.
  if (name === undefined || name.normalize("NFKC") !== name || email.includes("=?")) {
    throw evaluationError("domain() needs exactly one email address");
  }
  return host(`http://${name}`);
}

/** Whether `path` is `directory` or lies inside it. Links are not followed. */
export function under(path: string, directory: string): boolean {
  const inner = segments(path);
  return segments(directory).every((segment, i) => inner[i] === segment);
}

function segments(path: string): string[] {
  // Windows also climbs through a `..` beside a backslash.
  if (!path.startsWith("/") || /\0|\\\.\.(?:$|[/\\])|\/\.\.\\/.test(path)) {
    throw evaluationError("under() needs an absolute path");
  }
  const resolved: string[] = [];
  for (const segment of path.split("/")) {
    if (segment === "..") resolved.pop();
    else if (segment !== "" && segment !== ".") resolved.push(segment);
  }
  return resolved;
}
