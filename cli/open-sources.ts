import { didYouMean } from "../compiler/diagnostics/entry.js";
import type { RuleSetIr } from "../compiler/check/ir.js";
import type { DeclaredSource } from "../runtime/declared-source.js";
import type { InspectableSource } from "../runtime/inspection.js";
import { opener } from "../runtime/sources/open.js";
import { UsageError } from "./usage-error.js";

/** The keys that say where a Source is and who logs in. A `--source` flag replaces them all. */
const ADDRESS = new Set([
  "url",
  "endpoint",
  "path",
  "host",
  "port",
  "dbname",
  "database",
  "user",
  "password",
]);

const adapters = [
  [/^sqlite:./, "sqlite"],
  [/^postgres(?:ql)?:\/\//, "postgres"],
  [/^(?:mysql|mariadb):\/\//, "mysql"],
  [/^https?:\/\//, "http"],
] as const;

/** Opens one Source, or throws a UsageError. No message repeats a URL, which may hold a password. */
export type OpenSource = (name: string) => Promise<InspectableSource>;

export function sourcesOf({ tools }: RuleSetIr): string[] {
  return [...new Set(tools.flatMap(({ sources }) => sources))];
}

/** The rule file's `sources`, with the addresses of the `--source NAME=URL` flags. */
export function sourceOpener(ir: RuleSetIr, flags: readonly string[] = []): OpenSource {
  const [urls, needed] = [new Map<string, string>(), sourcesOf(ir)];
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
  return async (name) => {
    const [url, declared] = [urls.get(name), ir.sources.get(name)?.settings];
    const settings = url === undefined ? declared : atAddress(name, url, declared);
    if (!settings)
      throw new UsageError(
        `The rules ask the Source \`${name}\`. Declare it under \`sources\`, or give it with --source ${name}=URL.`,
      );
    let open;
    try {
      // A command's process is ours alone, so it holds no other copy of SQLite.
      open = opener(name, settings, { env: process.env, inProcess: true });
    } catch (cause) {
      throw new UsageError((cause as Error).message, { cause });
    }
    return open();
  };
}

/** All that the rules ask, by name. */
export async function openSources(
  ir: RuleSetIr,
  flags: readonly string[] | undefined,
): Promise<Map<string, InspectableSource>> {
  const open = sourceOpener(ir, flags);
  return new Map(
    await Promise.all(sourcesOf(ir).map(async (name) => [name, await open(name)] as const)),
  );
}

function atAddress(
  name: string,
  url: string,
  declared: DeclaredSource | undefined,
): DeclaredSource {
  const scheme = adapters.find(([pattern]) => pattern.test(url))?.[1];
  if (!scheme)
    throw new UsageError(
      `The URL of the Source \`${name}\` must start with sqlite:, postgres://, mysql:// or http(s)://.`,
    );
  const adapter = scheme === "http" && declared?.adapter === "mcp" ? "mcp" : scheme;
  const kept = Object.entries(declared ?? {}).filter(([key]) =>
    declared?.adapter === adapter ? !ADDRESS.has(key) : key === "timeout",
  );
  const address =
    adapter === "sqlite"
      ? { path: url.slice("sqlite:".length) }
      : { [adapter === "mcp" ? "endpoint" : "url"]: url };
  return { ...Object.fromEntries(kept), ...address, adapter };
}
