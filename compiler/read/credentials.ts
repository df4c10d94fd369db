// How a credential is told from other text: by the name that it goes under, or its place in a URL.
import { ARGUMENT_PLACEHOLDER, ENV_REFERENCE } from "../../grammar/setting-text.js";
import type { Pair } from "./tree.js";

const ALWAYS =
  /authorization|password|passwd|passphrase|(?:api|access|auth|bearer|client|refresh)[-_]?(?:token|secret)|(?:api|app|application|access|account|admin|auth|client|consumer|encryption|functions|licen[cs]e|master|private|secret|service|session|shared|signing|subscription)[-_]?key(?![a-z])/i;
/** A filter may be about a credential, as `authorization_status` is, without holding one. */
const IN_LOOKUPS = new RegExp(`(?:${ALWAYS.source})[^a-z]*$`, "i");
const IN_SETTINGS =
  /cookie|secret|token|signature|credential|(?:api|access|subscription|functions)[-_]?key|(?:^|[-_])(?:o?auth|authentication|bearer|jwt|pass|pwd|sig)$|^(?:x-)?key$/i;

/** As the name of a setting, a header, or a parameter of a Source's URL. */
export function namesCredential(name: string): boolean {
  return ALWAYS.test(name) || IN_SETTINGS.test(name);
}

/** A malformed reference counts too: it has been reported as that. */
export function readsEnvironment(text: string): boolean {
  return text.includes("${");
}

function isLiteral(text: string | undefined): boolean {
  return Boolean(text) && !readsEnvironment(text ?? "");
}

function isSettingSecret(name: string, value: string): boolean {
  return namesCredential(name) && isLiteral(value);
}

/** In what a lookup asks, `key` or `token` may name plain data, and a placeholder is no literal. */
function isLookupSecret(name: string, value: string): boolean {
  const isData = /^(?:true|false)$/i.test(value) || value.search(ARGUMENT_PLACEHOLDER) >= 0;
  return IN_LOOKUPS.test(name) && isLiteral(value) && !isData;
}

function secretsAmong(pairs: readonly Pair[], isSecret: typeof isSettingSecret): Pair[] {
  return pairs.filter(
    ({ key, value }) =>
      (value.kind === "text" || value.kind === "number") && isSecret(key.value, value.value),
  );
}

function queryOf(url: string): [name: string, value: string][] {
  return [...new URLSearchParams(url.split("?")[1])];
}

export function secretSettings(settings: readonly Pair[], mcpArguments: readonly Pair[]): Pair[] {
  return [
    ...secretsAmong(settings, isSettingSecret),
    ...secretsAmong(mcpArguments, isLookupSecret),
  ];
}

export function urlHoldsSecret(text: string): boolean {
  const url = text.replace(ENV_REFERENCE, "${}");
  // A user may have an `@` of its own, so the login runs to the last one.
  const [, user, password] = /^[^/]*\/\/([^/?:]*)(?::([^/?]*))?@/.exec(url) ?? [];
  // A password with a bare `/` or `?` is no part of a URL's login, but is written out all the same.
  const unescaped = /^[^/]*\/\/[^/:[]*:(?!\d*(?:[/?]|$))(.*?)@/s.exec(url)?.[1];
  // A database may admit a user without a password. To a web server, such a user is the token.
  const isToken = !password && /^(?:https?|\$\{\}):/i.test(url);
  return (
    [password, unescaped].some(isLiteral) ||
    (isToken && isLiteral(user?.split("@")[0])) ||
    queryOf(url).some(([name, value]) => isSettingSecret(name, value))
  );
}

/** The name of the parameter that holds one. */
export function secretParameter(path: string): string | undefined {
  return queryOf(path).find(([name, value]) => isLookupSecret(name, value))?.[0];
}
