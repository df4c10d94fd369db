import { SourceError } from "../source.js";

/** A driver's or the system's error as ours. Its code is kept; its message may quote a value. */
export function failure(cause: unknown): SourceError {
  if (cause instanceof SourceError) return cause;
  return new SourceError(`the connection failed${codeOf(cause)}`, { cause });
}

function codeOf(error: unknown): string {
  const { code, cause } = (error ?? {}) as { code?: unknown; cause?: unknown };
  if (typeof code === "string" && /^[A-Z\d_]{1,60}$/.test(code)) return ` with ${code}`;
  return cause instanceof Error && cause !== error ? codeOf({ ...cause, cause: undefined }) : "";
}

export function rethrow(cause: unknown): never {
  throw failure(cause);
}
