import type { SourceError } from "./source.js";

export interface DecideOptions {
  /** The clock behind `now`. It is read at most once in a decision. */
  readonly now?: (() => Date) | undefined;
  /**
   * The only way to learn why a Source failed. `error.message` is safe to log; `error.cause` is
   * the driver's own error and may quote values.
   */
  readonly onSourceError?:
    ((error: SourceError, where: { tool: string; source: string }) => unknown) | undefined;
}
