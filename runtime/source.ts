import type { Scalar } from "./values/bind.js";

export const MAX_ROWS = 10_000;
export const MAX_ANSWER_BYTES = 10_000_000;
export const DEFAULT_TIMEOUT_MS = 5_000;

export type Row = Readonly<Record<string, unknown>>;

/** The value of one placeholder. Only the operand of SQL's `IN` is a list. */
export type Bound = Scalar | readonly Scalar[];

/** A question for a Source, as the rule file words it. */
export interface Lookup {
  readonly source: string;
  readonly query?: string;
  readonly path?: string;
  /** The placeholders' names. Their values come in this order. */
  readonly params: readonly string[];
  readonly select?: string;
  readonly notFound?: "empty" | "error";
  readonly exact?: boolean;
  readonly retries?: number;
}

/** A Source's complete answer. Anything less is thrown, never returned as fewer rows. */
export interface Answer {
  readonly rows: readonly Row[];
  /** The rows when keys are compared exactly. Left out where they are the same. */
  readonly exactRows?: readonly Row[];
  /** Marks an answer that was no list: a 404, or one object that may be an envelope. */
  readonly form?: "missing" | "object";
}

/** A connection to live data, such as `sqlite(path)` returns. It keeps its own deadline. */
export interface SourceAdapter {
  lookup(lookup: Lookup, values: readonly Bound[]): Answer | Promise<Answer>;
  close(): Promise<void>;
}

export interface SourceRequest {
  /** The SQL as written, placeholders included. Bind `params`; never paste them. */
  readonly query: string | undefined;
  /** The path, with its values encoded and filled in. */
  readonly path: string | undefined;
  readonly params: Readonly<Record<string, Bound>>;
  /** Aborted when the answer is no longer awaited. */
  readonly signal: AbortSignal;
}

/**
 * A Source of your own. Return every row, or throw.
 *
 * @example
 * const orders: SourceFunction = async ({ params }) => findOrders(String(params.value));
 */
export type SourceFunction = (
  request: SourceRequest,
) => readonly object[] | PromiseLike<readonly object[]>;

export type Source = SourceAdapter | SourceFunction;

/** Sources by name: at least those in `Name`. */
export type Sources<Name extends string = never> = Readonly<
  Record<Name, Source> & Partial<Record<string, Source>>
>;

/** Why a Source gave no answer. The message is our own text; `cause` may quote values. */
export class SourceError extends Error {
  override readonly name = "SourceError";
  /** Set when asking again would fail the same way. */
  readonly permanent: boolean;

  constructor(message: string, options: { cause?: unknown; permanent?: boolean } = {}) {
    super(message, options);
    this.permanent = options.permanent ?? false;
  }
}

/** Any other error may quote values, so its text is left in `cause`. */
export function asSourceError(cause: unknown): SourceError {
  return cause instanceof SourceError ? cause : new SourceError("the lookup failed", { cause });
}

/** A failure that asking again would only repeat. */
export function permanent(message: string, cause?: unknown): SourceError {
  return new SourceError(message, { cause, permanent: true });
}

export function tooManyRows(): SourceError {
  return permanent("the answer is over the limit of 10,000 rows");
}

export function tooManyBytes(): SourceError {
  return permanent("the answer is over the limit of 10 MB");
}
