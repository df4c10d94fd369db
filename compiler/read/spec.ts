// A rule file as its author wrote it, with the place of every part. Nothing is resolved yet.
import type { Range } from "../../grammar/ast.js";
import type { DeclaredSource } from "../../runtime/declared-source.js";
import type { Outcome } from "../../runtime/reason.js";
import type { COLUMN_OPS, ORDER_OPS, TYPE_NAMES } from "./rules-schema.js";
import type { Text, Tree } from "./tree.js";

export type TypeName = (typeof TYPE_NAMES)[number];
export type CountOp = (typeof ORDER_OPS)[number];
export type ColumnOp = (typeof COLUMN_OPS)[number];

export interface RulesSpec {
  readonly definitions: Text | undefined;
  readonly context: ReadonlyMap<string, TypeName | undefined> | undefined;
  readonly unruled: Outcome;
  readonly sources: ReadonlyMap<string, SourceSpec>;
  readonly namedChecks: readonly NamedCheckSpec[];
  readonly tools: readonly ToolSpec[];
}

export interface SourceSpec {
  readonly name: Text;
  readonly settings: DeclaredSource;
  /** The texts in an MCP Source's `arguments`, which may hold placeholders. */
  readonly arguments: readonly Text[];
}

export interface ToolSpec {
  readonly name: Text;
  readonly kind: "consequential" | "read";
  /** Without it `kind` is a default, which the tool's definition may replace. */
  readonly declaresKind?: boolean;
  readonly lets: readonly LetSpec[];
  /** The tool's own policies and its arguments, in the order written. */
  readonly subjects: readonly SubjectSpec[];
  readonly limits: readonly LimitSpec[];
  readonly lock: readonly Text[] | undefined;
  readonly preview: Text | undefined;
  readonly reportArgs: readonly Text[];
}

export interface LimitSpec {
  /** Undefined for a count of calls. */
  readonly sum: Text | undefined;
  readonly per: readonly Text[];
  readonly window: Text;
  readonly max: string;
  readonly onFail: "hold" | "block";
  readonly message: string | undefined;
  readonly written: Tree;
}

export interface LetSpec {
  readonly name: Text;
  /** Undefined where it could not be read. */
  readonly value: Text | LookupSpec | undefined;
}

/** An argument with its rules, or without a `key` the call as a whole. */
export interface SubjectSpec {
  readonly key: Text | undefined;
  readonly type: { readonly name: TypeName; readonly at: Range } | undefined;
  readonly optional: boolean;
  readonly rules: readonly (PolicySpec | CheckSpec)[];
}

export interface PolicySpec {
  readonly kind: "policy";
  readonly expr: Text;
  readonly onFail: "hold" | "block";
  readonly message: string | undefined;
}

export interface LookupSpec {
  readonly kind: "lookup";
  readonly source: Text;
  readonly query: Text | undefined;
  readonly path: Text | undefined;
  readonly select: Text | undefined;
  readonly notFound: "empty" | "error" | undefined;
  readonly exact: boolean | undefined;
  readonly retries: number | undefined;
}

export interface CheckSpec {
  readonly kind: "check";
  /** Set for a named check. */
  readonly name: string | undefined;
  /** The length of the named check's text, or 0. */
  readonly size: number;
  readonly lookup: LookupSpec;
  readonly when: Text | undefined;
  readonly expect: "row" | "absent" | undefined;
  readonly match: readonly MatchSpec[];
  readonly onFail: "hold" | "block";
  readonly message: string | undefined;
}

export interface NamedCheckSpec extends CheckSpec {
  readonly key: Text;
}

export type Operand =
  | { readonly from: "value"; readonly value: Tree }
  | { readonly from: "ctx" | "arg" | "now"; readonly value: Text };

export type MatchSpec = { readonly written: Tree } & (
  | {
      readonly kind: "column";
      readonly column: Text;
      readonly op: ColumnOp;
      readonly operand: Operand | undefined;
    }
  | { readonly kind: "rows"; readonly op: CountOp; readonly count: number }
  | { readonly kind: "expr"; readonly expr: Text }
);
