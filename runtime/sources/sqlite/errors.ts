import { SourceError } from "../../source.js";

export function sqliteCodeOf(error: unknown): string | undefined {
  const { code } = error as { code?: unknown };
  return typeof code === "string" && code.startsWith("SQLITE_") ? code : undefined;
}

export function isBusy(error: unknown): boolean {
  return sqliteCodeOf(error)?.startsWith("SQLITE_BUSY") ?? false;
}

/** The database's refusal in our own words. Any other error stays as it is. */
export function answered(cause: unknown): unknown {
  const code = sqliteCodeOf(cause);
  return code === undefined ? cause : new SourceError(`the database answered ${code}`, { cause });
}
