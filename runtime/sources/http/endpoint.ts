import { validateHeaderName, validateHeaderValue } from "node:http";
import { unescape } from "node:querystring";
import { SourceError } from "../../source.js";

type HeaderMap = Readonly<Record<string, string>>;

export interface HeadersOption {
  /** A function is called for every request, so that a token can rotate. */
  readonly headers?: HeaderMap | (() => HeaderMap | PromiseLike<HeaderMap>) | undefined;
}

export interface Endpoint {
  /** Without credentials, which have moved to the headers. */
  readonly url: URL;
  /** With names in lower case. */
  readonly headers: () => HeaderMap | Promise<HeaderMap>;
}

/** No message here repeats the URL or a header: either may hold a credential. */
export function readEndpoint(
  text: string,
  { headers = {} }: HeadersOption,
  defaults: HeaderMap = {},
): Endpoint {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new TypeError("The Source needs an http:// or https:// URL.");
  const login = Buffer.from(`${unescape(url.username)}:${unescape(url.password)}`).toString(
    "base64",
  );
  const own = {
    ...defaults,
    ...((url.username || url.password) && { authorization: `Basic ${login}` }),
  };
  url.username = url.password = url.hash = "";
  if (typeof headers !== "function") {
    const fixed = { ...own, ...checked(headers) };
    return { url, headers: () => fixed };
  }
  return {
    url,
    async headers() {
      try {
        return { ...own, ...checked(await headers()) };
      } catch (cause) {
        throw new SourceError("the function for the headers failed", { cause });
      }
    },
  };
}

function checked(headers: HeaderMap): HeaderMap {
  const entries = Object.entries(headers).map(([name, value]) => {
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    } catch {
      throw new TypeError(
        "A header of the Source is missing its value, or has a line break or another forbidden character.",
      );
    }
    return [name.toLowerCase(), value] as const;
  });
  return Object.fromEntries(entries);
}
