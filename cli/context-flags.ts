import type { RuleSetIr } from "../compiler/check/ir.js";
import { parse } from "../runtime/language/json.js";
import { UsageError } from "./usage-error.js";

/** The context of `--ctx KEY=VALUE` flags. A value is text, or JSON where the rules need another type. */
export function readContext(ir: RuleSetIr, flags: readonly string[] = []): object {
  const context = new Map<string, unknown>();
  for (const flag of flags) {
    const [, key, text = ""] = /^([^=]+)=(.*)$/s.exec(flag) ?? [];
    if (key === undefined)
      throw new UsageError("--ctx takes KEY=VALUE, such as customer_id=CUST-7.");
    const kinds = ir.tools.map((tool) => tool.context.get(key)?.kind);
    try {
      context.set(
        key,
        kinds.some((kind) => kind && !["string", "timestamp", "unknown"].includes(kind))
          ? parse(text)
          : text,
      );
    } catch (cause) {
      throw new UsageError(
        `The rules do not read \`ctx.${key}\` as text, so its value must be JSON.`,
        { cause },
      );
    }
  }
  const missing = ir.tools
    .flatMap((tool) => [...tool.context])
    .find(([key, { optional }]) => !optional && !context.has(key))?.[0];
  if (missing !== undefined) {
    throw new UsageError(`The rules read \`ctx.${missing}\`: give it with --ctx ${missing}=VALUE.`);
  }
  return Object.fromEntries(context);
}
