/**
 * A tool as a `definitions` module exports it.
 *
 * @example
 * export const issueRefund = { name: "issue_refund", schema: z.object({ amount: z.number() }) } satisfies ActionDefinition;
 */
export interface ActionDefinition {
  readonly name: string;
  readonly kind?: "consequential" | "read";
  /** The arguments, as JSON Schema or as a Standard Schema that can give one. */
  readonly schema: object;
}

interface Standard {
  readonly "~standard"?: { readonly jsonSchema?: { input(options: { target: string }): unknown } };
}

/** The JSON Schema of what a model may send. Undefined for a validator that cannot describe itself. */
export function jsonSchemaOf(schema: unknown): unknown {
  const standard = (schema as Standard | undefined)?.["~standard"];
  if (!standard) return schema;
  try {
    return standard.jsonSchema?.input({ target: "draft-07" });
  } catch {
    return undefined;
  }
}
