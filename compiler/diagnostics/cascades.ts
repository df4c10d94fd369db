import type { Diagnostic } from "./diagnostics.js";

/** Leaves out what only follows from an earlier problem. `sorted` is in the order of the file. */
export function withoutCascades(sorted: readonly Diagnostic[]): Diagnostic[] {
  let stumbledUntil = -1;
  let swallowedUntil = -1;
  const failed = sorted.some(({ severity }) => severity === "error");
  return sorted.filter(({ code, file, at }) => {
    if (at === null) return true;
    // The placeholder that it misses may be the very thing that is in error.
    if (code === "unbound_check") return !failed;
    // Once the YAML parser has lost its way, it objects to each further token of the line.
    if (code === "yaml_syntax") {
      if (at.start <= stumbledUntil) return false;
      stumbledUntil = file.lineAt(at.start).end;
    }
    if (code === "folded_comment") swallowedUntil = at.end;
    return code !== "dead_placeholder" || at.start >= swallowedUntil;
  });
}
