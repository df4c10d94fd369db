import type { ReasonCode } from "./reason.js";

/**
 * Names the input that a value came from, as a rule spells it: `args.amount` or `ctx.role`.
 * Values from anywhere else have none.
 */
export type Blame = `args.${string}` | `ctx.${string}`;

/**
 * Thrown when a rule cannot be evaluated, and caught by that rule. It is no `Error`: it needs no
 * stack, and `detail` is fixed text that never holds a value.
 */
export class Fault {
  constructor(
    readonly code: ReasonCode,
    readonly detail: string,
    readonly argument?: string,
  ) {}
}

export function evaluationError(detail: string): Fault {
  return new Fault("evaluation_error", detail);
}

/** The fault for a value that is not what its rule needs, charged to whoever supplied it. */
export function mismatch(expected: string, blame?: Blame): Fault {
  if (blame === undefined) return evaluationError(`a value must be ${expected}`);
  const detail = `${blame} must be ${expected}`;
  return blame.startsWith("ctx.")
    ? new Fault("missing_context", detail)
    : new Fault("invalid_argument", detail, blame.slice("args.".length));
}
