import type { ClientConfig } from "pg";
import { take } from "../sql/server-options.js";
import { readTls, type Tls } from "../sql/tls.js";
import type { PostgresOptions } from "./options.js";

export interface Settings {
  readonly client: ClientConfig;
  readonly tls: Tls | undefined;
  readonly rowSecurity: boolean;
}

/** TLS parameters mean what they do to libpq. `pg` reads some of them otherwise, so it gets none. */
export function readSettings(url: string, options: PostgresOptions): Settings {
  const [, address, search] =
    (typeof url === "string" && /^(postgres(?:ql)?:\/\/[^?]*)(.*)$/s.exec(url)) || [];
  // A host may be left out before the path, for a socket folder given as `?host=`.
  if (!address || !URL.canParse(address.replace("@/", "@socket/")) || url.includes("#")) {
    throw new TypeError(
      "A PostgreSQL Source needs a postgres:// URL, with special characters percent-encoded.",
    );
  }
  const query = new URLSearchParams(search);
  const ssl = take(query, "ssl");
  const tls = readTls({
    mode:
      take(query, "sslmode") ??
      (ssl && (/^(?:0|false)$/.test(ssl) ? "disable" : "verify-full")) ??
      process.env["PGSSLMODE"],
    ca: take(query, "sslrootcert") ?? process.env["PGSSLROOTCERT"],
    cert: take(query, "sslcert"),
    key: take(query, "sslkey"),
  });
  const connectSeconds = Number(take(query, "connect_timeout") ?? 0);
  const client = {
    connectionString: query.size > 0 ? `${address}?${query.toString()}` : address,
    connectionTimeoutMillis: options.connectTimeoutMs ?? connectSeconds * 1000,
    fallback_application_name: "actionrail",
  };
  return { client, tls, rowSecurity: options.rowSecurity ?? false };
}
