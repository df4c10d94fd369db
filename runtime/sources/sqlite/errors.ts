import { SourceError } from "../../source.js";
import { failure } from "../failure.js";

const SQLITE_ERROR = 1;
const SQLITE_BUSY = 5;

/** An error as data, since a message between processes would drop its codes. */
export interface Refusal {
  /** SQLite's may quote a value. Without any code it is our own text. */
  readonly message: string;
  readonly code?: string;
  readonly errcode?: number;
  /** SQLite's fixed text for `errcode`. */
  readonly errstr?: string;
}

export function refusalOf(error: unknown): Refusal {
  const { message, code = "UNKNOWN", errcode, errstr } = error as Refusal;
  return { message, code, errcode, errstr } as Refusal;
}

export function isBusy(error: unknown): boolean {
  // The upper bits only refine the low byte.
  return (((error as Refusal).errcode ?? 0) & 0xff) === SQLITE_BUSY;
}

export function blamesQuery({ errcode }: Refusal): boolean {
  return errcode === SQLITE_ERROR;
}

/** The refusal in words that quote no value. */
export function answered(refusal: Refusal): SourceError {
  if (refusal.code === undefined) return new SourceError(refusal.message);
  const cause = Object.assign(new Error(), refusal);
  if (refusal.errstr === undefined) return failure(cause);
  return new SourceError(`the database answered: ${refusal.errstr}`, { cause });
}
