import type { Range } from "../../grammar/ast.js";
import type { Kind } from "../../runtime/values/read.js";
import type { DiagnosticCode } from "../diagnostics/catalogue.js";
import type { Details } from "../diagnostics/diagnostics.js";
import type { Text } from "../read/tree.js";
import type { Expr, LetLookup, Span } from "./ir.js";
import type { ToolScope } from "./tool-scope.js";
import { settle, unknownType, type Type } from "./types.js";

/** What is in reach at one place in a rule, and where in the file that place is. */
export class Scope {
  constructor(
    readonly tool: ToolScope,
    readonly text: Text,
    /** `value`, `index`, `row`, `rows`, macro variables, and the current element of each `list[]`. */
    readonly names: ReadonlyMap<string, Expr>,
    /** Collects what the expression reads. */
    readonly reads = { loads: new Set<LetLookup>(), names: new Set<Expr>() },
  ) {}

  with(names: Iterable<readonly [string, Expr]>): Scope {
    return new Scope(this.tool, this.text, new Map([...this.names, ...names]), this.reads);
  }

  span({ start, end }: Range): Span {
    return { text: this.text, start, end };
  }

  /** Reports a problem at a range of this scope's text, and gives a stand-in for the value. */
  fail<Code extends DiagnosticCode>(code: Code, at: Range, ...details: Details<Code>): Expr {
    this.tool.diagnostics.report(code, this.text.locate(at), ...details);
    return invalid();
  }

  /** Lets a use decide an unknown type. A `guess` waits until no firmer use is left. */
  infer(type: Type, kind: Kind, guess = false): void {
    const { inference } = this.tool;
    if (type.kind !== "unknown" || !type.inferred || inference.stage === "done") return;
    if (guess && inference.stage === "firm") {
      inference.guessWanted = true;
      return;
    }
    settle(type, kind);
    inference.changed = true;
  }
}

export function invalid(): Expr {
  return { op: "invalid", type: unknownType() };
}

export function whole({ value }: Text): Range {
  return { start: 0, end: value.length };
}
