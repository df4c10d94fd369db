/**
 * An entry of a rule file's `sources`, in the file's own spelling. Any text in it may hold
 * `${env:NAME}`, which `connect` fills in.
 */
export interface DeclaredSource {
  readonly adapter: "sqlite" | "postgres" | "mysql" | "http" | "mcp";
  readonly [key: string]: unknown;
}
