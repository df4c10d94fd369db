// CEL's conversions between numbers, text and booleans.
import { evaluationError } from "../fault.js";
import { Duration, Timestamp } from "../values/instant.js";
import { exact, isNum, numberText, type Num } from "../values/number.js";
import { number } from "../values/read.js";
import { truncate } from "./decimal.js";
import { durationText, epochSeconds, timestampText } from "./time.js";

export function toDouble(value: unknown): Num {
  return typeof value === "string" ? exact(value) : number(value);
}

export function toInt(value: unknown): Num {
  return value instanceof Timestamp ? epochSeconds(value) : truncate(toDouble(value));
}

export function toText(value: unknown): string {
  if (isNum(value)) return numberText(value);
  if (value instanceof Timestamp) return timestampText(value);
  return value instanceof Duration ? durationText(value) : String(value);
}

export function toBool(value: unknown): boolean {
  const text = String(value);
  if (["true", "True", "TRUE", "t", "T", "1"].includes(text)) return true;
  if (["false", "False", "FALSE", "f", "F", "0"].includes(text)) return false;
  throw evaluationError("bool() cannot read the text");
}
