import { DEFAULT_TIMEOUT_MS, SourceError } from "./source.js";

/** The largest delay that `setTimeout` honours. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

export interface TimeoutOption {
  /** How long one lookup may take: connecting, queueing and reading together. The default is 5,000. */
  readonly timeoutMs?: number | undefined;
}

export function timeoutOf({ timeoutMs = DEFAULT_TIMEOUT_MS }: TimeoutOption): number {
  if (typeof timeoutMs === "number" && timeoutMs > 0 && timeoutMs <= MAX_TIMEOUT_MS)
    return timeoutMs;
  throw new TypeError("A Source's timeout must be a positive number, of 24 days at most.");
}

/** The time by which one lookup must be answered. */
export class Deadline {
  /** On the clock of `performance.now()`. */
  readonly at: number;

  constructor(readonly timeoutMs: number) {
    this.at = performance.now() + timeoutMs;
  }

  get remainingMs(): number {
    return Math.max(0, Math.ceil(this.at - performance.now()));
  }

  missed(): SourceError {
    return new SourceError(`no complete answer within the limit of ${this.timeoutMs} ms`);
  }

  /** Rejects in time even if `work` never settles, as drivers on a silent network do. */
  race<T>(work: PromiseLike<T>, cancel: () => void): Promise<T> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        reject(this.missed());
        cancel();
      }, this.remainingMs);
      work.then(
        (value) => {
          clearTimeout(timer);
          resolve(value);
        },
        (error: Error) => {
          clearTimeout(timer);
          reject(error);
        },
      );
    });
  }
}
