import { parse } from "../runtime/language/json.js";
import { isObject } from "../runtime/values/read.js";

export const MAX_CALL_BYTES = 10_000_000;

export type ReadCall =
  | { readonly tool: string; readonly args: unknown; readonly ctx: object }
  | { readonly tool: string; readonly problem: string };

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** One line of JSON Lines as a call. A null line was too long, and a blank one is no call. */
export function readCall(line: Buffer | null): ReadCall | undefined {
  if (line === null) return { tool: "", problem: "the call is over the limit of 10 MB" };
  let call;
  try {
    const text = utf8.decode(line);
    if (text.trim() === "") return undefined;
    call = parse(text);
  } catch (error) {
    if (error instanceof RangeError) return { tool: "", problem: "the call nests too deeply" };
    return { tool: "", problem: "the line is not UTF-8 JSON, or gives one key two values" };
  }
  if (!isObject(call) || typeof call["tool"] !== "string")
    return { tool: "", problem: "the line has no `tool`" };
  const { tool, args, ctx, context } = call;
  if (ctx !== undefined && context !== undefined)
    return { tool, problem: "the line has both `ctx` and `context`" };
  const given = ctx ?? context;
  return { tool, args, ctx: isObject(given) ? given : {} };
}
