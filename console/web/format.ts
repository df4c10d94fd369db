const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

const relative = new Intl.RelativeTimeFormat("en", { numeric: "always", style: "short" });

export function ago(time: string): string {
  const ms = Date.now() - Date.parse(time);
  const unit = UNITS.find(([, length]) => ms >= length);
  return unit ? relative.format(-Math.floor(ms / unit[1]), unit[0]) : "just now";
}

/** With the date unless it is today. */
export function clock(time: string, seconds = true): string {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, {
    ...(!isToday && { month: "short", day: "numeric" }),
    hour: "2-digit",
    minute: "2-digit",
    ...(seconds && { second: "2-digit" }),
    hourCycle: "h23",
  });
}

export function timeLeft(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (seconds < 120) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 120 ? `${minutes} min` : `${Math.floor(minutes / 60)} h`;
}

export function count(n: number, noun?: string): string {
  return `${n.toLocaleString()}${noun ? ` ${noun}${n === 1 ? "" : "s"}` : ""}`;
}

export function millis(ms: number | null): string {
  return ms === null ? "–" : `${ms.toLocaleString(undefined, { maximumSignificantDigits: 2 })} ms`;
}
