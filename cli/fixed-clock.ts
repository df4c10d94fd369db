import { NANOS_PER_MILLI, toInstant } from "../runtime/values/instant.js";
import { UsageError } from "./usage-error.js";

export function fixedClock(text: string): () => Date {
  const instant = toInstant(text);
  if (!instant) throw new UsageError("--now takes a time such as 2026-03-31T00:00:00Z");
  return () => new Date(Number(instant.epochNanos / NANOS_PER_MILLI));
}
