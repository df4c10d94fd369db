import { createHash } from "node:crypto";
import type { ToolSpec } from "../read/spec.js";

/** What says how a rule is written, rather than what it means. */
const LAYOUT = new Set(["start", "end", "folded", "size", "written", "declaresKind"]);

/** Changes with any of a tool's own rules and named checks, and with nothing else in the file. */
export function versionOf(spec: ToolSpec): string {
  const meaning = JSON.stringify(spec, (key, value: unknown) =>
    LAYOUT.has(key) ? undefined : value,
  );
  return createHash("sha256").update(meaning).digest("hex").slice(0, 16);
}
