import { Agent, type Dispatcher } from "undici";
import { withDeadline } from "../../deadline.js";
import { fillPath } from "../../fill-path.js";
import { parse } from "../../language/json.js";
import {
  DEFAULT_TIMEOUT_MS,
  MAX_ANSWER_BYTES,
  SourceError,
  tooManyBytes,
  type Answer,
  type Lookup,
  type SourceAdapter,
} from "../../source.js";
import { incomplete, toAnswer } from "../json-answer.js";

export interface HttpOptions {
  readonly headers?: Readonly<Record<string, string>> | undefined;
  /** The dotted path to the rows, for checks that give none. */
  readonly select?: string | undefined;
  /** `empty` lets a 404 prove that there is no row. */
  readonly notFound?: "empty" | "error" | undefined;
  /** How long a lookup may take, from connecting to the last byte. The default is 5,000. */
  readonly timeoutMs?: number | undefined;
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

/**
 * A JSON API as a Source. A check's `path` is appended to `url`. It only sends GET, and follows no
 * redirect.
 *
 * @example
 * const sources = { ledger: http("https://ledger.example/v1", { headers: { authorization } }) };
 */
export function http(url: string, options: HttpOptions = {}): SourceAdapter {
  const base = URL.parse(url);
  if (!base || !/^https?:$/.test(base.protocol))
    throw new TypeError("An HTTP Source needs an http:// or https:// URL.");
  const { origin } = base;
  const prefix = base.pathname.replace(/\/$/, "");
  // Our own, so that a cache on the application's global dispatcher cannot answer.
  const agent = new Agent();

  async function get(lookup: Lookup, path: string, signal: AbortSignal): Promise<Answer> {
    const target = new URL(origin + prefix + path);
    const headers = { accept: "application/json", ...options.headers };
    const response = await agent.request({
      origin,
      path: target.pathname + target.search,
      method: "GET",
      headers,
      signal,
    });
    const body = await readBody(response);
    if (response.statusCode === 404) {
      return (lookup.notFound ?? options.notFound) === "empty"
        ? { rows: [] }
        : { rows: [], form: "missing" };
    }
    if (response.statusCode !== 200)
      throw new SourceError(`the server answered with status ${response.statusCode}`);
    if (/\brel\s*=\s*"?[^";,]*\bnext\b/i.test(String(response.headers["link"]))) throw incomplete();
    return toAnswer(parseBody(body), lookup.select ?? options.select);
  }

  return {
    lookup(lookup, values) {
      if (lookup.path === undefined)
        throw new SourceError("a check on an HTTP Source needs a `path`", { permanent: true });
      const controller = new AbortController();
      const answer = get(lookup, fillPath(lookup.path, lookup, values), controller.signal);
      return withDeadline(options.timeoutMs ?? DEFAULT_TIMEOUT_MS, answer, () =>
        controller.abort(),
      );
    },
    close: () => agent.destroy(),
  };
}

async function readBody({ body }: Dispatcher.ResponseData): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > MAX_ANSWER_BYTES) throw tooManyBytes();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function parseBody(body: Buffer): unknown {
  try {
    return parse(utf8.decode(body));
  } catch (cause) {
    throw new SourceError("the answer is not JSON", { cause });
  }
}
