import { own } from "./values/fields.js";

/** The part of a JSON Schema that a `$ref` names. Undefined for an anchor or another document. */
export function referredTo(root: unknown, reference: unknown): unknown {
  if (typeof reference !== "string" || !/^#(?:\/|$)/.test(reference)) return undefined;
  let target = root;
  for (const step of decoded(reference).split("/").slice(1)) {
    const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
    target = typeof target === "object" && target !== null ? own(target, key) : undefined;
  }
  return target;
}

/** Generators also write a bare `%`. */
function decoded(reference: string): string {
  try {
    return decodeURIComponent(reference);
  } catch {
    return reference;
  }
}
