// Activity as a file, a page at a time.
import { setImmediate } from "node:timers/promises";
import { stringify } from "csv-stringify/sync";
import type { ActivityRecord } from "../../runtime/store/index.js";
import type { ActivityFilter, OverviewQueries } from "../../runtime/store/overview/types.js";
import { visible, visibleJson } from "../../runtime/visible.js";

const columns: Record<string, (call: ActivityRecord) => string> = {
  time: ({ at }) => at.toISOString(),
  agent: ({ agent }) => agent,
  tool: ({ report }) => report.tool,
  outcome: ({ report }) => report.outcome,
  mode: ({ mode }) => mode,
  result: ({ result }) => result,
  preview: ({ report }) => report.preview,
  args: ({ report }) => visibleJson(report.args),
  reasons: ({ report }) => report.reasons.map(({ code }) => code).join(" "),
  rules: ({ report }) => report.reasons.flatMap(({ rule }) => rule ?? []).join(" "),
  approval_id: ({ approvalId }) => approvalId ?? "",
  id: ({ id }) => id,
};

async function* pages(
  overview: OverviewQueries,
  filter: ActivityFilter,
): AsyncGenerator<readonly ActivityRecord[]> {
  for (let before: number | null | undefined; before !== null;) {
    const { calls, next } = await overview.activity(filter, { before, limit: 1_000 });
    yield calls;
    before = next;
    // SQLite answers without waiting, which would leave no turn for a reviewer's request.
    await setImmediate();
  }
}

/**
 * A spreadsheet would run a cell that starts as a formula does. Where its lists are parted by `;`,
 * it also starts a cell there, whatever the quotes say.
 */
function cell(text: string): string {
  return visible(text).replace(/(?<=^|;)(?=[\s"]*[=+\-@＝＋－＠])/g, "'");
}

async function* csv(overview: OverviewQueries, filter: ActivityFilter): AsyncGenerator<string> {
  // Without the mark, Excel does not read UTF-8.
  yield stringify([Object.keys(columns)], { bom: true, record_delimiter: "windows" });
  for await (const calls of pages(overview, filter)) {
    const rows = calls.map((call) => Object.values(columns).map((read) => cell(read(call))));
    yield stringify(rows, { quoted: true, record_delimiter: "windows" });
  }
}

async function* jsonLines(
  overview: OverviewQueries,
  filter: ActivityFilter,
): AsyncGenerator<string> {
  for await (const calls of pages(overview, filter))
    yield calls.map((call) => `${visibleJson(call)}\n`).join("");
}

export const exportFormats = {
  csv: { type: "text/csv", lines: csv },
  jsonl: { type: "application/jsonl", lines: jsonLines },
};
