// Revision 2026-07-28 has a client repeat some arguments in headers, for gateways to route by. They
// are made from the arguments that the rules saw: a client's own could say something else.
import { own } from "../../runtime/values/fields.js";
import { isObject } from "../../runtime/values/read.js";

const PRINTABLE_AND_TRIMMED = /^[!-~](?:[\t -~]*[!-~])?$/;

export function paramHeaders(schema: unknown, value: unknown): [name: string, text: string][] {
  if (!isObject(schema)) return [];
  const { properties, "x-mcp-header": name } = schema;
  if (isObject(properties) && isObject(value))
    return Object.entries(properties).flatMap(([key, part]) => paramHeaders(part, own(value, key)));
  const isScalar =
    typeof value === "string" || typeof value === "number" || typeof value === "boolean";
  return typeof name === "string" && isScalar ? [[`Mcp-Param-${name}`, encoded(`${value}`)]] : [];
}

function encoded(text: string): string {
  return PRINTABLE_AND_TRIMMED.test(text) && !/^=\?base64\?.*\?=$/.test(text)
    ? text
    : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}
