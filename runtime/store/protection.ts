// How far a tool's rules protect it: the compiler's judgement, with the arguments that it did not know of.
import type { InventoryEntry } from "../execute/ledger.js";
import { isWithin } from "../preview.js";
import type { ArgumentStatus } from "../tool.js";
import type { Protection } from "./overview/types.js";

export interface ToolProtection {
  readonly protection: Protection;
  /** Paths, where the rules go into an argument. */
  readonly arguments: readonly string[];
  readonly guarded: readonly string[];
}

export function protectionOf({
  settings,
  arguments: offered = [],
  interceptable,
}: InventoryEntry): ToolProtection {
  const { kind, unruled, coverage, failsEveryCall } = settings;
  const judged = coverage
    ? Object.entries(coverage)
    : (settings.arguments ?? []).map((name): [string, ArgumentStatus] => [name, "protected"]);
  const paths = (status?: ArgumentStatus): string[] =>
    judged.filter(([, own]) => !status || own === status).map(([path]) => path);
  const known = { arguments: paths(), guarded: interceptable === false ? [] : paths("protected") };
  let protection: Protection = paths("unprotected").length > 0 ? "partial" : "protected";
  if (kind === "read") protection = "read";
  else if (interceptable === false || unruled === "allow") protection = "passing";
  else if (unruled !== undefined || failsEveryCall) protection = "stopped";
  return withArguments({ ...known, protection }, offered);
}

/** An argument that the compiler has not seen is one that no rule reads. */
export function withArguments(tool: ToolProtection, names: readonly string[]): ToolProtection {
  const more = names.filter((name) => !tool.arguments.some((path) => isWithin(path, name)));
  if (more.length === 0) return tool;
  const protection = tool.protection === "protected" ? "partial" : tool.protection;
  return { protection, arguments: [...tool.arguments, ...more], guarded: tool.guarded };
}
