import { Pool } from "undici";
import { Deadline, timeoutOf, type TimeoutOption } from "../../deadline.js";
import { fillPath } from "../../fill-path.js";
import { permanent, SourceError, type Answer, type Lookup } from "../../source.js";
import { rethrow } from "../failure.js";
import type { InspectableSource } from "../../inspection.js";
import { parseAnswer, toAnswer } from "../json-answer.js";
import { headersPromiseMore, incomplete } from "../paging.js";
import { readEndpoint, type HeadersOption } from "./endpoint.js";
import { Exchange, type Response } from "./get.js";

const DEFAULT_CONNECTIONS = 128;

export interface HttpOptions extends TimeoutOption, HeadersOption {
  /** The dotted path to the rows, for checks that give none. */
  readonly select?: string | undefined;
  /** `empty` lets a 404 prove that there is no row. */
  readonly notFound?: "empty" | "error" | undefined;
  /** The default is 128. */
  readonly maxConnections?: number | undefined;
  /** Certificates in PEM to trust in place of the system's. */
  readonly ca?: string | undefined;
}

/**
 * A JSON API as a Source. A check's `path` is appended to `url`. It sends only GET, and follows no
 * redirect.
 *
 * @example
 * const sources = { ledger: http("https://ledger.example/v1", { headers: { authorization } }) };
 */
export function http(url: string, options: HttpOptions = {}): InspectableSource {
  const endpoint = readEndpoint(url, options, {
    accept: "application/json",
    "user-agent": "actionrail",
  });
  const { origin, pathname, search } = endpoint.url;
  const timeoutMs = timeoutOf(options);
  // Our own, so that a cache on the application's global dispatcher cannot answer.
  const pool = new Pool(origin, {
    connections: options.maxConnections ?? DEFAULT_CONNECTIONS,
    // On HTTP/2, giving up a lookup would leave its silent connection in use for all others.
    allowH2: false,
    connect: { timeout: timeoutMs, ...(options.ca && { ca: options.ca }) },
  });

  /** Joined as text: resolving `/refunds` against the URL would drop its `/v1`. */
  function target(path: string): string {
    const prefix = path.startsWith("/") ? pathname.replace(/\/$/, "") : pathname;
    const joined = new URL(origin + prefix + path);
    const query = [joined.search, search].filter(Boolean).map((part) => part.slice(1));
    return joined.pathname + (query.length > 0 ? `?${query.join("&")}` : "");
  }

  function get(path: string): Promise<Response> {
    const exchange = new Exchange(pool);
    const response = Promise.resolve(endpoint.headers()).then((headers) =>
      exchange.get(target(path), headers),
    );
    return new Deadline(timeoutMs).race(response, () => exchange.cancel()).catch(rethrow);
  }

  function read({ status, headers, body }: Response, lookup: Lookup): Answer {
    if (status === 404) {
      return (lookup.notFound ?? options.notFound) === "empty"
        ? { rows: [] }
        : { rows: [], form: "missing" };
    }
    if (status !== 200) throw new SourceError(`the server answered with status ${status}`);
    const answer = toAnswer(parseAnswer(body), lookup.select ?? options.select);
    if (headersPromiseMore(headers, answer.rows.length)) throw incomplete();
    return answer;
  }

  return {
    async lookup(lookup, values) {
      if (lookup.path === undefined) throw permanent(NEEDS_PATH);
      return read(await get(fillPath(lookup.path, lookup, values)), lookup);
    },
    async inspect(lookup) {
      if (lookup.path === undefined) return { refusal: NEEDS_PATH };
      // Any other status shows that the server is there. Only a real value could show more.
      if ((await get("")).status === 401)
        throw permanent("the server refused the credentials with status 401");
      return {};
    },
    close: () => pool.destroy(),
  };
}

const NEEDS_PATH = "a check on an HTTP Source needs a `path`";
