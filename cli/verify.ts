import { compareWithSource, samplesFor } from "../compiler/analyze/verify.js";
import type { LookupSite } from "../compiler/check/lookup-sites.js";
import { Diagnostics } from "../compiler/diagnostics/diagnostics.js";
import { checkFile } from "../compiler/index.js";
import { SourceError } from "../runtime/source.js";
import { sourceOpener, sourcesOf, type OpenSource } from "./open-sources.js";
import { printDiagnostics, type Format } from "./print-diagnostics.js";
import { readText } from "./read-text.js";
import { UsageError } from "./usage-error.js";

export interface VerifyOptions {
  readonly source?: readonly string[];
  readonly format: Format;
}

export async function verify(
  path: string,
  { source: flags, format }: VerifyOptions,
): Promise<number> {
  const { file, ir, diagnostics: compiled } = await checkFile(path, readText);
  const diagnostics = new Diagnostics(file);
  for (const diagnostic of compiled) diagnostics.add(diagnostic);
  if (ir) {
    const open = sourceOpener(ir, flags);
    const verifying = sourcesOf(ir).map(async (name) => {
      const sites = ir.sites.filter(({ request }) => request.lookup.source === name);
      const problem = await verifySource(open, name, sites, diagnostics);
      const at = ir.sources.get(name)?.name ?? sites[0]?.request.spec.source ?? null;
      if (problem !== undefined) diagnostics.report("source_unreachable", at, problem);
    });
    await Promise.all(verifying);
  }
  printDiagnostics(diagnostics.list(), format);
  if (!ir || diagnostics.hasErrors) return 1;
  if (format === "text")
    console.log(`Verified ${path} against ${sourcesOf(ir).join(", ") || "no Source"}`);
  return 0;
}

/** Says so if the Source cannot be asked at all. */
async function verifySource(
  open: OpenSource,
  name: string,
  sites: readonly LookupSite[],
  diagnostics: Diagnostics,
): Promise<string | undefined> {
  let source;
  try {
    source = await open(name);
    for (const site of sites)
      compareWithSource(
        site,
        await source.inspect(site.request.lookup, samplesFor(site)),
        diagnostics,
      );
    return undefined;
  } catch (error) {
    if (error instanceof SourceError)
      return `The Source \`${name}\` cannot be reached: ${error.message}.`;
    if (error instanceof UsageError) return error.message;
    throw error;
  } finally {
    await source?.close();
  }
}
