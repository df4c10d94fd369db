// The checked form of a rule set. Names are resolved, every run-time type check is a node of its
// own, and nothing here is code: only emit/ knows how it is spelled.
import type { Ordering, Range } from "../../grammar/ast.js";
import type { Path } from "../../grammar/path.js";
import type { Blame } from "../../runtime/fault.js";
import type { RowUse } from "../../runtime/grounded-call.js";
import type { Outcome } from "../../runtime/reason.js";
import type { Lookup } from "../../runtime/source.js";
import type { Leniency } from "../../runtime/values/compare.js";
import type { Num } from "../../runtime/values/number.js";
import type { Kind } from "../../runtime/values/read.js";
import type { CheckSpec, LookupSpec, SourceSpec } from "../read/spec.js";
import type { Text } from "../read/tree.js";
import type { LookupSite } from "./lookup-sites.js";
import type { Operation } from "./operations.js";
import type { Type } from "./types.js";

export interface RuleSetIr {
  /** Every context key that the file declares or reads. */
  readonly context: ReadonlyMap<string, Type>;
  readonly tools: readonly ToolIr[];
  /** Defined tools that the file does not mention. */
  readonly unmentioned: readonly string[];
  readonly declaresContext: boolean;
  readonly hasDefinitions: boolean;
  readonly unruled: Outcome;
  readonly sources: ReadonlyMap<string, SourceSpec>;
  readonly sites: readonly LookupSite[];
}

export interface ToolIr {
  readonly name: string;
  readonly kind: "consequential" | "read";
  readonly args: Type;
  /** The context keys that this tool's rules read. */
  readonly context: ReadonlyMap<string, Type>;
  /** The arguments that the rule file names. */
  readonly named: readonly string[];
  readonly version: string;
  readonly rules: readonly RuleIr[];
  readonly limits: readonly LimitIr[];
  readonly locks: readonly LockIr[];
  readonly sources: readonly string[];
  readonly preview: readonly (string | Path)[] | undefined;
  readonly reportArgs: readonly Path[];
  readonly bareArguments?: readonly BareArgument[];
}

/** A range of one of the file's texts. It says where something stands, never what it means. */
export interface Span extends Range {
  readonly text: Text;
}

/** A placeholder that names an argument without `args.`. */
export interface BareArgument {
  readonly name: string;
  readonly span: Span;
}

export interface RuleIr {
  readonly id: string;
  /** The id's last part: `policy`, `check-2`, or the name of a named check. */
  readonly label: string;
  readonly argument: string | undefined;
  readonly onFail: "hold" | "block";
  readonly message: string | undefined;
  /** The way to the values that the rule is about, outermost first. */
  readonly reach: readonly Reach[];
  readonly body: PolicyIr | CheckIr;
}

export interface LimitIr extends Omit<RuleIr, "reach" | "body"> {
  readonly quote: string;
  readonly counter: string;
  readonly amount: Expr;
  readonly per: readonly Expr[];
  readonly windowMs: number;
  readonly max: Num;
}

export interface InputPath {
  readonly root: "args" | "ctx";
  readonly steps: Path;
}

export interface LockIr {
  /** The first choice that has a value in the call is locked. */
  readonly choices: readonly (readonly InputPath[])[];
  /** Set where a call without the value is blocked. */
  readonly required: boolean;
  /** Set for one that `lock` names, whose value no lookup checks. */
  readonly named?: true;
  /** In place of choices: a name that every call locks. */
  readonly shared?: string;
}

export type Reach =
  | { readonly kind: "if"; readonly given: Expr }
  | {
      readonly kind: "each";
      readonly list: Expr;
      readonly element: Variable;
      readonly index: Variable;
    };

export interface Condition {
  readonly expr: Expr;
  /** The rule as written, a line for each part. */
  readonly quote: readonly string[];
  /** The lookups that it may read, which must be loaded first. */
  readonly loads: readonly LetLookup[];
}

export interface PolicyIr {
  readonly kind: "policy";
  readonly condition: Condition;
}

