// From a declared Source to a live one. A driver is imported only when a Source needs it.
import { isIPv6 } from "node:net";
import { timeoutOf } from "../deadline.js";
import type { DeclaredSource } from "../declared-source.js";
import { withEnvironment, type Environment } from "./environment.js";
import { readEndpoint, type HeadersOption } from "./http/endpoint.js";
import type { HttpOptions } from "./http/index.js";
import type { InspectableSource } from "../inspection.js";
import type { McpOptions } from "./mcp/index.js";
import { readSettings as readMysqlSettings } from "./mysql/settings.js";
import { poolSizeOf } from "./pool.js";
import { readSettings as readPostgresSettings } from "./postgres/settings.js";
import { readPem } from "./sql/tls.js";
import type { SqliteOptions } from "./sqlite/index.js";

/** Settings that the compiler has checked, with the environment filled in. */
type Settings = DeclaredSource & Readonly<Record<string, string | number | boolean | undefined>>;

type OpenOptions = HeadersOption & Pick<SqliteOptions, "inProcess">;

type Open = () => Promise<InspectableSource>;

/** Checks the settings at once, and throws a TypeError that names the Source but no value. */
export function opener(
  name: string,
  declared: DeclaredSource,
  { env, ...options }: OpenOptions & { env: Environment },
): Open {
  try {
    return checked(withEnvironment(declared, env) as Settings, options);
  } catch (cause) {
    throw new TypeError(`The Source \`${name}\` cannot be opened. ${(cause as Error).message}`, {
      cause,
    });
  }
}

function checked(settings: Settings, { headers: moreHeaders, inProcess }: OpenOptions): Open {
  const text = (key: string): string | undefined => settings[key]?.toString();
  const scaled = (key: string, factor: number): number | undefined =>
    settings[key] === undefined ? undefined : Number(settings[key]) * factor;
  const limits = {
    timeoutMs: timeoutOf({
      timeoutMs:
        scaled("timeout", 1000) ??
        scaled("statement_timeout_ms", 1) ??
        scaled("query_timeout", 1000),
    }),
    connectTimeoutMs: scaled("connect_timeout", 1000),
    maxConnections: scaled("max_connections", 1),
  };
  poolSizeOf(limits);
  const web = (url: string): HttpOptions => {
    const [caFile, declared] = [
      text("ssl_ca"),
      (settings as DeclaredSource)["headers"] as Record<string, string>,
    ];
    const headers =
      typeof moreHeaders === "function"
        ? async () => ({ ...declared, ...(await moreHeaders()) })
        : { ...declared, ...moreHeaders };
    readEndpoint(url, { headers: typeof headers === "function" ? declared : headers });
    return { ...limits, headers, select: text("select"), ca: caFile && readPem(caFile) };
  };
  switch (settings.adapter) {
    case "sqlite": {
      const path = text("path");
      if (!path) throw new TypeError("Its `path` is empty.");
      return async () => (await import("./sqlite/index.js")).sqlite(path, { ...limits, inProcess });
    }
    case "postgres": {
      const url = serverUrl(settings, text("dbname"), {
        sslmode: text("sslmode"),
        sslrootcert: text("sslrootcert"),
      });
      const options = { ...limits, rowSecurity: settings["row_security"] === true };
      readPostgresSettings(url, options);
      return async () => (await import("./postgres/index.js")).postgres(url, options);
    }
    case "mysql": {
      const url = serverUrl(settings, text("database"), {
        "ssl-mode": text("ssl_mode"),
        "ssl-ca": text("ssl_ca"),
      });
      readMysqlSettings(url, limits);
      return async () => (await import("./mysql/index.js")).mysql(url, limits);
    }
    case "http": {
      const url = text("url") ?? "";
      const options = { ...web(url), notFound: text("not_found") as HttpOptions["notFound"] };
      return async () => (await import("./http/index.js")).http(url, options);
    }
    case "mcp": {
      const url = text("endpoint") ?? "";
      const args = (settings as DeclaredSource)["arguments"] as McpOptions["arguments"];
      const options = {
        ...web(url),
        tool: text("tool") ?? "",
        arguments: args,
        requireReadOnly: settings["require_read_only"] !== false,
      };
      return async () => (await import("./mcp/index.js")).mcp(url, options);
    }
  }
}

/** The `url`, or one made of the separate keys. A parameter in the URL wins over its key. */
function serverUrl(
  settings: Settings,
  database = "",
  parameters: Record<string, string | undefined>,
): string {
  const { adapter, url, host = "localhost", port, user = "", password } = settings;
  const socket = String(host).startsWith("/")
    ? { [adapter === "mysql" ? "socket" : "host"]: String(host) }
    : undefined;
  const login = [user, ...(password === undefined ? [] : [password])]
    .map(encodeURIComponent)
    .join(":");
  const name = socket ? "localhost" : isIPv6(String(host)) ? `[${host}]` : host;
  const base =
    url?.toString() ??
    `${adapter}://${login && `${login}@`}${name}${port ? `:${port}` : ""}/${encodeURIComponent(database)}`;
  const given = Object.entries({ ...parameters, ...(url === undefined && socket) }).filter(
    (entry): entry is [string, string] => entry[1] !== undefined,
  );
  return given.length === 0
    ? base
    : `${base}${base.includes("?") ? "&" : "?"}${new URLSearchParams(given).toString()}`;
}
