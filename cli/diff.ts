import { diffRuleSets } from "../compiler/analyze/diff/index.js";
import { SolverMissing } from "../compiler/analyze/diff/solve/z3.js";
import { checkFile, type Checked } from "../compiler/index.js";
import { checkAtRevision } from "./diff/git.js";
import { renderJson, renderMarkdown, renderText } from "./diff/render.js";
import { withReplay, type ReplayOptions, type Reviewed } from "./diff/replay.js";
import { printDiagnostics } from "./print-diagnostics.js";
import { readText } from "./read-text.js";
import { UsageError } from "./usage-error.js";

export interface DiffCommandOptions extends ReplayOptions {
  readonly base?: string;
  readonly failOn?: "looser";
  readonly format: keyof typeof renderers;
  readonly timeout: number;
  readonly calls?: string;
}

const renderers = { text: renderText, markdown: renderMarkdown, json: renderJson };

export async function diff(files: readonly string[], options: DiffCommandOptions): Promise<number> {
  const { base, calls, failOn, format, timeout } = options;
  if (calls === undefined && (options.source ?? options.now))
    throw new UsageError("--source and --now are for --calls");
  const versions = await checkBoth(files, base);
  const [{ ir: before }, { ir: after }] = versions;
  if (!before || !after) {
    const errors = versions.flatMap(({ diagnostics }) =>
      diagnostics.filter(({ severity }) => severity === "error"),
    );
    printDiagnostics(errors, format === "json" ? format : "text");
    return 1;
  }

  let diffs: Reviewed[];
  try {
    diffs = await diffRuleSets(before, after, { timeoutMs: timeout * 1000 });
  } catch (cause) {
    if (!(cause instanceof SolverMissing)) throw cause;
    throw new UsageError("diff needs a solver: npm install --save-dev z3-solver", { cause });
  }
  if (calls !== undefined) diffs = await withReplay(diffs, before, after, calls, options);
  console.log(renderers[format](diffs));
  return failOn && diffs.some(needsReview) ? 1 : 0;
}

function needsReview({ verdict, changes }: Reviewed): boolean {
  return (
    (verdict !== "same" && verdict !== "stricter") || changes.some(({ kind }) => kind === "export")
  );
}

async function checkBoth(
  files: readonly string[],
  base: string | undefined,
): Promise<[Checked, Checked]> {
  const [first = "actionrail.yaml", second] = files;
  if (base !== undefined && files.length <= 2) {
    const [file, formerly] = second === undefined ? [first] : [second, first];
    return [await checkAtRevision(file, base, formerly), await checkFile(file, readText)];
  }
  if (second !== undefined && files.length === 2)
    return [await checkFile(first, readText), await checkFile(second, readText)];
  throw new UsageError("diff takes two rule files, or --base REF and one or two");
}
