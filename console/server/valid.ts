import type { Env, MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import { validator } from "hono/validator";
import type { z } from "zod";

const JSON_TYPE = /^application\/([\w.-]+\+)?json\s*(;|$)/i;

type Checked<Part extends string, Schema extends z.ZodType> = MiddlewareHandler<
  Env,
  string,
  { in: Record<Part, z.input<Schema>>; out: Record<Part, z.output<Schema>> }
>;

/** Answers 400, with the field at fault, unless this part of the request fits the schema. */
export function valid<Part extends "json" | "query", Schema extends z.ZodType>(
  part: Part,
  schema: Schema,
): Checked<Part, Schema> {
  return validator(part, async (value, c) => {
    // Hono takes a body of any other type for `{}`.
    if (
      part === "json" &&
      !JSON_TYPE.test(c.req.header("content-type") ?? "") &&
      (await c.req.text())
    )
      throw new HTTPException(415, {
        message: "Send the body as JSON, with Content-Type: application/json.",
      });
    const { data, error } = schema.safeParse(value);
    const [issue] = error?.issues ?? [];
    if (!issue) return data;
    throw new HTTPException(400, { message: `${issue.path.join(".") || part}: ${issue.message}` });
  }) as Checked<Part, Schema>;
}
