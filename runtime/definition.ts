/**
 * A tool as a `definitions` module exports it.
 *
 * @example
 * export const issueRefund = { name: "issue_refund", schema: z.object({ amount: z.number() }) } satisfies ActionDefinition;
 */
export interface ActionDefinition {
  readonly name: string;
  /** The tool's kind, unless its rules give one. */
  readonly kind?: "consequential" | "read";
  /** The arguments, as JSON Schema or as a Standard Schema that can give one. */
  readonly schema: object;
}

interface Standard {
  readonly "~standard"?: {
    readonly jsonSchema?: { input(options: { target: string }): unknown };
    validate(value: unknown): { readonly issues?: unknown };
  };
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

/** The same for a record with a validator for each argument. */
export function jsonSchemaOfShape(shape: object): object | undefined {
  const properties: [string, unknown][] = [];
  const required = [];
  for (const [name, field] of Object.entries(shape) as [string, Standard][]) {
    const json = jsonSchemaOf(field);
    if (json === undefined) return undefined;
    // A reference counts from the field's own root, which is now further down.
    const root = `#/properties/${encodeURIComponent(name.replaceAll("~", "~0").replaceAll("/", "~1"))}`;
    const moved: unknown = JSON.parse(JSON.stringify(json), (key, value: unknown) =>
      key === "$ref" && typeof value === "string" ? value.replace(/^#/, root) : value,
    );
    properties.push([name, moved]);
    if (field["~standard"]?.validate(undefined).issues) required.push(name);
  }
  return { type: "object", properties: Object.fromEntries(properties), required };
}
