// The parts of a timestamp, as a clock in some time zone shows them.
import { evaluationError } from "../fault.js";
import type { Timestamp } from "../values/instant.js";
import { epochMillis } from "./time.js";

const DAY_MILLIS = 86_400_000;

const parts = {
  getFullYear: (local) => local.getUTCFullYear(),
  getMonth: (local) => local.getUTCMonth(),
  getDate: (local) => local.getUTCDate(),
  getDayOfMonth: (local) => local.getUTCDate() - 1,
  getDayOfWeek: (local) => local.getUTCDay(),
  getDayOfYear: (local) => (local.getTime() - new Date(local).setUTCMonth(0, 1)) / DAY_MILLIS,
  getHours: (local) => local.getUTCHours(),
  getMinutes: (local) => local.getUTCMinutes(),
  getSeconds: (local) => local.getUTCSeconds(),
  getMilliseconds: (local) => local.getUTCMilliseconds(),
} satisfies Record<string, (local: Date) => number>;

export type Part = keyof typeof parts;

/** Keyed in lower case, so that it can hold no more than the zones that exist. */
const zones = new Map<string, Intl.DateTimeFormat>();

export function part(instant: Timestamp, name: Part, zone = "UTC"): number {
  const millis = epochMillis(instant);
  return parts[name](new Date(millis + offsetMillis(zone, millis)));
}

/** `zone` is an IANA name, or a fixed offset such as `+05:30`. */
export function offsetMillis(zone: string, epochMillis: number): number {
  if (zone === "UTC") return 0;
  const fixed = /^[+-]?(?:[01]?\d|2[0-3]):[0-5]\d$/.test(zone);
  const offset = fixed ? zone : (formatFor(zone).format(epochMillis).split("GMT")[1] ?? "");
  const [hours = 0, minutes = 0, seconds = 0] = offset.replace(/^\D/, "").split(":").map(Number);
  return (hours * 3600 + minutes * 60 + seconds) * (offset.startsWith("-") ? -1000 : 1000);
}

function formatFor(timeZone: string): Intl.DateTimeFormat {
  const key = timeZone.toLowerCase();
  let format = zones.get(key);
  if (format === undefined) {
    try {
      format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
    } catch {
      throw evaluationError("a time zone is unknown");
    }
    zones.set(key, format);
  }
  return format;
}
