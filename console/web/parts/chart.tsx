import { useState, type ReactNode } from "react";
import { totalOf } from "../../../runtime/store/overview/counts.js";
import type { Timeline } from "../../../runtime/store/overview/types.js";
import type { Sent } from "../api.js";
import { clock, count } from "../format.js";
import { outcomes, OUTCOMES } from "./badges.js";

/** Stacked bars. Pointing at one shows its counts, and a click narrows the page to its time. */
export function Chart({
  timeline: { steps, stepMs },
  onPick,
}: {
  timeline: Sent<Timeline>;
  onPick: (from: string, to: string) => void;
}): ReactNode {
  const [pointed, point] = useState<string>();
  const step = steps.find(({ at }) => at === pointed);
  const endOf = (at: string): string => new Date(Date.parse(at) + stepMs).toISOString();
  const label = (at: string | undefined): string | undefined => at && clock(at, stepMs < 60_000);
  const peak = Math.max(1, ...steps.map(totalOf));
  return (
    <section className="card chart" aria-label="Outcomes over time">
      <div className="figures">
        {OUTCOMES.map((outcome) => (
          <div key={outcome} className={outcome}>
            <span className="key">{outcomes[outcome].done}</span>
            <strong>
              {count(step?.[outcome] ?? steps.reduce((sum, one) => sum + one[outcome], 0))}
            </strong>
          </div>
        ))}
        <small>
          {step
            ? `${label(step.at)} to ${label(endOf(step.at))}`
            : `Peak: ${count(peak, "call")} in a bar`}
        </small>
      </div>
      <div className="bars" aria-hidden onMouseLeave={() => point(undefined)}>
        {steps.map((one) => (
          <div
            key={one.at}
            onMouseEnter={() => point(one.at)}
            onClick={() => onPick(one.at, endOf(one.at))}
          >
            {OUTCOMES.filter((outcome) => one[outcome] > 0).map((outcome) => (
              <i
                key={outcome}
                className={outcome}
                style={{ height: `${(100 * one[outcome]) / peak}%` }}
              />
            ))}
          </div>
        ))}
      </div>
      <div className="axis" aria-hidden>
        {[0, steps.length >> 1, -1].map((at, i) => (
          <span key={i}>{label(steps.at(at)?.at)}</span>
        ))}
      </div>
    </section>
  );
}
