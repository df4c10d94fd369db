import { stringify } from "lossless-json";
import type { Example, Verdict } from "../../compiler/analyze/diff/report.js";
import { isNum, numberText } from "../../runtime/values/number.js";
import { visible } from "../../runtime/visible.js";
import type { Replayed, Reviewed } from "./replay.js";

const WORST_FIRST: readonly Verdict[] = ["looser", "mixed", "unknown", "stricter", "same"];
const PAST = { allow: "allowed", hold: "held", block: "blocked" } as const;
const MAX_SHOWN_LENGTH = 200;

function json(value: unknown): string {
  const exactNumbers = { test: isNum, stringify: (one: unknown) => numberText(one as number) };
  return stringify(value, null, undefined, [exactNumbers]) ?? "null";
}

export function renderJson(diffs: readonly Reviewed[]): string {
  return json(diffs);
}

export function renderText(diffs: readonly Reviewed[]): string {
  const sections = notable(diffs).map((diff) =>
    [
      `${visible(diff.tool)}: ${diff.verdict}`,
      ...linesOf(diff).map((line) => line && `  ${line}`),
    ].join("\n"),
  );
  return [...sections, summaryOf(diffs)].join("\n\n");
}

/** Rule text stands only in code, where Markdown reads nothing into it. */
export function renderMarkdown(diffs: readonly Reviewed[]): string {
  const sections = notable(diffs).map((diff) => {
    const [name, body] = [visible(diff.tool), linesOf(diff).join("\n")];
    const [tick, fence] = [fenceFor(name, 1), fenceFor(body, 3)];
    return `#### ${tick} ${name} ${tick}: ${diff.verdict}\n\n${fence}text\n${body}\n${fence}`;
  });
  return ["### What this rule change does", summaryOf(diffs), ...sections].join("\n\n");
}

function fenceFor(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}

function notable(diffs: readonly Reviewed[]): Reviewed[] {
  return diffs
    .filter(
      ({ verdict, changes, replay }) =>
        verdict !== "same" || changes.length > 0 || replay?.unavailable || replay?.malformed,
    )
    .sort((a, b) => WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict));
}

function summaryOf(diffs: readonly Reviewed[]): string {
  const counts = WORST_FIRST.flatMap((verdict) => {
    const { length } = diffs.filter((diff) => diff.verdict === verdict);
    return length > 0 ? `${length} ${verdict}` : [];
  });
  const exported = diffs
    .flatMap(({ changes }) => changes)
    .filter(({ kind }) => kind === "export").length;
  const replayed = diffs.reduce((sum, { replay }) => sum + (replay?.calls ?? 0), 0);
  return [
    `Tools: ${counts.join(", ") || "none"}.`,
    ...(exported > 0 ? [`Newly exported arguments: ${exported}.`] : []),
    ...(replayed > 0 ? [`Recorded calls replayed: ${replayed}.`] : []),
  ].join(" ");
}

function linesOf({ reason, changes, examples, replay }: Reviewed): string[] {
  const head = [...(reason ? [reason] : []), ...changes.map(({ text }) => text)];
  const blocks = [head, ...examples.map(exampleLines), replay ? replayLines(replay) : []];
  return blocks
    .flatMap((lines, i) => (lines.length > 0 && i > 0 ? ["", ...lines] : lines))
    .map(visible);
}

function exampleLines({ args, ctx, rows, now, before, after, reasons }: Example): string[] {
  const name = reasons[0]?.argument?.replace(/[.[].*/, "");
  const subject =
    name === undefined
      ? "This call"
      : Object.hasOwn(args, name)
        ? `${name} ${shown(args[name], 40)}`
        : `A call without ${name}`;
  const causes = reasons.map(
    ({ rule, code, detail }) => `${rule ?? code}${detail ? ` (${detail})` : ""}`,
  );
  return [
    `${subject} was ${PAST[before]} and is now ${PAST[after]}:`,
    ...(causes.length > 0 ? [`  rule  ${causes.join(", ")}`] : []),
    `  args  ${shown(args)}`,
    ...(Object.keys(ctx).length > 0 ? [`  ctx   ${shown(ctx)}`] : []),
    ...(now ? [`  now   ${now}`] : []),
    ...rows.flatMap(({ source, query, path, params, rows }) => [
      `  asks  ${source}: ${(query ?? path ?? "").replace(/\s+/g, " ")}`,
      `        ${shown(params)} → ${rows ? shown(rows) : "the Source fails"}`,
    ]),
  ];
}

function shown(value: unknown, length = MAX_SHOWN_LENGTH): string {
  const text = json(value).replace(
    /(.)\1{30,}/gu,
    (run, one: string) => `${one.repeat(3)}…(${run.length} times)`,
  );
  if (text.length <= length) return text;
  return `${text.slice(0, length)}…${Array.isArray(value) ? ` (${value.length} elements)` : ""}`;
}

function replayLines({ calls, unavailable, malformed, changed }: Replayed): string[] {
  const moves = changed.map(({ before, after, count, lines }) => {
    const where = `line ${lines.join(", ")}${count > lines.length ? ", …" : ""}`;
    return `  ${count} ${PAST[before]} before and ${PAST[after]} now: ${where}`;
  });
  const failed = unavailable > 0 ? [`  ${unavailable} met a Source that failed`] : [];
  return [
    `Recorded calls: ${calls}${moves.length === 0 ? ", none with another outcome" : ""}`,
    ...moves,
    ...failed,
    ...(malformed > 0
      ? [`  ${malformed} had an unknown tool, or a missing or mistyped value`]
      : []),
  ];
}
