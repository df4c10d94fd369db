import { createHash } from "node:crypto";
import { pathText } from "../../grammar/path.js";
import { coverageOfTool } from "../analyze/coverage/index.js";
import type { RuleSetIr, ToolIr } from "../check/ir.js";
import { emitClaims, emitPick } from "./claims.js";
import { comment, joined, lines, literal, object, template, ts, type Code } from "./code.js";
import { isInherited } from "./expression.js";
import type { ModuleWriter, Section } from "./module-writer.js";
import { camel, Names, pascal } from "./names.js";
import { emitEntry, emitRule } from "./rule.js";
import { ToolWriter } from "./tool-writer.js";
import { emitFields, emitType } from "./types.js";

export interface ExportedNames {
  readonly guard: Code;
  readonly args: Code;
  readonly context: Code;
  readonly sources: Code;
}

/**
 * The word in each tool's exported names. Where it would not tell one tool from another, a digest
 * does: numbers would swap two guards when their tools change places.
 */
export function titlesOf(tools: readonly ToolIr[]): string[] {
  const words = tools.map(({ name }) => pascal(name).replace(/^(?![A-Z])/, "Tool"));
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return tools.map(({ name }, i) => {
    const word = words[i] as string;
    const digest = (): string =>
      createHash("sha256").update(name, "utf16le").digest("hex").slice(0, 8);
    return counts.get(word) === 1 && /^\p{ASCII}*$/u.test(name) ? word : `${word}_${digest()}`;
  });
}

/** Claimed for every tool before any other name, so that no rule can change what users import. */
export function claimExports(module: ModuleWriter, title: string): ExportedNames {
  return {
    guard: module.names.claim(`guard${title}`),
    args: module.names.claim(`${title}Args`),
    context: module.names.claim(`${title}Context`),
    sources: module.names.claim(`${title}Sources`),
  };
}

/** Writes a tool's part of the module, and names the constant that holds the tool. */
export function emitTool(
  module: ModuleWriter,
  ir: ToolIr,
  exported: ExportedNames,
  file: RuleSetIr,
): { section: Section; name: Code } {
  const writer = new ToolWriter(module, ir);
  const { section } = writer;
  const grounded = ir.sources.length > 0;
  section.raw(comment([`Tool: ${ir.name}`]));
  section.type(exported.args, emitType(ir.args));
  section.type(
    exported.context,
    ir.context.size > 0 ? ts`Context & ${emitFields(ir.context)}` : ts`Context`,
  );
  const sources = joined(ir.sources.map(literal), ts` | `);
  if (grounded) section.type(exported.sources, ts`rt.Sources<${sources}>`);

  const { table, check, claim } = emitFunctions(writer, exported);
  // Listing a tool as `read` is its rule: it needs no protection.
  const outcome = ir.kind === "read" ? "allow" : file.unruled;
  const settings = object(
    [
      ["name", literal(ir.name)],
      ["kind", literal(ir.kind)],
      ["version", literal(ir.version)],
      ["arguments", ir.named.length > 0 ? ts`[${ir.named.map(literal)}]` : undefined],
      ...emitCoverage(ir, file),
      ["sources", grounded ? ts`[${ir.sources.map(literal)}]` : undefined],
      ["limited", ir.limits.length > 0 ? ts`true` : undefined],
      ["rules", table],
      ["check", check],
      ["claim", claim],
      ["unruled", table ? undefined : literal(outcome)],
      ...emitViews(ir, exported),
    ],
    true,
  );
  const name = module.names.claim(camel(ir.name, "tool"));
  const kind = grounded
    ? ts`rt.GroundedTool<${literal(ir.name)}, ${sources}, ${exported.args}>`
    : ts`rt.Tool<${literal(ir.name)}, ${exported.args}>`;
  section.constant(name, ts`new ${kind}(${settings})`);
  emitGuard(section, ir, exported, name);
  return { section, name };
}

