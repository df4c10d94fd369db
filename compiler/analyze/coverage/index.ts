// What the rules protect, tool by tool. It tells that a rule reads a value, not that the rule is right.
import { pathText, type Step } from "../../../grammar/path.js";
import type { Outcome } from "../../../runtime/reason.js";
import type { ArgumentStatus } from "../../../runtime/tool.js";
import type { RuleIr, RuleSetIr, ToolIr } from "../../check/ir.js";
import { schemaType } from "../../check/schema-type.js";
import { keyPath } from "../../check/subject.js";
import { elementOf, unknownType, type Type } from "../../check/types.js";
import type { Definitions } from "../../read/definitions.js";
import { argumentsRead, type Use } from "./arguments-read.js";

export interface Coverage {
  readonly hasDefinitions: boolean;
  readonly unruled: Outcome;
  readonly tools: readonly ToolCoverage[];
  readonly gaps: readonly Gap[];
}

export interface ToolCoverage {
  readonly name: string;
  /** `held` and `blocked` are said of every call. */
  readonly status:
    "read" | "held" | "blocked" | "unprotected" | "partial" | "accepted" | "protected";
  /** The ids of its rules and limits. */
  readonly rules: readonly string[];
  /** False where no schema lists them all, so that there may be more. */
  readonly argumentsKnown: boolean;
  readonly arguments: readonly ArgumentCoverage[];
}

export interface ArgumentCoverage {
  readonly path: string;
  readonly status: ArgumentStatus;
  /** The ids of the rules and limits that read or accept it. */
  readonly rules: readonly string[];
}

export interface Gap {
  readonly tool: string;
  /** Absent where the tool has no rule at all. */
  readonly argument?: string;
}

interface Mention extends Use {
  readonly rule: string;
  readonly accepts: boolean;
}

type Tool = Pick<ToolIr, "name" | "kind" | "args" | "rules" | "limits">;

/** Stands for the fields of an open object that neither its schema nor a rule names. */
const OTHER_FIELDS: Step = { kind: "field", name: "*" };

export function coverageOf(ir: RuleSetIr, definitions: Definitions | undefined): Coverage {
  const schemaOf = (name: string): Type => schemaType(definitions?.get(name)?.schema);
  const unmentioned = ir.unmentioned.map((name): Tool => ({
    name,
    kind: "consequential",
    args: schemaOf(name),
    rules: [],
    limits: [],
  }));
  const tools = [...ir.tools, ...unmentioned].map((tool) =>
    coverTool(tool, schemaOf(tool.name), ir.unruled),
  );
  const { hasDefinitions, unruled } = ir;
  return { hasDefinitions, unruled, tools, gaps: tools.flatMap(gapsOf) };
}

/** For the emitter, which has no definitions. A tool's type is that of its schema, unless it is inferred. */
export function coverageOfTool(tool: ToolIr, ir: RuleSetIr): ToolCoverage {
  const described = ir.hasDefinitions && tool.args.inferred !== true;
  return coverTool(tool, described ? tool.args : unknownType(), ir.unruled);
}

function gapsOf({ name: tool, status, arguments: args }: ToolCoverage): Gap[] {
  if (status === "unprotected") return [{ tool }];
  const open = status === "partial" ? args.filter(isUnprotected) : [];
  return open.map(({ path }) => ({ tool, argument: path }));
}

function isUnprotected({ status }: ArgumentCoverage): boolean {
  return status === "unprotected";
}

function coverTool(tool: Tool, schema: Type, unruled: Outcome): ToolCoverage {
  const rules = [...tool.rules, ...tool.limits];
  const mentions = [
    ...rules.flatMap((rule) =>
      argumentsRead(rule).map((use) => ({ ...use, rule: rule.id, accepts: false })),
    ),
    ...tool.rules.flatMap((rule) => constantMention(tool, rule) ?? []),
  ];
  const args = partsOf(tool.args, false).flatMap(([step, type]) =>
    coverValue([step], type, mentions, schema.kind === "object"),
  );
  return {
    name: tool.name,
    status: statusOf(tool, args, unruled),
    rules: rules.map(({ id }) => id),
    argumentsKnown: schema.kind === "object" && !isOpen(schema),
    arguments: args,
  };
}

function statusOf(
  { kind, rules, limits }: Tool,
  args: readonly ArgumentCoverage[],
  unruled: Outcome,
): ToolCoverage["status"] {
  if (kind === "read") return "read";
  const outcomes =
    rules.length + limits.length === 0
      ? [unruled]
      : rules.filter(failsEveryCall).map(({ onFail }) => onFail);
  if (outcomes.includes("block")) return "blocked";
  if (outcomes.includes("hold")) return "held";
  if (outcomes.includes("allow")) return "unprotected";
  if (args.some(isUnprotected)) return "partial";
  const testsNothing = limits.length === 0 && rules.every((rule) => constantOf(rule) === true);
  return testsNothing ? "accepted" : "protected";
}

function constantOf({ body }: RuleIr): unknown {
  const { expr } = body.condition;
  return body.kind === "policy" && expr.op === "literal" ? expr.value : undefined;
}

function failsEveryCall(rule: RuleIr): boolean {
  return constantOf(rule) === false && rule.reach.every(({ kind }) => kind !== "if");
}

/** Under an argument, `policy: true` accepts every value, and `policy: false` lets none through. */
function constantMention({ args }: Tool, rule: RuleIr): Mention | undefined {
  const constant = constantOf(rule);
  if (typeof constant !== "boolean" || rule.argument === undefined) return undefined;
  const place = keyPath(args.fields, rule.argument);
  return place && { place, of: "value", rule: rule.id, accepts: constant };
}

/** One entry for the value, or, where the rules go into it, one for each part. */
function coverValue(
  place: readonly Step[],
  type: Type,
  around: readonly Mention[],
  hasSchema: boolean,
): ArgumentCoverage[] {
  const depth = place.length - 1;
  const mentions = around.filter(({ place: other, of }) =>
    depth < other.length
      ? isSameStep(other[depth], place[depth])
      : of === "value" || place[depth] === OTHER_FIELDS,
  );
  const whole = mentions.filter((mention) => mention.place.length <= place.length);
  const parts = partsOf(type, hasSchema);
  if (parts.length > 0 && mentions.some((one) => one.of === "size" || !whole.includes(one))) {
    return parts.flatMap(([step, part]) => coverValue([...place, step], part, mentions, hasSchema));
  }
  const reading = whole.filter(({ accepts }) => !accepts);
  const status = reading.length > 0 ? "protected" : whole.length > 0 ? "accepted" : "unprotected";
  const rules = new Set((reading.length > 0 ? reading : whole).map(({ rule }) => rule));
  return [{ path: pathText(place), status, rules: [...rules] }];
}

function partsOf(type: Type, withOthers: boolean): [Step, Type][] {
  if (type.kind === "list") return [[{ kind: "each" }, elementOf(type)]];
  const parts = [...(type.fields ?? [])].map(([name, field]): [Step, Type] => [
    { kind: "field", name },
    field,
  ]);
  if (withOthers && parts.length > 0 && isOpen(type)) parts.push([OTHER_FIELDS, unknownType()]);
  return parts;
}

function isOpen({ rest, inferred }: Type): boolean {
  return rest !== undefined || inferred === true;
}

function isSameStep(a: Step | undefined, b: Step | undefined): boolean {
  if (a?.kind === "field" && b?.kind === "field") return a.name === b.name;
  return a?.kind === "each" && b?.kind === "each";
}
