// A model chooses a report's texts, at any length. A few dozen of 10 MB would keep the review queue from loading.
import type { Report } from "../decision.js";
import { storable } from "./storable.js";

const MAX_NAME_LENGTH = 200;
const MAX_TEXT_LENGTH = 10_000;

export function storedReport(report: Report): Report {
  const tool = storable(report.tool, MAX_NAME_LENGTH);
  // An unknown name is its own preview.
  const preview = report.preview === report.tool ? tool : (cut(report.preview) ?? report.preview);
  const args = Object.entries(report.args).map(([name, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return [name, cut(text) ?? value] as const;
  });
  return { ...report, tool, preview, args: Object.fromEntries(args) };
}

/** Undefined for text that fits. The mark comes first, where a reviewer cannot miss it. */
function cut(text: string): string | undefined {
  if (text.length <= MAX_TEXT_LENGTH) return undefined;
  return `[cut: the first ${MAX_TEXT_LENGTH} of ${text.length} characters] ${text.slice(0, MAX_TEXT_LENGTH)}`;
}
