import { StructureKind, type StatementStructures } from "ts-morph";
import { CONTRACT } from "../../runtime/rule-set.js";
import type { RuleSetIr } from "../check/ir.js";
import { GENERATED_MARK } from "../generated-mark.js";
import { comment, literal, object, ts, type Code } from "./code.js";
import { helperModules } from "./helpers.js";
import { ModuleWriter, Section } from "./module-writer.js";
import { print, type Printing } from "./print.js";
import { printDeep } from "./print-deep.js";
import { claimExports, emitTool, titlesOf, type ExportedNames } from "./tool.js";
import { emitFields } from "./types.js";

/** `fileName` is the rule file's, without its folder. */
export function emitModule(
  ir: RuleSetIr,
  fileName: string,
  form: Printing["form"],
): Promise<string> {
  const module = new ModuleWriter();
  const exported = titlesOf(ir.tools).map((title) => claimExports(module, title));
  const tools = ir.tools.map((tool, i) => emitTool(module, tool, exported[i] as ExportedNames, ir));

  const opening = new Section();
  opening.raw(ts`rt.requireContract(${literal(CONTRACT)});`);
  const context = [...ir.context].map(
    ([name, type]) => [name, { ...type, optional: true, nullable: true }] as const,
  );
  opening.type(
    ts`Context`,
    emitFields(new Map(context)),
    ts`What the application vouches for. Each tool requires the keys that its rules read.`,
  );

  const closing = new Section();
  const passing = ir.unmentioned.map(
    (name) => ts`new rt.Tool({ name: ${literal(name)}, unruled: ${literal(ir.unruled)} })`,
  );
  const ruleSet = object(
    [
      ["tools", ts`[${[...tools.map(({ name }) => name), ...passing]}]`],
      ["unruled", literal(ir.unruled)],
      ["definitions", ir.hasDefinitions ? ts`true` : undefined],
      [
        "context",
        ir.context.size > 0 || ir.declaresContext
          ? ts`{ keys: [${[...ir.context.keys()].map(literal)}], declared: ${literal(ir.declaresContext)} }`
          : undefined,
      ],
      [
        "sources",
        ir.sources.size > 0
          ? object(
              [...ir.sources].map(([name, { settings }]) => [name, emitData(settings)]),
              true,
            )
          : undefined,
      ],
    ],
    true,
  );
  closing.raw(ts`export default rt.ruleSet(${ruleSet});`);

  const header = comment([
    `${GENERATED_MARK} from ${fileName}. Do not edit it: change the rules and compile again.`,
  ]);
  const sections = [opening, module.shared, ...tools.map(({ section }) => section), closing];
  const statements = [
    `${header.source}\n\n`,
    ...imports(module),
    ...sections.flatMap((section) => section.statements),
  ];
  return (sections.some(({ deep }) => deep) ? printDeep : print)({ statements, form });
}

function emitData(data: unknown): Code {
  if (Array.isArray(data)) return ts`[${data.map(emitData)}]`;
  if (typeof data !== "object" || data === null) return literal(data as string);
  return object(Object.entries(data).map(([key, value]) => [key, emitData(value)]));
}

function imports({ imports }: ModuleWriter): StatementStructures[] {
  return Object.entries(helperModules)
    .filter(([name]) => imports.has(name as keyof typeof helperModules))
    .map(([namespaceImport, moduleSpecifier]) => ({
      kind: StructureKind.ImportDeclaration,
      namespaceImport,
      moduleSpecifier,
    }));
}
