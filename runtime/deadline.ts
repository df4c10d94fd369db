import { SourceError } from "./source.js";

export function timedOut(timeoutMs: number): SourceError {
  return new SourceError(`no complete answer within the limit of ${timeoutMs} ms`);
}

/** Rejects at the deadline even if `work` never settles, as drivers on a silent network do. */
export function withDeadline<T>(
  timeoutMs: number,
  work: PromiseLike<T>,
  cancel: () => void,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      reject(timedOut(timeoutMs));
      cancel();
    }, timeoutMs);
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
