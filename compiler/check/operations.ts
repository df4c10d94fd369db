// The language's functions: how each may be called, and which operation that is.
import type { Kind } from "../../runtime/values/read.js";

export type Operation =
  | "add"
  | "subtract"
  | "multiply"
  | "divide"
  | "remainder"
  | "negate"
  | "abs"
  | "round"
  | "sum"
  | "min"
  | "max"
  | "concatText"
  | "concatLists"
  | "size"
  | "unique"
  | "isUnique"
  | "startsWith"
  | "endsWith"
  | "contains"
  | "matches"
  | "charAt"
  | "indexOf"
  | "lastIndexOf"
  | "substring"
  | "lowerAscii"
  | "upperAscii"
  | "trim"
  | "split"
  | "replace"
  | "join"
  | "reverse"
  | "quote"
  | "format"
  | "toInt"
  | "toDouble"
  | "toText"
  | "toBool"
  | "dyn"
  | "timestamp"
  | "duration"
  | "after"
  | "before"
  | "since"
  | "addDurations"
  | "subtractDurations"
  | "negateDuration"
  | "lengthIn"
  | "timePart"
  | "host"
  | "domain"
  | "under"
  | "isNull"
  | "isGiven"
  | "isSingleGiven"
  | "hasKey"
  | "at"
  | "members"
  | "pairs"
  | "folded"
  | "decodeJson"
  | "jsonIfAny"
  | "jsonColumn"
  | "satisfies"
  | "columnContains"
  | "isEmpty";

/** One type, any of several, or a list with elements of one type. */
export type Parameter = Kind | readonly Kind[] | { readonly listOf: Kind };

export interface Signature {
  /** The call as the manual shows it. A receiver counts as the first parameter. */
  readonly form: string;
  readonly parameters: readonly Parameter[];
  /** How many of the last parameters may be left out. */
  readonly optional?: number;
  readonly result: Kind | { readonly listOf: Kind };
  readonly operation: Operation;
  /** Passed to the operation after the first argument. */
  readonly constant?: string;
}

function signature(
  form: string,
  parameters: readonly Parameter[],
  result: Signature["result"],
  operation: Operation,
  more: Pick<Signature, "optional" | "constant"> = {},
): Signature {
  return { form, parameters, result, operation, ...more };
}

/** Both `name(x, …)` and `x.name(…)`. */
function bothWays(
  form: string,
  ...rest: [readonly Parameter[], Signature["result"], Operation]
): Signature[] {
  const method = form.replace(/^(\w+)\((\w+)(?:, )?/, "$2.$1(");
  return [signature(form, ...rest), signature(method, ...rest)];
}

const last = { optional: 1 };
const numbers = { listOf: "number" } as const;
const durationUnits = { getHours: "h", getMinutes: "m", getSeconds: "s", getMilliseconds: "ms" };
const dateParts = [
  "getFullYear",
  "getMonth",
  "getDate",
  "getDayOfMonth",
  "getDayOfWeek",
  "getDayOfYear",
];

export const signatures: readonly Signature[] = [
  ...bothWays("size(x)", [["string", "list", "object"]], "number", "size"),
  ...bothWays("sum(list)", [numbers], "number", "sum"),
  ...bothWays("min(list)", [numbers], "number", "min"),
  ...bothWays("max(list)", [numbers], "number", "max"),
  ...bothWays("unique(list)", ["list"], "list", "unique"),
  signature("abs(number)", ["number"], "number", "abs"),
  signature("round(number, places)", ["number", "number"], "number", "round", last),

  ...(["startsWith", "endsWith", "contains"] as const).map((name) =>
    signature(`text.${name}(part)`, ["string", "string"], "boolean", name),
  ),
  ...bothWays("matches(text, pattern)", ["string", "string"], "boolean", "matches"),
  ...(["indexOf", "lastIndexOf"] as const).map((name) =>
    signature(`text.${name}(part, from)`, ["string", "string", "number"], "number", name, last),
  ),
  ...(["lowerAscii", "upperAscii", "trim", "reverse"] as const).map((name) =>
    signature(`text.${name}()`, ["string"], "string", name),
  ),
  signature("text.charAt(position)", ["string", "number"], "string", "charAt"),
  signature(
    "text.substring(start, end)",
    ["string", "number", "number"],
    "string",
    "substring",
    last,
  ),
  signature(
    "text.split(separator, limit)",
    ["string", "string", "number"],
    { listOf: "string" },
    "split",
    last,
  ),
  signature(
    "text.replace(old, new, limit)",
    ["string", "string", "string", "number"],
    "string",
    "replace",
    last,
  ),
  signature("list.join(separator)", [{ listOf: "string" }, "string"], "string", "join", last),
  signature("text.format(values)", ["string", "list"], "string", "format"),
  signature("strings.quote(text)", ["string"], "string", "quote"),

  signature("int(x)", [["number", "string", "timestamp"]], "number", "toInt"),
  signature("double(x)", [["number", "string"]], "number", "toDouble"),
  signature(
    "string(x)",
    [["string", "number", "boolean", "timestamp", "duration"]],
    "string",
    "toText",
  ),
  signature("bool(x)", [["boolean", "string"]], "boolean", "toBool"),

  signature("timestamp(x)", [["string", "number", "timestamp"]], "timestamp", "timestamp"),
  signature("duration(x)", [["string", "duration"]], "duration", "duration"),
  ...[...dateParts, ...Object.keys(durationUnits)].map((constant) =>
    signature(`time.${constant}(zone)`, ["timestamp", "string"], "number", "timePart", {
      ...last,
      constant,
    }),
  ),
  ...Object.entries(durationUnits).map(([name, constant]) =>
    signature(`duration.${name}()`, ["duration"], "number", "lengthIn", { constant }),
  ),

  signature("host(url)", ["string"], "string", "host"),
  signature("domain(email)", ["string"], "string", "domain"),
  signature("under(path, directory)", ["string", "string"], "boolean", "under"),
];

export function nameOf({ form }: Signature): string {
  return form.slice(form.indexOf(".") + 1, form.indexOf("("));
}

export function isMethod({ form }: Signature): boolean {
  return form.includes(".") && !form.startsWith("strings.");
}
