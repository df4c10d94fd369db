import { NANOS_PER_MILLI, toInstant } from "../../values/instant.js";

const OFFSET = /:\d\d(\.\d+)? ?[+-](?!00(?::?00)?$)[\d:]+$/;

/**
 * A time with an offset, spelled in UTC without a zone. Undefined for any other text. Databases drop
 * the offset of a time that they compare with a column that has no zone.
 */
export function shiftedToUtc(text: string): string | undefined {
  const instant = toInstant(text);
  const offset = instant && OFFSET.exec(text);
  if (!offset) return undefined;
  const [, fraction = ""] = offset;
  const wholeNanos = instant.epochNanos - BigInt(fraction.slice(1).padEnd(9, "0"));
  const utc = new Date(Number(wholeNanos / NANOS_PER_MILLI)).toISOString();
  return `${utc.slice(0, 10)} ${utc.slice(11, 19)}${fraction}`;
}
