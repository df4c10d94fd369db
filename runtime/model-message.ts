import { renderPreview } from "./preview.js";
import type { Outcome, Reason } from "./reason.js";
import type { RuleSettings } from "./rule.js";
import type { ToolSettings } from "./tool.js";

const openings = {
  allow: "Allowed",
  hold: "Held for human review, and not carried out yet",
  block: "Blocked, and not carried out",
};

const AWAIT_REVIEW = "Trying again does not help until a reviewer has decided.";
const GIVE_UP = "Trying the same call again will not help.";

export function modelMessage(
  tool: ToolSettings,
  outcome: Outcome,
  reasons: readonly Reason[],
): string {
  const opening = `${openings[outcome]}: ${renderPreview(tool, undefined, () => false)}`;
  if (outcome === "allow") return opening;
  const deciding = reasons.filter((reason) => reason.outcome === outcome);
  return `${opening}\n${explain(tool, outcome, deciding).filter(Boolean).join(" ")}`;
}

function explain(
  tool: ToolSettings,
  outcome: Outcome,
  deciding: readonly Reason[],
): (string | undefined)[] {
  const ruleOf = (reason: Reason): RuleSettings | undefined =>
    Object.values(tool.rules ?? {}).find(({ id }) => id === reason.rule)?.settings;
  // A policy over rows fails differently on a missing record and on a stranger's, so it speaks
  // only when no other rule does.
  const speaking = deciding.filter((one) => !ruleOf(one)?.readsRows);
  const reason = deciding.find(({ code }) => code === "rejected") ?? speaking[0] ?? deciding[0];
  const advice = outcome === "hold" ? AWAIT_REVIEW : GIVE_UP;
  if (reason === undefined) return ["This tool has no rule.", advice];

  const subject = reason.argument === null ? "The call" : `The argument "${reason.argument}"`;
  switch (reason.code) {
    case "unknown_tool":
      return ["There is no tool of this name.", advice];
    case "invalid_argument":
      return [`${subject} is incomplete or not valid.`, "Correct it and try again."];
    case "missing_context":
      return ["The application did not supply what the rules need.", advice];
    case "rejected":
      return ["A reviewer has rejected this call.", advice];
    case "store_unavailable":
    case "lock_timeout":
    case "source_unavailable":
      return [
        `${subject} could not be verified just now.`,
        deciding.every(({ code }) => /unavailable|timeout/.test(code))
          ? "Trying again later may help."
          : advice,
      ];
    // One text for a false rule and a failed one, or "no such record" would differ from "not yours".
    case "limit_exceeded":
    case "policy_failed":
    case "grounding_failed":
    case "evaluation_error":
      return [
        `${subject} ${outcome === "hold" ? "needs approval" : "was not accepted"}.`,
        ruleOf(reason)?.message,
        advice,
      ];
  }
}
