// What ActionRail and every peer are asked to decide.

export interface Call {
  readonly tool: string;
  readonly args: Record<string, unknown>;
  readonly ctx: Record<string, unknown>;
  readonly allowed: boolean;
}

/** `payment` is six clauses with a limit, and `items` two clauses on each element of a list. */
export type Policy =
  | { readonly kind: "payment"; readonly limit: number }
  | { readonly kind: "items" | "total" | "pattern" };

/** A peer's policy for one tool. `reshape` runs outside the timer. */
export interface Peer<Input = never> {
  compile(policy: Policy, tool: string): (input: Input) => boolean;
  reshape(call: Call): Input;
}

export const CURRENCIES = ["USD", "EUR", "GBP"];
export const REFERENCE = "^[A-Z]{2}[0-9]{2}[A-Z0-9]{8,30}$";

/** Through JSON, as V8 reads the result of a spread several times more slowly. */
export function flattened({ args, ctx }: Call): Record<string, unknown> {
  return JSON.parse(JSON.stringify({ ...args, ...ctx })) as Record<string, unknown>;
}
