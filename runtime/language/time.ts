// Timestamps and durations, to the nanosecond.
import { evaluationError } from "../fault.js";
import {
  Duration,
  instantAt,
  NANOS_PER_MILLI,
  toInstant,
  type Timestamp,
} from "../values/instant.js";
import { isNum, numberText } from "../values/number.js";
import { integer } from "../values/read.js";

const SECOND = 1_000_000_000n;

const units = {
  ns: 1n,
  us: 1_000n,
  µs: 1_000n,
  ms: NANOS_PER_MILLI,
  s: SECOND,
  m: 60n * SECOND,
  h: 3_600n * SECOND,
  d: 86_400n * SECOND,
};

const MAX_DURATION_TEXT = 100;
const DURATION_PART = /(?=\.?\d)(\d*)(?:\.(\d*))?(ns|us|µs|ms|s|m|h|d)/gy;

/** From ISO 8601 text, or from whole seconds since 1970. */
export function timestamp(value: unknown): Timestamp {
  return inRange(
    isNum(value) ? instantAt(BigInt(numberText(integer(value))) * SECOND) : toInstant(value),
  );
}

function inRange(instant: Timestamp | undefined): Timestamp {
  if (instant === undefined) throw evaluationError("a time is malformed or out of range");
  return instant;
}

/** From text such as `90s`, `1h30m` or `-30d`. */
export function duration(value: unknown): Duration {
  if (value instanceof Duration) return value;
  const text = String(value);
  const unsigned = text.replace(/^[+-]/, "");
  if (unsigned === "0") return new Duration(0n);
  const parts = unsigned.length > MAX_DURATION_TEXT ? [] : [...unsigned.matchAll(DURATION_PART)];
  if (parts.length === 0 || parts.map(([part]) => part).join("") !== unsigned) {
    throw evaluationError("a duration is malformed");
  }
  let nanos = 0n;
  for (const [, whole = "", fraction = "", unit] of parts) {
    nanos +=
      (BigInt(whole + fraction) * units[unit as keyof typeof units]) /
      10n ** BigInt(fraction.length);
  }
  return lasting(text.startsWith("-") ? -nanos : nanos);
}

/** CEL's durations are 64-bit nanoseconds: about 292 years either way. */
function lasting(nanos: bigint): Duration {
  if (BigInt.asIntN(64, nanos) !== nanos) throw evaluationError("a duration is out of range");
  return new Duration(nanos);
}

export function after(start: Timestamp, wait: Duration): Timestamp {
  return inRange(instantAt(start.epochNanos + wait.nanos));
}

export function before(end: Timestamp, wait: Duration): Timestamp {
  return inRange(instantAt(end.epochNanos - wait.nanos));
}

export function since(end: Timestamp, start: Timestamp): Duration {
  return lasting(end.epochNanos - start.epochNanos);
}

export function plus(a: Duration, b: Duration): Duration {
  return lasting(a.nanos + b.nanos);
}

export function minus(a: Duration, b: Duration): Duration {
  return lasting(a.nanos - b.nanos);
}

export function negate(length: Duration): Duration {
  return lasting(-length.nanos);
}

/** The length in whole units. As in CEL, milliseconds are only those within the last second. */
export function lengthIn(length: Duration, unit: "h" | "m" | "s" | "ms"): number {
  return Number((unit === "ms" ? length.nanos % SECOND : length.nanos) / units[unit]);
}

export function epochSeconds({ epochNanos }: Timestamp): number {
  return Number((epochNanos - nanosOfSecond(epochNanos)) / SECOND);
}

export function epochMillis(instant: Timestamp): number {
  return epochSeconds(instant) * 1000 + Number(nanosOfSecond(instant.epochNanos) / NANOS_PER_MILLI);
}

function nanosOfSecond(nanos: bigint): bigint {
  return ((nanos % SECOND) + SECOND) % SECOND;
}

export function timestampText(instant: Timestamp): string {
  const seconds = new Date(epochMillis(instant)).toISOString().slice(0, 19);
  return `${seconds}${fractionText(instant.epochNanos)}Z`;
}

export function durationText({ nanos }: Duration): string {
  const size = nanos < 0n ? -nanos : nanos;
  return `${nanos < 0n ? "-" : ""}${size / SECOND}${fractionText(size)}s`;
}

function fractionText(nanos: bigint): string {
  return `.${String(nanosOfSecond(nanos)).padStart(9, "0")}`.replace(/\.?0*$/, "");
}
