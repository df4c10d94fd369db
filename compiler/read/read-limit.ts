import { parseNumber } from "../../runtime/values/number.js";
import { forbid, readExpression, type Reader } from "./reader.js";
import type { LimitSpec } from "./spec.js";
import { choiceAt, itemsOf, textAt, valueAt, type Tree } from "./tree.js";

export function readLimit(reader: Reader, limit: Tree): LimitSpec | undefined {
  if (limit.kind !== "map" || reader.flawed.has(limit)) return undefined;
  const [sum, per, max, window] = [
    readExpression(valueAt(limit, "sum")),
    valueAt(limit, "per"),
    valueAt(limit, "max"),
    textAt(limit, "window"),
  ];
  if (sum) forbid(reader, limit, ["count"], "`sum`", "Make two limits of it.");
  else if (!limit.pairs.has("count"))
    reader.diagnostics.report(
      "invalid_value",
      limit,
      "limits",
      "entries with `sum: <amount>` or `count: true`",
    );
  if (max?.kind !== "number" || !window) return undefined;
  if (parseNumber(max.value) === undefined)
    reader.diagnostics.report("invalid_value", max, "max", "a number within range");
  return {
    sum,
    per: (per?.kind === "text" ? [per] : itemsOf(per)).filter((item) => item.kind === "text"),
    window,
    max: max.value,
    onFail: choiceAt(limit, "on_fail", ["block"]) ?? "hold",
    message: textAt(limit, "message")?.value,
    written: limit,
  };
}
