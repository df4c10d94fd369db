// What an author most likely meant by a key, a choice or a shape that the schema refuses.
import { didYouMean, quoted } from "./entry.js";

/** Other words for our keys and choices. They go before spelling, by which `ge` is nearest `ne`. */
const synonyms: Readonly<Record<string, readonly string[]>> = {
  args: ["arguments", "params", "parameters"],
  policy: ["policies", "rule", "rules"],
  ground: ["grounding"],
  expr: ["expression", "condition"],
  when: ["if", "condition"],
  query: ["sql"],
  path: ["url", "endpoint"],
  column: ["field"],
  value: ["equals", "eq", "is", "values"],
  op: ["operator"],
  ctx: ["context"],
  context: ["ctx"],
  message: ["reason"],
  consequential: ["write"],
  block: ["deny", "reject", "refuse"],
  hold: ["review", "ask", "escalate"],
  absent: ["none", "missing", "empty"],
  row: ["present", "exists"],
  string: ["str", "text"],
  number: ["float", "double", "decimal"],
  integer: ["int"],
  boolean: ["bool"],
  list: ["array"],
  object: ["map", "dict"],
  eq: ["=", "==", "equals"],
  ne: ["!=", "<>", "neq"],
  lt: ["<"],
  lte: ["<=", "le"],
  gt: [">"],
  gte: [">=", "ge"],
};

const POLICY_MAP = "`policy: { expr: …, on_fail: block, message: … }`";
const CHECKS = "`ground: { checks: [{ source: …, query: … }] }`";

/** Real keys at the wrong level. `beside` is a key that tells which kind of map they strayed into. */
const strays: readonly (readonly [beside: string, keys: readonly string[], help: string])[] = [
  ["policy", ["expr", "on_fail", "message"], `It belongs to one policy or check: ${POLICY_MAP}.`],
  ["write", ["preview", "report_args"], "It belongs under `write`."],
  ["write", ["ground", "checks"], "It belongs to an argument, under `args`."],
  ["ground", ["checks", "source", "query", "match", "use"], `Write ${CHECKS}.`],
  ["tools", ["kind", "let", "policy", "args", "write"], "It belongs to a tool, under `tools`."],
  ["type", ["required"], "An argument is required unless it has `optional: true`."],
  ["source", ["match"], "A `let` only names the rows. Test them in a policy."],
  ["source", ["column", "rows", "expr"], "It belongs in an item under `match`."],
  ["column", ["on_fail", "message", "when"], "It belongs to the check, beside `match`."],
];

/** How to write what stands at a place. The first that fits is used. */
const shapes: readonly (readonly [place: RegExp, help: string])[] = [
  [/^\/context$/, "Give each key a type: `context: { role: string }`."],
  [/^\/(?:tools|checks|tools\/[^/]+\/(?:args|let))$/, "Write each name as a key, without `-`."],
  [/^\/tools\/[^/]+\/args\/policy$/, "Indent it under its argument."],
  [/^\/tools\/[^/]+\/args\/[^/]+$/, "Put `policy`, `ground` or `type` under it."],
  [/\/ground$/, `Write ${CHECKS}.`],
  [/\/checks\/\d+$/, "For a named check, write `use: NAME`."],
  [/\/match\/\d+$/, "Write `column: …` with what to compare it to, or `expr: …`."],
  [/\/match\/\d+\/rows$/, "Write the count as `value`: `{ rows: eq, value: 0 }`."],
  [/\/(?:match|checks|report_args)$/, "Start each item with `-`, or put the items in `[ ]`."],
];

export function meant(word: string, known: readonly string[]): string | undefined {
  const ours = known.find((one) => Object.hasOwn(synonyms, one) && synonyms[one]?.includes(word));
  return ours === undefined ? didYouMean(word, known) : `Did you mean ${quoted(ours)}?`;
}

export function whereItBelongs(key: string, known: readonly string[]): string | undefined {
  return strays.find(([beside, keys]) => known.includes(beside) && keys.includes(key))?.[2];
}

/** `pointer` is a JSON pointer into the rule file. */
export function shapeAt(pointer: string): string | undefined {
  return shapes.find(([place]) => place.test(pointer))?.[1];
}
