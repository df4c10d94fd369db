/** Text would be appended to the time rather than added, and an approval would then never expire. */
export function checkApprovalTtl(ms: number): void {
  if (!(typeof ms === "number" && ms > 0 && ms < 1e15))
    throw new TypeError("`approvalTtlMs` must be a positive number.");
}
