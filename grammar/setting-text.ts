// What may stand inside the text of a Source's settings.

export const ENV_REFERENCE = /\$\{env:([A-Za-z_]\w*)\}/g;

/** In an MCP Source's `arguments`. Other braces, such as JSON's, are plain text. */
export const ARGUMENT_PLACEHOLDER = /\{([\w.[\]-]+)\}/g;

export type TlsMode = "off" | "if offered" | "encrypt" | "verify issuer" | "verify host";

/** PostgreSQL's spellings and MySQL's. */
const tlsModes: ReadonlyMap<string, TlsMode> = new Map([
  ["disable", "off"],
  ["disabled", "off"],
  ["allow", "if offered"],
  ["prefer", "if offered"],
  ["preferred", "if offered"],
  ["require", "encrypt"],
  ["required", "encrypt"],
  ["verify-ca", "verify issuer"],
  ["verify-full", "verify host"],
  ["verify-identity", "verify host"],
]);

export function tlsMode(spelling: string): TlsMode | undefined {
  return tlsModes.get(spelling.toLowerCase().replaceAll("_", "-"));
}
