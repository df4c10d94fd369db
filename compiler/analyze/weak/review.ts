// One tool under review, and what every warning asks of its expressions.
import type { CheckIr, Expr, RuleIr, Span, ToolIr } from "../../check/ir.js";
import { childrenOf } from "../../check/lookup-sites.js";
import { unwrapped } from "../../check/nodes.js";
import type { Operation } from "../../check/operations.js";
import type { DiagnosticCode } from "../../diagnostics/catalogue.js";
import type { Details, Diagnostics } from "../../diagnostics/diagnostics.js";
import type { RulesSpec } from "../../read/spec.js";

const MAX_EXCERPT = 80;

export interface Review {
  readonly tool: ToolIr;
  readonly file: RulesSpec;
  readonly diagnostics: Diagnostics;
  readonly checks: readonly CheckIr[];
  /** Every node of the tool's conditions and of the `let` values that they read, once. */
  readonly nodes: readonly Expr[];
  /** The nodes that stand directly under a `!`. */
  readonly negated: ReadonlySet<Expr>;
  readonly warn: <Code extends DiagnosticCode>(
    code: Code,
    at: Span | undefined,
    ...details: Details<Code>
  ) => void;
}

export function reviewOf(tool: ToolIr, file: RulesSpec, diagnostics: Diagnostics): Review {
  const nodes = nodesUnder(tool.rules.flatMap(conditionsOf));
  return {
    tool,
    file,
    diagnostics,
    checks: tool.rules.flatMap(({ body }) => (body.kind === "check" ? body : [])),
    nodes,
    negated: new Set(nodes.flatMap((node) => (node.op === "not" ? unwrapped(node.operand) : []))),
    warn(code, at, ...details) {
      if (at) diagnostics.report(code, at.text.locate(at), ...details);
    },
  };
}

function conditionsOf({ body }: RuleIr): Expr[] {
  return [...(body.kind === "check" && body.when ? [body.when.expr] : []), body.condition.expr];
}

function nodesUnder(roots: readonly Expr[]): Expr[] {
  const nodes = new Set(roots);
  for (const node of nodes) for (const child of childrenOf(node)) nodes.add(child);
  return [...nodes];
}

/** As the author wrote it, on one line, for a suggested fix. */
export function written(expr: Expr): string {
  const { span } = expr;
  if (!span) return expr.op === "read" ? written(expr.value) : "…";
  if (span.end - span.start > MAX_EXCERPT) return "…";
  return span.text.value.slice(span.start, span.end).replace(/\s*\n\s*/g, " ");
}

/** The arguments of a call of one of these operations. Empty for any other node. */
export function argumentsOf(expr: Expr, ...operations: Operation[]): readonly Expr[] {
  return expr.op === "call" && operations.includes(expr.operation) ? expr.args : [];
}
