import { isFalseCondition } from "../../compiler/analyze/tested-rules.js";
import type { Diagnostics } from "../../compiler/diagnostics/diagnostics.js";
import type { CaseSpec, ExpectedReason } from "../../compiler/read/read-cases.js";
import type { Decision } from "../../runtime/decision.js";
import type { Reason } from "../../runtime/reason.js";

/** Reports how the decision departs from what the case expects. */
export function compareWithExpected(
  spec: CaseSpec,
  decision: Decision,
  diagnostics: Diagnostics,
): void {
  const { outcome, reasons, covered } = decision;
  const name = spec.name.value;
  const given = reasons.map(describeReason).join("; ");
  const why = given
    ? `Its reasons: ${given}.`
    : covered
      ? "No rule objected."
      : "The tool has no rules.";
  if (outcome !== spec.expect) {
    diagnostics.report("case_failed", spec.placeOf("expect"), name, spec.expect, outcome, why);
  } else if (spec.reasons) {
    const expected = spec.reasons;
    const lacking = expected.filter((one) => !reasons.some((reason) => matches(one, reason)));
    const extra = reasons.filter((reason) => !expected.some((one) => matches(one, reason)));
    if (lacking.length + extra.length === 0) return;
    const wanted = expected.map(describeExpected).join(" and ") || "no reason";
    const got =
      reasons.length === 0 ? "no reason" : lacking.length > 0 ? "other reasons" : "more reasons";
    diagnostics.report("case_failed", spec.placeOf("reasons"), name, wanted, got, why);
  } else if (isBlockedOnlyByFaults(reasons)) {
    diagnostics.report("blocked_by_fault", spec.placeOf("expect"), name, given);
  }
}

/** A Source is unavailable in a case only where its fixture says so, which is no slip. */
function isBlockedOnlyByFaults(reasons: readonly Reason[]): boolean {
  const blocks = reasons.filter(({ outcome }) => outcome === "block");
  return (
    blocks.length > 0 &&
    !blocks.some((one) => isFalseCondition(one) || one.code === "source_unavailable")
  );
}

function matches({ code, rule, argument }: ExpectedReason, reason: Reason): boolean {
  return (
    (code === undefined ? isFalseCondition(reason) : code === reason.code) &&
    (rule === undefined || rule.value === reason.rule) &&
    (argument === undefined || argument === reason.argument)
  );
}

function describeReason({ code, rule, detail }: Reason): string {
  return [code, rule && `at ${rule}`, detail && `(${detail})`].filter(Boolean).join(" ");
}

function describeExpected({ code, rule, argument }: ExpectedReason): string {
  return [code ?? "a false condition", rule && `at ${rule.value}`, argument && `on ${argument}`]
    .filter(Boolean)
    .join(" ");
}
