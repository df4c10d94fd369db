export type Schema = Record<string, unknown>;

export function record(properties: Record<string, Schema>, more: Schema = {}): Schema {
  return { type: "object", properties, additionalProperties: false, ...more };
}

export function text(description: string): Schema {
  return { type: "string", minLength: 1, description };
}

export function ref(name: string, description?: string): Schema {
  return { $ref: `#/definitions/${name}`, ...(description && { description }) };
}

export function mapOf(values: Schema, description: string): Schema {
  return { type: "object", additionalProperties: values, description };
}

export const select = text(
  "The dotted path to the rows in a JSON answer, or . for the answer itself.",
);

export const notFound = {
  enum: ["empty", "error"],
  description: "What a 404 means to a check that passes on no rows.",
};
