import { Call } from "./call.js";
import { Decision } from "./decision.js";
import type { Claims } from "./execute/claims.js";
import { GroundedCall } from "./grounded-call.js";
import { Lookups } from "./lookups.js";
import type { DecideOptions } from "./options.js";
import { noReasons, refusal, type Outcome, type Reason } from "./reason.js";
import type { Rule } from "./rule.js";
import type { Sources } from "./source.js";
import { isObject, type Fields } from "./values/read.js";
import { Verdict } from "./verdict.js";

/** The keys of `T`, with nothing assumed about their values: arguments come from a model. */
export type Unchecked<T> = { readonly [Key in keyof T]?: unknown };

/** An object with at least the fields of `T`. The first half is for values typed by an interface. */
export type Open<T> = T | (T & Fields);

/** `accepted` is an argument that `policy: true` leaves free on purpose. */
export type ArgumentStatus = "protected" | "accepted" | "unprotected";

export interface ToolSettings<Name extends string = string> {
  readonly name: Name;
  readonly kind?: "consequential" | "read";
  /** Changes with the tool's rules. An approval holds only for the version that it was given under. */
  readonly version?: string;
  /** The arguments that the rule file names. */
  readonly arguments?: readonly string[];
  /** What `actionrail coverage` says of each argument. Left out where that is `arguments`, all protected. */
  readonly coverage?: Readonly<Record<string, ArgumentStatus>>;
  /** Set where a rule holds or blocks whatever the call is. */
  readonly failsEveryCall?: boolean;
  readonly limited?: boolean;
  readonly rules?: Readonly<Record<string, Rule>>;
  /** The outcome of every call, for a tool without rules. */
  readonly unruled?: Outcome;
  readonly preview?: (show: (path: string) => string) => string;
  readonly reportArgs?: readonly string[];
  /** Picks the values for the preview and the report, by path. */
  shown?(args: Fields): Fields;
  /** States what a call locks and what it adds to limits. */
  claim?(args: Fields, ctx: Fields, call: Claims): void;
}

interface PolicySettings<Name extends string> extends ToolSettings<Name> {
  check?(args: Fields, ctx: Fields, call: Call): void;
}

interface GroundedSettings<Name extends string, SourceName> extends ToolSettings<Name> {
  readonly sources: readonly SourceName[];
  check(args: Fields, ctx: Fields, call: GroundedCall): void;
}

/** Carries the type of a tool's arguments to `wrap`. It has no value. */
export interface Typed<Args> {
  readonly argsType?: Args;
}

const nothing: Fields = Object.freeze({});

/** A tool whose rules need no Source. */
export class Tool<const Name extends string = string, Args = unknown> implements Typed<Args> {
  declare readonly argsType?: Args;
  readonly #allow = new Verdict("allow", noReasons, true);

  constructor(readonly settings: PolicySettings<Name>) {}

  decide(args: unknown, ctx: unknown, options?: DecideOptions): Decision {
    const { settings } = this;
    try {
      const given = args ?? nothing;
      if (settings.unruled !== undefined) return passThrough(settings, settings.unruled, given);
      if (!isObject(given)) return malformed(settings);
      const call = new Call(this.#allow, options);
      settings.check?.(given, isObject(ctx) ? ctx : nothing, call);
      return call.verdict.decision ?? decisionOn(call.verdict, settings, given);
    } catch {
      return malformed(settings);
    }
  }
}

/** A tool with at least one rule that asks a Source. */
export class GroundedTool<
  const Name extends string = string,
  const SourceName extends string = string,
  Args = unknown,
> implements Typed<Args> {
  declare readonly argsType?: Args;
  readonly #positions: ReadonlyMap<string | null, number>;

  constructor(readonly settings: GroundedSettings<Name, SourceName>) {
    this.#positions = new Map(Object.values(settings.rules ?? {}).map(({ id }, i) => [id, i]));
  }

  async decide(
    args: unknown,
    ctx: unknown,
    options: DecideOptions | undefined,
    sources: Sources,
  ): Promise<Decision> {
    const { settings } = this;
    try {
      const given = args ?? nothing;
      if (!isObject(given)) return malformed(settings);
      const shown = settings.shown?.(given);
      const call = new GroundedCall(new Lookups(settings.name, sources, options), options);
      await call.run(() => settings.check(given, isObject(ctx) ? ctx : nothing, call));
      const { outcome, reasons } = call.verdict;
      return new Decision(settings, outcome, true, this.#inRuleOrder(reasons), shown);
    } catch {
      return malformed(settings);
    }
  }

  /** Lookups finish in any order. */
  #inRuleOrder(reasons: readonly Reason[]): readonly Reason[] {
    if (reasons.length < 2) return reasons;
    const position = (reason: Reason): number => this.#positions.get(reason.rule) ?? 0;
    return reasons.toSorted((a, b) => position(a) - position(b) || (a.code < b.code ? -1 : 1));
  }
}

function decisionOn(verdict: Verdict, tool: ToolSettings, args: Fields): Decision {
  const decision = new Decision(tool, verdict.outcome, true, verdict.reasons, tool.shown?.(args));
  if (!tool.shown && verdict.shared) Object.freeze((verdict.decision = decision));
  return decision;
}

function passThrough(tool: ToolSettings, outcome: Outcome, args: unknown): Decision {
  const shown = isObject(args) ? tool.shown?.(args) : undefined;
  return new Decision(tool, outcome, false, noReasons, shown);
}

function malformed(tool: ToolSettings): Decision {
  const reasons = refusal("invalid_argument", "the arguments must be a readable object");
  return new Decision(tool, "block", tool.unruled === undefined, reasons, undefined);
}
