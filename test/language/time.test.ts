import { expect, test } from "vitest";
import { part } from "../../runtime/language/calendar.js";
import * as time from "../../runtime/language/time.js";
import { guardOf } from "../support/rules.js";
import { ERROR, table } from "./table.js";

const { timestamp, duration, timestampText, durationText } = time;

table("timestamp", (value) => timestampText(timestamp(value)), [
  ["2024-02-29", "2024-02-29T00:00:00Z"],
  ["2026-01-01 00:30:00.120+01", "2025-12-31T23:30:00.12Z"],
  ["1969-12-31T23:59:59.000000001Z", "1969-12-31T23:59:59.000000001Z"],
  ["0042-01-01T00:00:10", "0042-01-01T00:00:10Z"],
  [-1, "1969-12-31T23:59:59Z"],
  [new Date(1500), "1970-01-01T00:00:01.5Z"],
  ...[
    "2025-02-29",
    "2026-01-01T24:00:00Z",
    "2026-06-30T23:59:60Z",
    "0001-01-01T00:00:00+00:01",
    "01/02/2026",
    "2026",
    1.5,
    253_402_300_800,
    new Date(NaN),
  ].map((value) => [value, ERROR]),
]);
table("duration", (text) => durationText(duration(text)), [
  ["0", "0s"],
  ["-1d12h", "-129600s"],
  [".5m1ms", "30.001s"],
  ["-1500ns", "-0.0000015s"],
  ["9223372036854775807ns", "9223372036.854775807s"],
  ...["9223372036854775808ns", "", "5", "1w", "1h 30m", "1h-5m", "h", "1s".repeat(51)].map(
    (text) => [text, ERROR],
  ),
]);
table("after", (start, wait) => timestampText(time.after(timestamp(start), duration(wait))), [
  ["2024-02-28T23:00:00Z", "1d1h", "2024-03-01T00:00:00Z"],
  ["9999-12-31T23:59:59Z", "1s", ERROR],
]);
table("before", (end, wait) => timestampText(time.before(timestamp(end), duration(wait))), [
  ["2026-01-01", "1ns", "2025-12-31T23:59:59.999999999Z"],
  ["0001-01-01", "1ns", ERROR],
]);
table("since", (end, start) => durationText(time.since(timestamp(end), timestamp(start))), [
  ["2026-01-01", "2026-01-02", "-86400s"],
  ["2026-01-01", "1700-01-01", ERROR],
]);
test.each([
  'duration("1h") + duration(wait) == duration("61m")',
  'duration("1h") - duration(wait) == duration("59m")',
  '-duration(wait) == duration("-1m")',
  'string(timestamp(0) + duration(wait)) == "1970-01-01T00:01:00Z"',
])("%s holds for a minute only", async (policy) => {
  const decide = await guardOf({ policy, args: { wait: {} } });
  expect([await decide({ wait: "1m" }), await decide({ wait: "-1m" })]).toEqual([
    "allow",
    "hold: policy_failed",
  ]);
});
table("lengthIn", (text, unit) => time.lengthIn(duration(text), unit), [
  ["-119m", "h", -1],
  ["2h59s", "m", 120],
  ["61.2509s", "ms", 250],
]);
table("epochSeconds", (text) => time.epochSeconds(timestamp(text)), [
  ["1969-12-31T23:59:59.5Z", -1],
]);

table("a part", (text, name, zone) => part(timestamp(text), name, zone), [
  ["2026-03-29T00:59:59Z", "getHours", "Europe/Paris", 1],
  ["2026-03-29T01:00:00Z", "getHours", "Europe/Paris", 3],
  ["2026-01-01T00:00:00Z", "getFullYear", "America/Lima", 2025],
  ["2026-01-01T00:00:00Z", "getMinutes", "Asia/Kolkata", 30],
  ["2026-01-01T00:00:00Z", "getHours", "Europe/London", 0],
  ["2026-01-01T00:00:00Z", "getHours", "-00:30", 23],
  ["2026-01-01T00:00:00Z", "getHours", "-3:30", 20],
  ["2026-01-01T00:00:00Z", "getHours", "05:30", 5],
  ["1900-01-01T00:00:00Z", "getSeconds", "Europe/Paris", 21],
  ["2024-12-31T12:00:00Z", "getDayOfYear", 365],
  ["2024-12-31T12:00:00Z", "getMonth", 11],
  ["2024-12-31T12:00:00Z", "getDate", 31],
  ["2024-12-31T12:00:00Z", "getDayOfMonth", 30],
  ["2026-03-29T12:00:00Z", "getDayOfWeek", 0],
  ["1969-12-31T23:59:59.9995Z", "getMilliseconds", 999],
  ...["Mars/Olympus", "", "+24:00", "+05:300"].map((zone) => [
    "2026-01-01",
    "getHours",
    zone,
    ERROR,
  ]),
]);
