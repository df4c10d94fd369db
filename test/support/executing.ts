import { onTestFinished } from "vitest";
import { railOf } from "./rules.js";

/** A runtime that is closed when the test ends. */
export async function closingRail(rules, options) {
  const rail = await railOf(rules, options);
  onTestFinished(() => rail.close());
  return rail;
}

/** `ran`, `held`, or `blocked` with its reason codes. */
export function summary({ status, decision }) {
  return status === "blocked"
    ? `blocked: ${decision.reasons.map(({ code }) => code).join(", ")}`
    : status;
}

export function tally(values) {
  const counts = {};
  for (const value of values) counts[value] = (counts[value] ?? 0) + 1;
  return counts;
}

/** A promise with its `resolve` attached. */
export function gate() {
  let open;
  return Object.assign(new Promise((resolve) => (open = resolve)), { open });
}
