// A solver's example has stray fields and text such as "!0!". Each step here is kept only if both
// versions still decide as they did.
import { toInstant } from "../../../runtime/values/instant.js";
import { isObject } from "../../../runtime/values/read.js";
import type { Scenario } from "./scenario.js";

const MAX_STEPS = 200;
const MAX_RENAMED_LENGTH = 12;

type Path = readonly (string | number)[];

/** Offers ever tidier scenarios to `takes`, each built on the last that it took. */
export async function tidyUp(
  scenario: Scenario,
  literals: ReadonlySet<string>,
  takes: (scenario: Scenario) => Promise<boolean>,
): Promise<void> {
  let best = scenario;
  const keep = async (candidate: unknown): Promise<boolean> => {
    const isKept = await takes(candidate as Scenario);
    if (isKept) best = candidate as Scenario;
    return isKept;
  };

  for (const { path } of partsOf(best).reverse()) {
    const [target, name] = [path.slice(0, -1).join("\0"), path.at(-1)];
    await keep(
      rebuilt(best, (value, at) => {
        if (at.join("\0") !== target) return value;
        if (Array.isArray(value)) return (value as unknown[]).filter((_, i) => i !== name);
        return isObject(value)
          ? Object.fromEntries(Object.entries(value).filter(([key]) => key !== name))
          : value;
      }),
    );
  }

  const [seen, counts] = [new Set(literals), new Map<string, number>()];
  seen.delete("");
  for (const { path, value: text } of partsOf(best)) {
    if (typeof text !== "string" || seen.has(text)) continue;
    seen.add(text);
    const isPadded = text.endsWith("xx");
    if ((text.length > MAX_RENAMED_LENGTH && !isPadded) || toInstant(text)) continue;
    const stem =
      String(path.findLast((step) => typeof step === "string")).replace(/_?ids?$/i, "") || "id";
    const count = (counts.get(stem) ?? 0) + 1;
    if (await keep(rebuilt(best, (value) => (value === text ? `${stem}-${count}` : value))))
      counts.set(stem, count);
  }
}

/** The fields and elements of the arguments, the context and the rows, outer ones first. */
function partsOf({ args, ctx, answers }: Scenario): { path: Path; value: unknown }[] {
  const parts: { path: Path; value: unknown }[] = [];
  const visit = (container: unknown, at: Path): void => {
    for (const [step, value] of entriesOf(container)) {
      if (parts.length === MAX_STEPS) return;
      parts.push({ path: [...at, step], value });
      visit(value, [...at, step]);
    }
  };
  visit(ctx, ["ctx"]);
  visit(args, ["args"]);
  for (const [i, { rows }] of answers.entries()) visit(rows, ["answers", i, "rows"]);
  return parts;
}

function entriesOf(value: unknown): [string | number, unknown][] {
  if (Array.isArray(value)) return [...value.entries()];
  return isObject(value) ? Object.entries(value) : [];
}

function rebuilt(
  value: unknown,
  change: (value: unknown, at: Path) => unknown,
  at: Path = [],
): unknown {
  const entries = entriesOf(value).map(
    ([step, part]) => [step, rebuilt(part, change, [...at, step])] as const,
  );
  if (Array.isArray(value))
    return change(
      entries.map(([, part]) => part),
      at,
    );
  return change(isObject(value) ? Object.fromEntries(entries) : value, at);
}