/** The table of rules, and the functions that apply them. Each is left out where it would be empty. */
function emitFunctions(
  writer: ToolWriter,
  exported: ExportedNames,
): Record<"table" | "check" | "claim", Code | undefined> {
  const { ir, module, section } = writer;
  const nameIf = (needed: boolean, ...words: string[]): Code | undefined =>
    needed ? module.names.claim(camel(...words)) : undefined;
  const table = nameIf(ir.rules.length + ir.limits.length > 0, ir.name, "rules");
  const check = nameIf(ir.rules.length > 0, "check", ir.name);
  const claim = nameIf(ir.limits.length + ir.locks.length > 0, "claim", ir.name);

  const entryNames = new Names();
  const rules = ir.rules.map((rule) => ({
    rule,
    entry: entryNames.claim(
      camel(rule.argument ?? (rule.label === "policy" ? "call" : ""), rule.label),
    ),
  }));
  const limits = ir.limits.map((limit) => ({ limit, entry: entryNames.claim(camel(limit.label)) }));
  const entries = [
    ...rules.map(({ rule, entry }) => ts`${entry}: ${emitEntry(rule)}`),
    ...limits.map(({ limit, entry }) => ts`${entry}: ${emitEntry(limit)}`),
  ];
  if (table) section.constant(table, ts`{\n${entries}\n}`);

  const define = (name: Code, used: ToolWriter, call: Code, body: Code): void => {
    const parameters = [
      { name: used.parameter("args"), type: ts`rt.Unchecked<${exported.args}>` },
      { name: used.parameter("ctx"), type: ts`rt.Unchecked<${exported.context}>` },
      { name: ts`call`, type: call },
    ];
    section.function(name, parameters, ts`void`, body);
  };
  if (table && check) {
    const statements = rules.map(({ rule, entry }) => emitRule(writer, rule, ts`rules.${entry}`));
    const body = joined(
      [lines([ts`const rules = ${table};`, ...writer.letStatements]), ...statements],
      ts`\n\n`,
    );
    define(check, writer, ir.sources.length > 0 ? ts`rt.GroundedCall` : ts`rt.Call`, body);
  }
  if (claim) {
    const sibling = writer.sibling();
    define(
      claim,
      sibling,
      ts`rt.Claims`,
      emitClaims(
        sibling,
        limits.map(({ entry }) => ts`${table ?? []}.${entry}`),
      ),
    );
  }
  return { table, check, claim };
}

/** For the Console. It is left out where it says no more than that all `arguments` are protected. */
function emitCoverage(ir: ToolIr, file: RuleSetIr): [string, Code | undefined][] {
  if (ir.kind === "read") return [];
  const { status, arguments: args } = coverageOfTool(ir, file);
  const named = new Set(ir.named);
  const plain =
    args.length === named.size &&
    args.every(({ path, status }) => status === "protected" && named.has(path));
  // Sorted, as inferred arguments come in the order that the rules first read them.
  const entries = args
    .toSorted((a, b) => (a.path < b.path ? -1 : 1))
    .map(({ path, status }) => {
      // tsc widens the value of a key such as `toString`, whose type it takes from Object.
      return [path, isInherited(path) ? ts`${literal(status)} as const` : literal(status)] as const;
    });
  const failsEveryCall = ir.rules.length > 0 && (status === "held" || status === "blocked");
  return [
    ["coverage", plain ? undefined : object(entries, true)],
    ["failsEveryCall", failsEveryCall ? ts`true` : undefined],
  ];
}

function emitViews(
  { preview, reportArgs }: ToolIr,
  exported: ExportedNames,
): [string, Code | undefined][] {
  const placeholders = preview?.filter((part) => typeof part !== "string") ?? [];
  const shown = new Map(
    [...placeholders, ...reportArgs].map((path) => [pathText(path), emitPick(ts`args`, path)]),
  );
  const text = preview?.map((part) =>
    typeof part === "string" ? part : ts`show(${literal(pathText(part))})`,
  );
  return [
    ["preview", text && ts`(${placeholders.length > 0 ? ts`show` : ts``}) => ${template(text)}`],
    [
      "reportArgs",
      reportArgs.length > 0
        ? ts`[${reportArgs.map((path) => literal(pathText(path)))}]`
        : undefined,
    ],
    [
      "shown",
      shown.size > 0 ? ts`(args: rt.Unchecked<${exported.args}>) => (${object(shown)})` : undefined,
    ],
  ];
}

function emitGuard(section: Section, ir: ToolIr, exported: ExportedNames, tool: Code): void {
  const grounded = ir.sources.length > 0;
  const parameters = [
    { name: ts`args`, type: exported.args },
    { name: ts`ctx`, type: exported.context, optional: !grounded && ir.context.size === 0 },
    ...(grounded ? [{ name: ts`sources`, type: exported.sources }] : []),
    { name: ts`options`, type: ts`rt.DecideOptions`, optional: true },
  ];
  section.function(
    exported.guard,
    parameters,
    grounded ? ts`Promise<rt.Decision>` : ts`rt.Decision`,
    ts`return ${tool}.decide(args, ctx, options${grounded ? ts`, sources` : ts``});`,
    ts`Answers allow, hold or block. It has no side effect and never throws.`,
  );
}
