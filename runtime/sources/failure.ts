import { SourceError } from "../source.js";

/** PostgreSQL's codes say nothing by themselves. */
const meanings = new Map([
  ["28000", "the login is not permitted"],
  ["28P01", "the password is wrong"],
  ["3D000", "the database does not exist"],
  ["53300", "there are too many connections"],
  ["57P03", "the server is not ready"],
]);

/** A driver's or the system's error as ours. Its code is kept; its message may quote a value. */
export function failure(cause: unknown): SourceError {
  if (cause instanceof SourceError) return cause;
  return new SourceError(`the connection failed${codeOf(cause)}`, { cause });
}

function codeOf(error: unknown): string {
  const { code, cause } = (error ?? {}) as { code?: unknown; cause?: unknown };
  if (typeof code === "string" && /^[A-Z\d_]{1,60}$/.test(code))
    return meanings.has(code) ? ` with ${code}: ${meanings.get(code)}` : ` with ${code}`;
  return cause instanceof Error && cause !== error ? codeOf({ ...cause, cause: undefined }) : "";
}

export function rethrow(cause: unknown): never {
  throw failure(cause);
}
