import type { Variable } from "../check/ir.js";
import { isIdentifier, lines, ts, type Code } from "./code.js";
import { Names } from "./names.js";
import type { ToolWriter } from "./tool-writer.js";

interface Slot {
  readonly name: Code;
  used: boolean;
}

/** What all blocks of one rule, or one `let` value, share. */
export interface RuleState {
  readonly tool: ToolWriter;
  /** Words for the names of its module-level constants. */
  readonly hints: readonly string[];
  readonly variables: Map<Variable, Slot>;
  /** Code that `===` has narrowed. TypeScript refuses to compare it with another literal. */
  readonly narrowed: Set<string>;
}

/** A block of statements being written. Reads of inputs become constants at its top. */
export class Block {
  readonly #statements: Code[] = [];
  readonly #constants = new Map<string, Code>();
  readonly #names: Names;

  constructor(
    readonly rule: RuleState,
    names: Names,
    private readonly outer?: Block,
    /** Set for code that may be skipped: a read must not be moved ahead of what guards it. */
    private readonly conditional = false,
  ) {
    this.#names = conditional ? names : new Names(names);
  }

  inner(): Block {
    return new Block(this.rule, this.#names, this);
  }

  maybe(): Block {
    return new Block(this.rule, this.#names, this, true);
  }

  add(statement: Code): void {
    this.#statements.push(statement);
  }

  get isEmpty(): boolean {
    return this.#statements.length === 0;
  }

  get code(): Code {
    return lines(this.#statements);
  }

  /** A name for `value` where it can have one, and otherwise `value` itself. */
  constant(hint: string, value: Code): Code {
    const known = isIdentifier(value) ? value : this.#find(value);
    if (known || this.conditional) return known ?? value;
    const name = this.#names.claim(hint);
    this.#constants.set(value.source, name);
    this.add(ts`const ${name} = ${value};`);
    return name;
  }

  /** The name that `value` already has, or `value` itself. */
  reuse(value: Code): Code {
    return this.#find(value) ?? value;
  }

  #find(value: Code): Code | undefined {
    return this.#constants.get(value.source) ?? (this.outer && this.outer.#find(value));
  }

  declare(variable: Variable, hint: string): void {
    this.rule.variables.set(variable, { name: this.#names.claim(hint), used: false });
  }

  use(variable: Variable): Code {
    const slot = this.#slot(variable);
    slot.used = true;
    return slot.name;
  }

  isUsed(variable: Variable): boolean {
    return this.#slot(variable).used;
  }

  /** The variable as a parameter, once the code that may use it is written. */
  parameter(variable: Variable): Code {
    const { name, used } = this.#slot(variable);
    return used ? name : ts`_${name}`;
  }

  #slot(variable: Variable): Slot {
    const slot = this.rule.variables.get(variable);
    if (!slot) throw new Error(`The variable ${variable.name} is out of scope.`);
    return slot;
  }
}
