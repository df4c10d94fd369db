import { DEFAULT_TIMEOUT_MS, SourceError } from "./source.js";

/** A length of time that a timer can take. */
export function millisOf(option: string, ms: number): number {
  if (typeof ms === "number" && ms > 0 && ms < 2 ** 31) return Math.ceil(ms);
  throw new TypeError(`${option} must be a positive number, of 24 days at most.`);
}

export interface TimeoutOption {
  /** How long one lookup may take: connecting, queueing and reading together. The default is 5,000. */
  readonly timeoutMs?: number | undefined;
}

export function timeoutOf({ timeoutMs = DEFAULT_TIMEOUT_MS }: TimeoutOption): number {
  return millisOf("A Source's timeout", timeoutMs);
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
