import { didYouMean } from "../compiler/diagnostics/entry.js";
import type { SourceAdapter } from "../runtime/source.js";
import { UsageError } from "./usage-error.js";

/** Opens the Sources in `needed` from `--source NAME=URL` flags. No message repeats a URL. */
export async function openSources(
  flags: readonly string[],
  needed: readonly string[],
): Promise<Record<string, SourceAdapter>> {
  const urls = new Map<string, string>();
  for (const flag of flags) {
    const [, name, url] = /^([^=/]+)=(.+)$/s.exec(flag) ?? [];
    if (!name || !url) throw new UsageError("--source takes NAME=URL, such as db=sqlite:shop.db");
    if (urls.has(name)) throw new UsageError(`--source names \`${name}\` twice`);
    if (!needed.includes(name))
      console.error(
        `warning: no rule asks the Source \`${name}\`. ${didYouMean(name, needed) ?? ""}`,
      );
    urls.set(name, url);
  }
  const opened = needed.map(async (name) => {
    const url = urls.get(name);
    if (url === undefined)
      throw new UsageError(
        `the rules ask the Source \`${name}\`: give it with --source ${name}=URL`,
      );
    return [name, await open(name, url)] as const;
  });
  return Object.fromEntries(await Promise.all(opened));
}

async function open(name: string, url: string): Promise<SourceAdapter> {
  if (/^sqlite:./.test(url))
    return (await import("../runtime/sources/sqlite/index.js")).sqlite(url.slice("sqlite:".length));
  if (/^https?:\/\//.test(url) && URL.canParse(url))
    return (await import("../runtime/sources/http/index.js")).http(url);
  throw new UsageError(`the URL of the Source \`${name}\` must be sqlite:PATH or http(s)://…`);
}
