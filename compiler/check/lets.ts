import type { Range } from "../../grammar/ast.js";
import { MAX_DEPTH } from "../../grammar/parse.js";
import type { LetSpec } from "../read/spec.js";
import { checkValue, tooDeep } from "./expression.js";
import type { Expr, LetLookup, LetValue } from "./ir.js";
import { checkLookup, rowsType } from "./lookup.js";
import { reserved } from "./names.js";
import { originOf } from "./nodes.js";
import { invalid, Scope } from "./scope.js";
import type { ToolScope } from "./tool-scope.js";

interface Checked {
  readonly binding: LetLookup | LetValue | undefined;
  /** How much deeper reading it makes an expression. */
  readonly height: number;
}

/** A tool's `let` names. Each is checked when first read, so they may stand in any order. */
export class Lets {
  readonly #specs: ReadonlyMap<string, LetSpec>;
  readonly #checked = new Map<string, Checked | "open">();

  constructor(specs: readonly LetSpec[]) {
    this.#specs = new Map(specs.map((spec) => [spec.name.value, spec]));
  }

  has(name: string): boolean {
    return this.#specs.has(name);
  }

  names(): string[] {
    return [...this.#specs.keys()];
  }

  /** Checks every one, read or not. */
  checkAll(tool: ToolScope): void {
    for (const [name, spec] of this.#specs) {
      const cause = whyTaken(tool, name);
      if (cause) tool.diagnostics.report("name_taken", spec.name, name, cause);
      this.#check(tool, name);
    }
  }

  read(scope: Scope, name: string, at: Range): Expr {
    const checked = this.#check(scope.tool, name);
    if (checked === "open") return scope.fail("let_cycle", at, name);
    const { binding, height } = checked;
    const { depth } = scope.tool;
    if (binding === undefined) return invalid();
    if (binding.kind === "lookup") {
      scope.reads.loads.add(binding);
      return { op: "letRows", binding, use: "absence", type: rowsType(), stored: true };
    }
    if (depth.current + height > MAX_DEPTH + 1) return tooDeep(scope, at);
    depth.deepest = Math.max(depth.deepest, depth.current + height);
    const { expr, loads } = binding.value;
    for (const load of loads) scope.reads.loads.add(load);
    return expr.op === "invalid"
      ? expr
      : { op: "let", binding, type: expr.type, raw: expr.raw, ...originOf(expr) };
  }

  #check(tool: ToolScope, name: string): Checked | "open" {
    const known = this.#checked.get(name);
    if (known) return known;
    this.#checked.set(name, "open");
    const { depth } = tool;
    const { deepest } = depth;
    depth.deepest = depth.current;
    const binding = bind(tool, name, this.#specs.get(name)?.value);
    const checked = { binding, height: depth.deepest - depth.current };
    depth.deepest = deepest;
    this.#checked.set(name, checked);
    return checked;
  }
}

function bind(tool: ToolScope, name: string, spec: LetSpec["value"]): Checked["binding"] {
  if (spec?.kind === "lookup") {
    const { request } = checkLookup(tool, new Map(), spec, { kind: "let", name });
    return { kind: "lookup", name, request };
  }
  return spec && { kind: "value", name, value: checkValue(new Scope(tool, spec, new Map())) };
}

function whyTaken(tool: ToolScope, name: string): string | undefined {
  if (!/^[A-Za-z_]\w*$/.test(name)) return "not made of letters, digits and `_`";
  if (reserved.has(name) || /^(?:and|or|not|in|true|false|null)$/.test(name)) return "reserved";
  return tool.args.fields?.has(name) ? "an argument" : undefined;
}
