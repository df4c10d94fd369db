import { modelMessage } from "./model-message.js";
import { exported, renderPreview } from "./preview.js";
import { refusal, type Outcome, type Reason, type ReasonCode } from "./reason.js";
import type { ToolSettings } from "./tool.js";
import type { Fields } from "./values/read.js";

/** What may leave the process about a decision: no value but those in `report_args`. */
export interface Report {
  readonly tool: string;
  readonly outcome: Outcome;
  readonly covered: boolean;
  readonly preview: string;
  readonly args: Fields;
  readonly reasons: readonly Reason[];
}

/** The decision with more reasons, or without any given, the allow that an approval makes of it. */
export let revised: (decision: Decision, more?: readonly Reason[]) => Decision;

/** The answer to one call. Printing or serializing it shows the report and nothing else. */
export class Decision {
  readonly outcome: Outcome;
  readonly tool: string;
  /** False when no rule protects the tool. */
  readonly covered: boolean;
  /** In rule order. */
  readonly reasons: readonly Reason[];
  readonly #settings: ToolSettings;
  readonly #shown: Fields | undefined;

  static {
    revised = (decision, more) => {
      const reasons = more ? [...decision.reasons, ...more] : [];
      const outcomes = more ? [decision, ...more].map(({ outcome }) => outcome) : [];
      const outcome = (["block", "hold"] as const).find((one) => outcomes.includes(one)) ?? "allow";
      return new Decision(decision.#settings, outcome, decision.covered, reasons, decision.#shown);
    };
  }

  constructor(
    settings: ToolSettings,
    outcome: Outcome,
    covered: boolean,
    reasons: readonly Reason[],
    shown: Fields | undefined,
  ) {
    this.outcome = outcome;
    this.tool = settings.name;
    this.covered = covered;
    this.reasons = reasons;
    this.#settings = settings;
    this.#shown = shown;
  }

  /** The effect with its argument values. For local code only. */
  get preview(): string {
    return renderPreview(this.#settings, this.#shown, () => true);
  }

  /** What to tell the model. It holds no value and no threshold. */
  get modelMessage(): string {
    return modelMessage(this.#settings, this.outcome, this.reasons);
  }

  /** For logs, traces and reviewers. */
  get report(): Report {
    const { tool, outcome, covered, reasons } = this;
    return { tool, outcome, covered, ...exported(this.#settings, this.#shown), reasons };
  }

  toJSON(): Report {
    return this.report;
  }

  [Symbol.for("nodejs.util.inspect.custom")](): Report {
    return this.report;
  }
}

/** A block for a call that reached no tool's rules. */
export function refused(name: string, code: ReasonCode, detail: string): Decision {
  return new Decision({ name }, "block", false, refusal(code, detail), undefined);
}
