import type { Range } from "../../grammar/ast.js";
import type { Outcome, ReasonCode } from "../../runtime/reason.js";
import { NANOS_PER_MILLI, toInstant } from "../../runtime/values/instant.js";
import { parseNumber } from "../../runtime/values/number.js";
import type { Diagnostics } from "../diagnostics/diagnostics.js";
import { OUTCOMES, REASON_CODES } from "./cases-schema.js";
import { caseFile } from "./file-format.js";
import {
  choiceAt,
  itemsOf,
  pairsOf,
  textAt,
  toData,
  valueAt,
  type Text,
  type Tree,
} from "./tree.js";
import { COMMA_ENDS_VALUE, isCutAfter, reportBlank, validate } from "./validate.js";
import { readYaml } from "./yaml.js";

export interface CasesSpec {
  /** The fixtures that all cases share. */
  readonly fixtures: Tree | undefined;
  readonly cases: readonly CaseSpec[];
}

export interface CaseSpec {
  readonly name: Text;
  readonly tool: Text;
  readonly args: Tree | undefined;
  readonly context: Tree | undefined;
  readonly now: Date | undefined;
  readonly expect: Outcome;
  readonly reasons: readonly ExpectedReason[] | undefined;
  readonly fixtures: Tree | undefined;
  /** Where to point for a key. What an alias or `<<` brings in is written in another case. */
  placeOf(key: string): Range;
}

export interface ExpectedReason {
  readonly code: ReasonCode | undefined;
  readonly rule: Text | undefined;
  readonly argument: string | undefined;
}

/** Reads as much as it can, so that one run also reports the names that are wrong. */
export function readCases(diagnostics: Diagnostics): CasesSpec | undefined {
  const root = readYaml(diagnostics, caseFile);
  if (root === undefined) return undefined;
  validate(root, caseFile, diagnostics);
  const shared = { context: valueAt(root, "context"), now: readNow(root, diagnostics) };
  const written = itemsOf(valueAt(root, "cases"));
  for (const holder of [root, ...written])
    for (const key of ["args", "context", "fixtures"])
      refuseLostValues(valueAt(holder, key), diagnostics);
  const cases = written.flatMap((tree) => readCase(tree, shared, diagnostics) ?? []);
  return { fixtures: valueAt(root, "fixtures"), cases };
}

/** The value as the rules get it, with every digit of its numbers. */
export function exactData(tree: Tree | undefined): unknown {
  return tree && toData(tree, parseNumber);
}

function readCase(
  tree: Tree,
  shared: Pick<CaseSpec, "context" | "now">,
  diagnostics: Diagnostics,
): CaseSpec | undefined {
  const [name, tool] = [textAt(tree, "name"), textAt(tree, "tool")];
  const now = readNow(tree, diagnostics) ?? shared.now;
  if (!name || !tool) return undefined;
  const reasons = valueAt(tree, "reasons");
  return {
    name,
    tool,
    args: valueAt(tree, "args"),
    context: valueAt(tree, "context") ?? shared.context,
    now,
    expect: choiceAt(tree, "expect", OUTCOMES) ?? "block",
    reasons: reasons && itemsOf(reasons).map(readReason),
    fixtures: valueAt(tree, "fixtures"),
    placeOf(key) {
      const at = valueAt(tree, key);
      return at && at.start >= tree.start && at.end <= tree.end ? at : name;
    },
  };
}

function readReason(tree: Tree): ExpectedReason {
  const code = tree.kind === "text" ? tree : textAt(tree, "code");
  return {
    code: REASON_CODES.find((one) => one === code?.value),
    rule: textAt(tree, "rule"),
    argument: textAt(tree, "argument")?.value,
  };
}

function readNow(holder: Tree, diagnostics: Diagnostics): Date | undefined {
  const text = textAt(holder, "now");
  const instant = text && toInstant(text.value);
  if (text && !instant)
    diagnostics.report("invalid_value", text, "now", "a time such as 2026-03-31T00:00:00Z");
  return instant && new Date(Number(instant.epochNanos / NANOS_PER_MILLI));
}

/** The schema takes any data here, so it would miss what YAML makes of `id: #1` and `{ n: 1,000 }`. */
function refuseLostValues(tree: Tree | undefined, diagnostics: Diagnostics): void {
  if (tree?.kind === "number" && parseNumber(tree.value) === undefined)
    diagnostics.report("invalid_value", tree, tree.value, "within the range of a number");
  for (const item of itemsOf(tree)) refuseLostValues(item, diagnostics);
  for (const { key, value } of pairsOf(tree)) {
    if (value.kind !== "blank") refuseLostValues(value, diagnostics);
    else if (isCutAfter(diagnostics, key)) reportBlank(diagnostics, key, key.value);
    else if (!diagnostics.file.text.slice(key.end, value.start).includes(":"))
      diagnostics.report("empty_value", key, key.value, COMMA_ENDS_VALUE);
  }
}
