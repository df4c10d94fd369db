import type { Bound, Lookup } from "./source.js";
import { scalarText, type Scalar } from "./values/bind.js";

export const PATH_PLACEHOLDER = /\{([^{}]*)\}/g;

/** Puts percent-encoded values in place of a path's `{placeholders}`. */
export function fillPath(path: string, lookup: Lookup, values: readonly Bound[]): string {
  return path.replace(PATH_PLACEHOLDER, (_, name: string) =>
    encodeURIComponent(scalarText(values[lookup.params.indexOf(name)] as Scalar)),
  );
}
