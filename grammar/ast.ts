/** Offsets into the text that was parsed. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

export type Arithmetic = "+" | "-" | "*" | "/" | "%";
export type Ordering = "<" | "<=" | ">" | ">=";
export type Relation = Ordering | "==" | "!=" | "in" | "not in";

export interface Name extends Range {
  readonly text: string;
}

interface Shapes {
  literal: { value: string | boolean | null };
  /** Kept as written, so that no digit is lost. */
  number: { text: string };
  name: { name: string };
  list: { items: Node[] };
  map: { entries: { key: Node; value: Node }[] };
  field: { target: Node; name: Name };
  index: { target: Node; index: Node };
  /** `f(x)`, or with a target `x.f(y)`. */
  call: { target: Node | null; name: Name; args: Node[] };
  not: { operand: Node };
  negate: { operand: Node };
  arithmetic: { operator: Arithmetic; left: Node; right: Node };
  /** `a < b <= c` has two operators and three operands. */
  relation: { operators: Relation[]; operands: Node[] };
  logic: { operator: "&&" | "||"; operands: Node[] };
  conditional: { condition: Node; ifTrue: Node; ifFalse: Node };
}

export type NodeOf<Kind extends keyof Shapes> = Range & { kind: Kind } & Shapes[Kind];

export type Node = { [Kind in keyof Shapes]: NodeOf<Kind> }[keyof Shapes];
