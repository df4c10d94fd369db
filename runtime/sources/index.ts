import type { DeclaredSource } from "../declared-source.js";
import type { AnyTool, RuleSet } from "../rule-set.js";
import { permanent, type Source, type SourceAdapter } from "../source.js";
import type { Environment } from "./environment.js";
import type { HeadersOption } from "./http/endpoint.js";
import { opener } from "./open.js";

export interface ConnectOptions<Declared extends string, Given extends string> {
  /** Where `${env:NAME}` is read. The default is `process.env`. */
  readonly env?: Environment;
  /** Sources of your own. They are passed through, and replace declared ones of the same name. */
  readonly sources?: Readonly<Record<Given, Source>>;
  /** More headers for HTTP and MCP Sources, by name, such as a function for a token that rotates. */
  readonly headers?: Readonly<Partial<Record<Declared, HeadersOption["headers"]>>>;
}

/**
 * Opens the Sources that the rule file declares. It throws if an environment variable is missing
 * or a setting cannot be used.
 * No connection is made until a lookup needs one.
 *
 * @example
 * const rail = new ActionRuntime(refunds, { sources: connect(refunds) });
 */
export function connect<Declared extends string, Given extends string = never>(
  rules: RuleSet<AnyTool, Declared>,
  { env = process.env, sources, headers }: ConnectOptions<NoInfer<Declared>, Given> = {},
): Record<Declared | NoInfer<Given>, Source> {
  const opened = (Object.entries(rules.sources ?? {}) as [Declared, DeclaredSource][])
    .filter(([name]) => !sources || !Object.hasOwn(sources, name))
    // All settings are checked before anything opens, so that a throw leaves nothing behind.
    .map(
      ([name, declared]) =>
        [name, opener(name, declared, { env, headers: headers?.[name] })] as const,
    )
    .map(([name, open]) => [name, whenOpen(open())]);
  return { ...Object.fromEntries(opened), ...sources } as Record<Declared | Given, Source>;
}

/** Stands in while the driver loads. If it cannot, each lookup fails with the cause. */
function whenOpen(opening: Promise<SourceAdapter>): SourceAdapter {
  let source: SourceAdapter | undefined;
  const ready = opening.then(
    (opened) => (source = opened),
    (cause: unknown): SourceAdapter => ({
      lookup: () => Promise.reject(permanent("the Source's driver cannot be loaded", cause)),
      close: () => Promise.resolve(),
    }),
  );
  return {
    lookup: (lookup, values) =>
      source?.lookup(lookup, values) ?? ready.then((opened) => opened.lookup(lookup, values)),
    close: async () => (await ready).close(),
  };
}
