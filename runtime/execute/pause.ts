/** A longer timer would fire at once, with a warning, as a negative one does. */
const LONGEST_MS = 1e9;

/** Waits for `event`, but no longer than `ms`, and no longer than the signal stays unaborted. */
export function pause(
  ms: number,
  signal: AbortSignal | undefined,
  event?: Promise<unknown>,
): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted || ms < 0 ? 0 : Math.min(ms, LONGEST_MS));
    signal?.addEventListener("abort", end);
    void event?.then(end);
  });
}
