import type { ToolSettings } from "./tool.js";
import type { Fields } from "./values/read.js";

/** The preview, with `[redacted]` for every placeholder that `reveals` does not name. */
export function renderPreview(
  tool: ToolSettings,
  shown: Fields | undefined,
  reveals: (path: string) => boolean,
): string {
  const show = (path: string): string => (reveals(path) ? display(shown?.[path]) : "[redacted]");
  return tool.preview?.(show) ?? tool.name;
}

/** The preview and the arguments, as far as `report_args` lets them out. */
export function exported(
  tool: ToolSettings,
  shown: Fields | undefined,
): { preview: string; args: Fields } {
  const paths = tool.reportArgs ?? [];
  const reveals = (path: string): boolean => paths.some((open) => isWithin(path, open));
  const given = paths.filter((path) => shown?.[path] !== undefined);
  return {
    preview: renderPreview(tool, shown, reveals),
    args: Object.fromEntries(given.map((path) => [path, asJson(shown?.[path])])),
  };
}

/** Whether `path` is `outer`, or leads into it. */
export function isWithin(path: string, outer: string): boolean {
  return path === outer || [".", "[]"].some((step) => path.startsWith(outer + step));
}

function display(value: unknown): string {
  if (value === undefined) return "[missing]";
  const json = asJson(value);
  return typeof json === "string" ? json : JSON.stringify(json);
}

/** A copy that always serializes. Numbers that JSON would round or drop become text. */
function asJson(value: unknown): unknown {
  try {
    return JSON.parse(
      JSON.stringify(value, (_, part: unknown) =>
        typeof part === "bigint" || (typeof part === "number" && !Number.isFinite(part))
          ? String(part)
          : part,
      ),
    );
  } catch {
    return "[unreadable]";
  }
}

/** The value at a path such as `flights[].date`, or undefined. It checks nothing: it only shows. */
export function pick(value: unknown, ...steps: string[]): unknown {
  const [step, ...rest] = steps;
  if (step === undefined) return value;
  if (typeof value !== "object" || value === null) return undefined;
  if (step !== "[]") {
    return Object.hasOwn(value, step) ? pick((value as Fields)[step], ...rest) : undefined;
  }
  return Array.isArray(value) ? value.map((element) => pick(element, ...rest)) : undefined;
}
