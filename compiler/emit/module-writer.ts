import { StructureKind, VariableDeclarationKind, type StatementStructures } from "ts-morph";
import { formatterNote, identifier, isDeep, ts, type Code } from "./code.js";
import type { Helper, HelperModule } from "./helpers.js";
import { Names } from "./names.js";

export interface Parameter {
  readonly name: Code;
  readonly type: Code;
  readonly optional?: boolean;
}

/** A run of top-level statements, as ts-morph structures. It takes Code, never text. */
export class Section {
  readonly statements: (StatementStructures | string)[] = [];
  /** Whether any of them nests too deeply to be printed on an ordinary stack. */
  deep = false;

  #add(statement: StatementStructures | string, content: Code): void {
    this.statements.push(statement);
    this.deep ||= isDeep(content);
  }

  raw(code: Code): void {
    this.#add(`\n${code.source}\n`, code);
  }

  constant(name: Code, value: Code, type?: Code): void {
    const statement: StatementStructures = {
      kind: StructureKind.VariableStatement,
      leadingTrivia: "\n",
      declarationKind: VariableDeclarationKind.Const,
      declarations: [
        { name: name.source, initializer: value.source, ...(type && { type: type.source }) },
      ],
    };
    this.#add(statement, value);
  }

  type(name: Code, type: Code, doc?: Code): void {
    const statement: StatementStructures = {
      kind: StructureKind.TypeAlias,
      leadingTrivia: `\n${formatterNote(type).source}`,
      docs: doc ? [doc.source] : [],
      isExported: true,
      name: name.source,
      type: type.source,
    };
    this.#add(statement, type);
  }

  /** Only a function with a `doc` is exported. */
  function(
    name: Code,
    parameters: readonly Parameter[],
    result: Code,
    body: Code,
    doc?: Code,
  ): void {
    const statement: StatementStructures = {
      kind: StructureKind.Function,
      docs: doc ? [doc.source] : [],
      isExported: doc !== undefined,
      name: name.source,
      parameters: parameters.map(({ name, type, optional = false }) => ({
        name: name.source,
        type: type.source,
        hasQuestionToken: optional,
      })),
      returnType: result.source,
      statements: body.source,
    };
    this.#add(statement, body);
  }
}

/** What the tools of one module share. */
export class ModuleWriter {
  readonly names = new Names();
  readonly imports = new Set<HelperModule>(["rt"]);
  /** The lookups of named checks, which stand once above all tools. */
  readonly shared = new Section();
  readonly sharedLookups = new Map<string, Code>();

  helper(helper: Helper): Code {
    const [module, name] = helper.split(".") as [HelperModule, string];
    this.imports.add(module);
    return ts`${identifier(module)}.${identifier(name)}`;
  }
}
