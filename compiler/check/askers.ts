import type { Lookup } from "../../runtime/source.js";
import type { ToolIr } from "./ir.js";

/** A check or a `let` that sends a lookup. */
export interface Asker {
  readonly lookup: Lookup;
  /** What a case file may call it, the shortest first. */
  readonly names: readonly string[];
  /** The argument that a check is about. */
  readonly argument: string | undefined;
}

export function askersOf({ rules }: ToolIr): Asker[] {
  return rules.flatMap(({ id, argument, body }): Asker[] => {
    const loads = [...body.condition.loads, ...((body.kind === "check" && body.when?.loads) || [])];
    const lets = loads.map(({ name, request }) => ({
      lookup: request.lookup,
      names: [name],
      argument: undefined,
    }));
    if (body.kind === "policy") return lets;
    const names = body.name === undefined ? [id] : [body.name, id];
    return [{ lookup: body.request.lookup, names, argument }, ...lets];
  });
}
