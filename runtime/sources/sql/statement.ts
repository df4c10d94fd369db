import type { Position } from "../../../grammar/sql/placeholders.js";
import type { Dialect } from "../../../grammar/sql/tokens.js";
import type { Bound } from "../../source.js";
import { scalarText, type Scalar } from "../../values/bind.js";
import type { Key, Slot, Template } from "./template.js";

/**
 * `written` is the author's query. `exact` matches keys only as they are stored. `probe` is
 * `written`, but fails as soon as it meets a row on which the two would differ.
 */
export type Form = "written" | "exact" | "probe";

/** A value while a statement is written. The statement then serves every value of that class. */
export interface Operand<Value> {
  readonly valueClass: string;
  /** Adds a parameter, and gives its mark. Call it in the order of the text. */
  readonly bind: (convert: (value: Scalar) => Value) => string;
}

export interface KeyParts<Value> {
  readonly column: string;
  readonly operands: readonly Operand<Value>[];
  /** Writes the comparison as the author did. */
  readonly written: () => string;
}

/** How one database spells values and keys. */
export interface SqlDialect<Value> {
  readonly name: Dialect;
  /** In one statement. A key takes several for each of its values. */
  readonly maxParameters: number;
  /** Sorts values by the SQL that they need. */
  classOf(value: Scalar): string;
  mark(number: number): string;
  value(operand: Operand<Value>, position: Position): string;
  key(key: KeyParts<Value>, form: "exact" | "probe"): string;
}

export interface Parameter<Value> {
  /** The position in the lookup's `params`. */
  readonly param: number;
  /** Set for one that the `written` form lacks. The others come in the same order there. */
  readonly added: boolean;
  readonly read: (values: readonly Bound[]) => Value;
}

export interface Statement<Value> {
  readonly sql: string;
  readonly parameters: readonly Parameter<Value>[];
  /** The SQL of the `written` form. */
  readonly writtenSql: string;
}

export function writeStatement<Value>(
  template: Template,
  dialect: SqlDialect<Value>,
  form: Form,
  samples: readonly Bound[],
): Statement<Value> {
  const parameters: Parameter<Value>[] = [];

  function operandsOf({ param }: Slot, added = false): Operand<Value>[] {
    const sample = samples[param];
    return [sample as Bound].flat().map((value, i) => ({
      valueClass: dialect.classOf(value),
      bind(convert) {
        const read = Array.isArray(sample)
          ? (values: readonly Bound[]): Value => convert((values[param] as Scalar[])[i] as Scalar)
          : (values: readonly Bound[]): Value => convert(values[param] as Scalar);
        return dialect.mark(parameters.push({ param, added, read }));
      },
    }));
  }

  function write(part: string | Slot | Key): string {
    if (typeof part === "string") return part;
    if ("param" in part) {
      const marks = operandsOf(part)
        .map((operand) => dialect.value(operand, part.position))
        .join(", ");
      // Spaces keep a mark apart from a word that the placeholder touched.
      return part.position === "in" ? ` (${marks}) ` : ` ${marks} `;
    }
    const written = (): string => part.parts.map(write).join("");
    if (form === "written") return written();
    const operands = part.parts.flatMap((one) =>
      typeof one === "string" ? [] : operandsOf(one, true),
    );
    return `(${dialect.key({ column: part.column, operands, written }, form)})`;
  }

  const sql = template.map(write).join("");
  const writtenSql =
    form === "written" ? sql : writeStatement(template, dialect, "written", samples).sql;
  return { sql, parameters, writtenSql };
}

/** A value as text, for a database whose booleans are 0 and 1. */
export function spelling(value: Scalar): string {
  return scalarText(typeof value === "boolean" ? Number(value) : value);
}

export function bindAll<Value>(
  { parameters }: Statement<Value>,
  values: readonly Bound[],
): Value[] {
  return parameters.map(({ read }) => read(values));
}
