import { readFileSync } from "node:fs";
import { Socket } from "node:net";
import { tlsMode } from "../../../grammar/setting-text.js";

export interface Tls {
  /** Whether a server that offers no TLS may be used without. */
  readonly optional: boolean;
  readonly verifyHost: boolean;
  readonly options: {
    readonly rejectUnauthorized: boolean;
    readonly ca?: string;
    readonly cert?: string;
    readonly key?: string;
  };
}

export interface TlsSettings {
  readonly mode: string | undefined;
  /** Paths of PEM files. */
  readonly ca: string | undefined;
  readonly cert: string | undefined;
  readonly key: string | undefined;
}

/** Undefined for no TLS. A CA file is never given in vain: with one, the server is verified. */
export function readTls({ mode: spelling, ...paths }: TlsSettings): Tls | undefined {
  const mode = tlsMode(spelling ?? (paths.ca === undefined ? "prefer" : "verify-full"));
  if (mode === undefined) throw new TypeError("A Source's TLS mode is unknown.");
  if (mode === "off") return undefined;
  const files = Object.entries(paths).flatMap(([name, path]) =>
    path === undefined || path === "system" ? [] : [[name, readPem(path)] as const],
  );
  const rejectUnauthorized = mode.startsWith("verify") || paths.ca !== undefined;
  return {
    optional: mode === "if offered" && !rejectUnauthorized,
    verifyHost: mode === "verify host" || paths.ca === "system",
    options: { rejectUnauthorized, ...Object.fromEntries(files) },
  };
}

export function readPem(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (cause) {
    throw new TypeError(`A Source's TLS file cannot be read: ${path}`, { cause });
  }
}

/** A socket that does not keep the process alive. */
export function quietSocket(host: string): Socket {
  // The drivers give TLS no name for an IP address, and Node would then verify "localhost".
  return Object.assign(new Socket().unref(), { _host: host });
}
