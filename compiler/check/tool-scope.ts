import type { Diagnostics } from "../diagnostics/diagnostics.js";
import type { RulesSpec, ToolSpec } from "../read/spec.js";
import type { BareArgument, Request } from "./ir.js";
import type { Lets } from "./lets.js";
import type { Type } from "./types.js";

/** What is known of a tool's inputs. It outlives each pass over the tool's rules. */
export interface Inputs {
  readonly args: Type;
  /** True when a schema lists the arguments. */
  readonly defined: boolean;
  /** Arguments that only the preview names. */
  readonly previewOnly: ReadonlySet<string>;
  readonly context: Map<string, Type>;
}

export interface Inference {
  readonly stage: "firm" | "guessing" | "done";
  changed: boolean;
  guessWanted: boolean;
}

/** One pass over a tool's rules. */
export interface ToolScope extends Inputs {
  readonly file: RulesSpec;
  readonly spec: ToolSpec;
  readonly diagnostics: Diagnostics;
  readonly inference: Inference;
  readonly lets: Lets;
  /** One Lookup for all that would send the same request, so that it is sent once. */
  readonly lookups: Map<string, Pick<Request, "lookup" | "owner">>;
  /** The arguments that have been named. */
  readonly named: Set<string>;
  /** Bare placeholders read as arguments. Only the whole file tells if they are ambiguous. */
  readonly bareArguments: BareArgument[];
  /** The nesting of the expression being checked, with the `let` values that lead to it. */
  readonly depth: { current: number; deepest: number };
}