export interface CheckIr {
  readonly kind: "check";
  /** Set for a named check. */
  readonly name: string | undefined;
  readonly when: Condition | undefined;
  readonly request: Request;
  readonly use: RowUse;
  /**
   * Read before the lookup, so that a bad one is reported whatever the rows are. One that an earlier
   * item guards is the `ifTrue` of a conditional.
   */
  readonly operands: readonly Expr[];
  readonly rows: Variable;
  readonly row: Type;
  /** The columns and expressions under `match`. */
  readonly texts: readonly Text[];
  readonly spec?: CheckSpec;
  readonly condition: Condition;
}

/** Whether a value names the record, only bounds a range, or may do either. */
export type Role = "key" | "bound" | "unsure";

/** A lookup with the values of its placeholders. */
export interface Request {
  readonly lookup: Lookup;
  readonly spec: LookupSpec;
  /** The `let` or named check that first asks it. */
  readonly owner: Owner | undefined;
  readonly values: readonly Expr[];
  readonly roles: readonly Role[];
}

export interface Owner {
  readonly kind: "let" | "check";
  readonly name: string;
}

export interface LetLookup {
  readonly kind: "lookup";
  readonly name: string;
  readonly request: Request;
}

export interface LetValue {
  readonly kind: "value";
  readonly name: string;
  readonly value: Condition;
}

/** Told apart by identity. The name is only a hint. */
export interface Variable {
  readonly name: string;
}

export type Macro = "all" | "exists" | "existsOne" | "count" | "find" | "filter" | "map";

/** A run-time check that is not simply for the node's type. */
export type Reading =
  | "known"
  | "flag"
  | "elements"
  | "supplied"
  | "scalar"
  | "scalars"
  | "quantity"
  | "segment"
  | "queryValue";

interface Shapes {
  /** Stands for something that has been reported. It is never emitted. */
  invalid: object;
  literal: { value: string | boolean | null };
  number: { value: Num };
  list: { items: readonly Expr[] };
  map: { entries: readonly (readonly [key: Expr, value: Expr])[] };
  input: { root: "args" | "ctx"; name: string };
  variable: { variable: Variable };
  let: { binding: LetValue };
  letRows: { binding: LetLookup; use: RowUse };
  now: object;
  /** Absent gives undefined if the target is an input, and is an error otherwise. */
  field: { target: Expr; name: Expr };
  /** A field of an input that may itself be absent. */
  peek: { target: Expr; name: string };
  item: { target: Expr; index: Expr };
  read: { value: Expr; as: "type" | Reading | readonly Kind[] };
  not: { operand: Expr };
  logic: { operator: "&&" | "||"; operands: readonly Expr[] };
  conditional: { condition: Expr; ifTrue: Expr; ifFalse: Expr };
  equal: { left: Expr; right: Expr; leniency: Leniency };
  among: { needle: Expr; container: Expr; leniency: Leniency };
  order: { operator: Ordering; left: Expr; right: Expr };
  call: { operation: Operation; args: readonly Expr[] };
  /** With `pairs`, the range holds [key, element]; otherwise `key` is the element's position. */
  macro: {
    macro: Macro | "everyRow";
    range: Expr;
    element: Variable;
    key: Variable | undefined;
    pairs: boolean;
    body: Expr;
  };
}

/** Where a value came from, which decides how it is compared and who is blamed for it. */
export interface Origin {
  readonly blame?: Blame | undefined;
  /** It is, or holds, Source data. */
  readonly stored?: boolean | undefined;
}

export type ExprOf<Op extends keyof Shapes> = Readonly<Shapes[Op]> &
  Origin & {
    readonly op: Op;
    readonly type: Type;
    /** The value has not been checked against `type` yet. */
    readonly raw?: boolean | undefined;
    /** Absent from the nodes that the checker adds. */
    readonly span?: Span | undefined;
  };

export type Expr = { [Op in keyof Shapes]: ExprOf<Op> }[keyof Shapes];
