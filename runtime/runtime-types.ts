// The options of an ActionRuntime, and the types that it derives from its rule set.
import type { Decision, Report } from "./decision.js";
import type { Mode, Store } from "./execute/ledger.js";
import type { DecideOptions } from "./options.js";
import type { Sources } from "./source.js";
import type { GroundedTool, Typed } from "./tool.js";

/** `runs` says whether `execute` goes on to run the tool. It is false for `decide`. */
export type DecisionListener = (
  report: Report,
  how: { readonly mode: Mode; readonly runs: boolean },
) => unknown;

/** From `openTelemetry()`. */
export interface Telemetry {
  trace<T>(tool: string, work: () => Promise<T>): Promise<T>;
  readonly onDecision: DecisionListener;
}

export interface RuntimeOptions extends DecideOptions {
  readonly sources?: Sources | undefined;
  /** Shares locks, approvals and limits between processes, and keeps Activity. */
  readonly store?: Store | undefined;
  /** The name under which the store lists this runtime. Its replicas share one. */
  readonly agent?: string | undefined;
  /** `monitor` runs the tool whatever the decision, and records that. By tool, the others are enforced. */
  readonly mode?: Mode | Readonly<Record<string, Mode>> | undefined;
  /** How long a request stays open, and then how long its approval or rejection holds. The default is an hour. */
  readonly approvalTtlMs?: number | undefined;
  /** How long a call waits for another on the same record. The default is 30,000. */
  readonly lockTimeoutMs?: number | undefined;
  readonly onDecision?: DecisionListener | undefined;
  /** `error.message` is safe to log; `error.cause` is the driver's own error. */
  readonly onStoreError?: ((error: Error) => unknown) | undefined;
  readonly telemetry?: Telemetry | undefined;
}

type SourceNames<Tools> = Tools extends GroundedTool<string, infer Name> ? Name : never;
type GroundedNames<Tools> = Tools extends GroundedTool<infer Name> ? Name : never;

/** Makes `sources` a required option when the rules are known to ask one. */
export type OptionsFor<Tools, Name extends string = SourceNames<Tools>> = string extends Name
  ? [options?: RuntimeOptions]
  : [Name] extends [never]
    ? [options?: RuntimeOptions]
    : [options: RuntimeOptions & { readonly sources: Sources<Name> }];

/** Asynchronous only for a tool that asks a Source. */
export type DecisionFor<Tools, Name, Grounded = GroundedNames<Tools>> = string extends Grounded
  ? Decision | Promise<Decision>
  : Name extends Grounded
    ? Promise<Decision>
    : [Extract<Grounded, Name>] extends [never]
      ? Decision
      : Decision | Promise<Decision>;

export type ArgsOf<Tools, Name> = Tools extends Typed<infer Args> & {
  settings: { name: infer Own };
}
  ? Name extends Own
    ? Args
    : never
  : never;
