export const NANOS_PER_MILLI = 1_000_000n;

export const EARLIEST = -62_135_596_800_000_000_000n; // 0001-01-01
export const LATEST = 253_402_300_799_999_999_999n; // the end of 9999

const TIME =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?:(:\d\d)(?:\.(\d{1,9}))?)? ?(?:Z|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?)?)?$/i;

/** An instant, in nanoseconds since 1970. */
export class Timestamp {
  constructor(readonly epochNanos: bigint) {}
}

export class Duration {
  constructor(readonly nanos: bigint) {}
}

/** Undefined outside the years 1 to 9999. */
export function instantAt(epochNanos: bigint): Timestamp | undefined {
  return epochNanos < EARLIEST || epochNanos > LATEST ? undefined : new Timestamp(epochNanos);
}

/** Reads a Date, or ISO 8601 text as APIs and databases write it: UTC where no zone is given. */
export function toInstant(value: unknown): Timestamp | undefined {
  if (typeof value === "string") return parseInstant(value);
  if (value instanceof Timestamp) return value;
  if (!(value instanceof Date) || Number.isNaN(value.getTime())) return undefined;
  return instantAt(BigInt(value.getTime()) * NANOS_PER_MILLI);
}

function parseInstant(text: string): Timestamp | undefined {
  const parts = text[4] === "-" && TIME.exec(text);
  if (!parts) return undefined;
  const [, date = "", clock = "00:00", seconds = ":00", fraction = "", sign, hours, minutes] =
    parts;
  const local = new Date(`${date}T${clock}${seconds}Z`);
  // Date rolls 30 February and 24:00 over into the next day.
  if (local.getUTCDate() !== Number(date.slice(8))) return undefined;
  const offset =
    (Number(hours ?? 0) * 60 + Number(minutes ?? 0)) * (sign === "-" ? -60_000 : 60_000);
  return instantAt(
    BigInt(local.getTime() - offset) * NANOS_PER_MILLI + BigInt(fraction.padEnd(9, "0")),
  );
}
