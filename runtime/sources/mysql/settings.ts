import { unescape } from "node:querystring";
import { take, type ServerOptions } from "../sql/server-options.js";
import { readTls, type Tls } from "../sql/tls.js";

export interface Settings {
  readonly host: string;
  readonly port: number;
  readonly socketPath: string | undefined;
  readonly login: { readonly user: string; readonly password: string; readonly database: string };
  readonly tls: Tls | undefined;
  readonly connectTimeoutMs: number;
}

/** The driver never sees the URL: its parameters could turn off what makes a lookup exact. */
export function readSettings(text: string, options: ServerOptions): Settings {
  const url = URL.parse(text);
  if (!url || !/^(?:mysql|mariadb):$/.test(url.protocol) || url.hash) {
    throw new TypeError(
      "A MySQL Source needs a mysql:// URL, with special characters percent-encoded.",
    );
  }
  const query = url.searchParams;
  const spellings = (name: string): string[] => [`ssl-${name}`, `ssl_${name}`, `ssl${name}`];
  const tls = readTls({
    mode: take(query, ...spellings("mode")),
    ca: take(query, ...spellings("ca")),
    cert: take(query, ...spellings("cert")),
    key: take(query, ...spellings("key")),
  });
  const socketPath = take(query, "socket", "socketPath");
  take(query, "charset");
  // One that we passed over might be another library's way to ask for TLS.
  if (query.size > 0)
    throw new TypeError(
      "A MySQL Source's URL takes only ssl-mode, ssl-ca, ssl-cert, ssl-key and socket.",
    );
  return {
    host: url.hostname.replace(/^\[|\]$/g, "") || "localhost",
    port: Number(url.port || 3306),
    socketPath,
    login: {
      user: unescape(url.username),
      password: unescape(url.password),
      database: unescape(url.pathname.slice(1)),
    },
    tls,
    connectTimeoutMs: options.connectTimeoutMs ?? 0,
  };
}
