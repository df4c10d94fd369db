// Each place where a tool's rules ask a Source, with what they then read of the rows.
import type { Range } from "../../grammar/ast.js";
import type { Kind } from "../../runtime/values/read.js";
import type { ToolSpec } from "../read/spec.js";
import type { Text } from "../read/tree.js";
import type { Expr, Request, ToolIr } from "./ir.js";
import { textOf } from "./nodes.js";
import type { Type } from "./types.js";

export interface ColumnUse {
  /** For a path into JSON, the whole path. */
  readonly name: string;
  readonly at: Range;
  /** The type that it must have, or that it is tested for equality with. */
  readonly use:
    { readonly kind: Kind; readonly equality: boolean; readonly literal: unknown } | undefined;
}

export interface LookupSite {
  readonly request: Request;
  readonly columns: ColumnUse[];
}

export function lookupSites(tool: ToolIr, spec: ToolSpec): LookupSite[] {
  const sites = new Map<Request, LookupSite>();
  // A row keeps its Type object through `let`, `[0]`, `find` and `filter`, so that tells its lookup.
  const rows = new Map<Type | undefined, { site: LookupSite; texts: readonly Text[] }>();
  const visited = new Set<Expr>();

  function enter(request: Request, row: Type | undefined, texts: readonly Text[]): void {
    const site = sites.getOrInsert(request, { request, columns: [] });
    rows.set(row, { site, texts });
  }

  function visit(expr: Expr, parent: Expr | undefined): void {
    if (visited.size === visited.add(expr).size) return;
    if (expr.op === "letRows") enter(expr.binding.request, expr.type.element, expressionsOf(spec));
    for (const child of childrenOf(expr)) visit(child, expr);
    const [row, key] =
      expr.op === "field"
        ? [expr.target, expr.name]
        : expr.op === "call" && expr.operation === "jsonColumn"
          ? expr.args
          : [];
    const [owner, name] = [row && rows.get(row.type), textOf(key)];
    if (!owner || name === undefined) return;
    const at = placeOf(name, owner.texts) ?? owner.site.request.spec.source;
    owner.site.columns.push({
      name,
      at,
      use: expr.op === "field" && parent ? useOf(expr, parent) : undefined,
    });
  }

  for (const { body } of tool.rules) {
    if (body.kind === "check") enter(body.request, body.row, body.texts);
    if (body.kind === "check" && body.when) visit(body.when.expr, undefined);
    visit(body.condition.expr, undefined);
  }
  return [...sites.values()];
}

/** In the order of evaluation, so that a macro's range comes before its body. */
export function childrenOf(expr: Expr): Expr[] {
  if (expr.op === "let") return [expr.binding.value.expr];
  if (expr.op === "macro") return [expr.range, expr.body];
  const parts = Object.values(expr).flat(2) as unknown[];
  return parts.filter(
    (part): part is Expr => typeof part === "object" && part !== null && "op" in part,
  );
}

function useOf(column: Expr, parent: Expr): ColumnUse["use"] {
  const typed = (other: Expr | undefined, equality: boolean): ColumnUse["use"] => {
    const kind = other?.type.kind;
    if (kind === undefined || kind === "unknown" || kind === "null") return undefined;
    return { kind, equality, literal: textOf(other) };
  };
  if (parent.op === "read") return typed(parent, parent.as === "flag");
  if (parent.op === "equal")
    return typed(parent.left === column ? parent.right : parent.left, true);
  if (parent.op !== "call" || parent.operation !== "satisfies") return undefined;
  const comparison = textOf(parent.args[1]) ?? "";
  return comparison.endsWith("in")
    ? undefined
    : typed(parent.args[2], comparison === "eq" || comparison === "ne");
}

function expressionsOf({ lets, subjects }: ToolSpec): Text[] {
  return [
    ...lets.flatMap(({ value }) => (value?.kind === "text" ? [value] : [])),
    ...subjects.flatMap(({ rules }) =>
      rules.flatMap((rule) =>
        rule.kind === "policy"
          ? [rule.expr]
          : [
              ...(rule.when ? [rule.when] : []),
              ...rule.match.flatMap((item) => (item.kind === "expr" ? [item.expr] : [])),
            ],
      ),
    ),
  ];
}

function placeOf(name: string, texts: readonly Text[]): Range | undefined {
  const whole = texts.find(({ value }) => value === name);
  if (whole) return whole;
  for (const text of texts) {
    const found = [...text.value.matchAll(/(?<=\.|\[["'])\w+/g)].find(([word]) => word === name);
    if (found) return text.locate({ start: found.index, end: found.index + name.length });
  }
  return undefined;
}

/** Whether a query with these columns supplies the one that is read. */
export function isSelected({ name }: ColumnUse, columns: readonly string[]): boolean {
  return columns.includes(name) || columns.includes(name.split(".")[0] ?? "");
}
