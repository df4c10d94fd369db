import { Decimal } from "./decimal.js";
import { fail } from "./values.js";

export const SECOND = 1_000_000_000n;
const UNITS = {
  ns: 1n,
  us: 1000n,
  ms: 1_000_000n,
  s: SECOND,
  m: 60n * SECOND,
  h: 3600n * SECOND,
  d: 86_400n * SECOND,
};
const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d)?)?$/;
const floor = (n, unit) => (n - (((n % unit) + unit) % unit)) / unit;

export class Duration {
  constructor(nanos) {
    if (nanos !== BigInt.asIntN(64, nanos)) fail();
    this.nanos = nanos;
  }

  static parse(text) {
    const part = /([\d.]+)(ns|us|ms|s|m|h|d)/g;
    if (text === "0") return new Duration(0n);
    if (!new RegExp(`^[+-]?(${part.source})+$`).test(text)) fail();
    let nanos = 0n;
    for (const [, amount, unit] of text.matchAll(part)) {
      nanos += Decimal.parse(amount).times(new Decimal(UNITS[unit])).truncated();
    }
    return new Duration(text.startsWith("-") ? -nanos : nanos);
  }

  parts() {
    return {
      getHours: this.nanos / UNITS.h,
      getMinutes: this.nanos / UNITS.m,
      getSeconds: this.nanos / SECOND,
      getMilliseconds: (this.nanos % SECOND) / UNITS.ms,
    };
  }

  toString() {
    return `${new Decimal(this.nanos, -9)}s`;
  }
}

export class Time {
  constructor(nanos) {
    this.nanos = nanos;
    this.seconds = floor(nanos, SECOND);
    if (this.seconds < -62_135_596_800n || this.seconds > 253_402_300_799n) fail();
  }

  static parse(text) {
    const [, day, clock = "00:00:00", fraction = "", zone = "Z"] = ISO.exec(text) ?? fail();
    const date = new Date(`${day}T${clock}Z`);
    if (!date.toJSON()?.startsWith(`${day}T${clock}`)) fail();
    const seconds = BigInt(date.getTime() / 1000 - (zone === "Z" ? 0 : offset(zone)));
    return new Time(seconds * SECOND + BigInt(fraction.padEnd(9, "0")));
  }

  parts(zone = "+00:00") {
    const millis = Number(floor(this.nanos, UNITS.ms));
    const local = new Date(millis + offset(zone, millis) * 1000);
    const newYear = new Date(local).setUTCMonth(0, 1);
    return {
      getFullYear: local.getUTCFullYear(),
      getMonth: local.getUTCMonth(),
      getDate: local.getUTCDate(),
      getDayOfMonth: local.getUTCDate() - 1,
      getDayOfYear: (local - newYear) / 86_400_000,
      getDayOfWeek: local.getUTCDay(),
      getHours: local.getUTCHours(),
      getMinutes: local.getUTCMinutes(),
      getSeconds: local.getUTCSeconds(),
      getMilliseconds: local.getUTCMilliseconds(),
    };
  }

  toString() {
    const fraction = String(new Decimal(this.nanos - this.seconds * SECOND, -9)).slice(1);
    return `${new Date(Number(this.seconds) * 1000).toISOString().slice(0, 19)}${fraction}Z`;
  }
}

/** Seconds ahead of UTC. */
function offset(zone, millis) {
  const fixed = /^([+-])(\d\d):(\d\d)(?::(\d\d))?$/.exec(zone);
  if (fixed) return Number(`${fixed[1]}1`) * (fixed[2] * 3600 + fixed[3] * 60 + +(fixed[4] ?? 0));
  try {
    const shown = new Date(millis).toLocaleString("en", {
      timeZone: zone,
      timeZoneName: "longOffset",
    });
    return offset(shown.split("GMT")[1] || "+00:00");
  } catch {
    return fail();
  }
}
