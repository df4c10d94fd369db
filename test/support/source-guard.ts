import { onTestFinished } from "vitest";
import { checkOf } from "./rules.js";

export const FAILED = "block: grounding_failed";
export const UNAVAILABLE = "block: source_unavailable";
export const INVALID = "block: invalid_argument";

/** The Source, closed when the test ends. */
export function closing(source) {
  onTestFinished(() => source.close());
  return source;
}

/** The verdict on each value, decided together, under one check. `ruled` is a query or a whole check. */
export async function verdicts(source, ruled, ids, { ctx, ...options } = {}) {
  const decide = await checkOf(
    typeof ruled === "string" ? { query: ruled } : ruled,
    source,
    options,
  );
  return Promise.all(ids.map((id) => decide({ id }, ctx)));
}

/** The values that a check allows. */
export async function allowed(source, ruled, ids, options) {
  const found = await verdicts(source, ruled, ids, options);
  return ids.filter((_, i) => found[i] === "allow");
}

/** Asks the Source itself, with a lookup that the compiler would have refused or that needs no rule. */
export async function rowsOf(source, query, ...values) {
  return (
    await source.lookup({ source: "db", query, params: values.length > 0 ? ["value"] : [] }, values)
  ).rows;
}
