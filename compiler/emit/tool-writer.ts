import type { LetLookup, LetValue, ToolIr } from "../check/ir.js";
import { Block } from "./block.js";
import { ts, type Code } from "./code.js";
import { Section, type ModuleWriter } from "./module-writer.js";
import { camel, Names } from "./names.js";

/** What the rules of one tool share while its function is written. */
export class ToolWriter {
  /** The definitions of the `let` names that rules read, each after those it needs. */
  readonly letStatements: Code[] = [];
  readonly lets = new Map<LetLookup | LetValue, Code>();
  readonly locals: Names;
  readonly #inputs = new Set<string>();

  constructor(
    readonly module: ModuleWriter,
    readonly ir: ToolIr,
    readonly section = new Section(),
    private readonly constants = new Map<string, Code>(),
  ) {
    this.locals = new Names(module.names);
  }

  /** A writer for another function of the same tool. */
  sibling(): ToolWriter {
    return new ToolWriter(this.module, this.ir, this.section, this.constants);
  }

  block(...hints: string[]): Block {
    return new Block({ tool: this, hints, variables: new Map(), narrowed: new Set() }, this.locals);
  }

  /** A value that is made once, when the module loads. */
  constant(hints: readonly string[], value: Code, type?: Code): Code {
    return this.constants.getOrInsertComputed(value.source, () => {
      const name = this.module.names.claimForInner(camel(this.ir.name, ...hints));
      this.section.constant(name, value, type);
      return name;
    });
  }

  input(root: "args" | "ctx"): Code {
    this.#inputs.add(root);
    return root === "args" ? ts`args` : ts`ctx`;
  }

  /** The input as a parameter, once every rule is written. */
  parameter(root: "args" | "ctx"): Code {
    return this.#inputs.has(root) ? this.input(root) : ts`_${this.input(root)}`;
  }
}
