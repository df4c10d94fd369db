// Nested macros can run for ever on a short list, and a rule cannot be interrupted once it has
// awaited a lookup. So each macro first asks the context whether to stop, and then takes an empty list.
import type { Expr, ToolIr } from "../../check/ir.js";
import { listLiteral, literal } from "../../check/nodes.js";

/** The key in the context. */
export const STOPS = "actionrail diff stops";

const stops: Expr = { op: "input", root: "ctx", name: STOPS, type: literal(true).type };

export function stoppable(tool: ToolIr): ToolIr {
  // Variables and `let`s are known by identity, so each part is copied once.
  const copies = new Map<unknown, object>();
  const copied = (part: unknown): unknown => {
    const isList = Array.isArray(part);
    if (!isList && part?.constructor !== Object) return part;
    if (copies.has(part)) return copies.get(part);
    const copy: Record<string, unknown> = isList ? ([] as never) : {};
    copies.set(part, copy);
    for (const [key, value] of Object.entries(part)) copy[key] = copied(value);
    if (copy["op"] === "macro") copy["range"] = guarded(copy["range"] as Expr);
    return copy;
  };
  return copied(tool) as ToolIr;
}

function guarded(range: Expr): Expr {
  const { type } = range;
  return { op: "conditional", condition: stops, ifTrue: listLiteral([]), ifFalse: range, type };
}
