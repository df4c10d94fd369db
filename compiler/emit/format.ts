import * as babel from "prettier/plugins/babel";
import estree from "prettier/plugins/estree";
import { format } from "prettier/standalone";

/** Prettier takes 200 times the size of its input in memory, so it gets a few tools at a time. */
const BATCH_LENGTH = 100_000;
const TOOL_HEADING = "\n// Tool: ";

/** No Prettier configuration is read: the same rules give the same bytes in every project. */
export async function formatModule(source: string): Promise<string> {
  const options = { parser: "babel-ts", plugins: [babel, estree], printWidth: 100 };
  const batches = [];
  for (let start = 0; start < source.length;) {
    const next = source.indexOf(TOOL_HEADING, start + BATCH_LENGTH);
    const end = next === -1 ? source.length : next;
    batches.push(await format(source.slice(start, end), options));
    start = end;
  }
  return batches.join("\n");
}
