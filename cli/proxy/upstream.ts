import {
  Client,
  StreamableHTTPClientTransport,
  type Tool,
  type Transport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { withEnvironment } from "../../runtime/sources/environment.js";
import { failure } from "../../runtime/sources/failure.js";
import { readEndpoint } from "../../runtime/sources/http/endpoint.js";
import { UsageError } from "../usage-error.js";
import { STDIO_LIMITS } from "./peer.js";

/** Makes a new connection to the server behind the proxy. */
export type Connect = () => Transport;

export async function upstreamOf(
  [command, ...args]: readonly string[],
  url: string | undefined,
  headerFlags: readonly string[],
): Promise<Connect> {
  if ((command === undefined) === (url === undefined)) {
    throw new UsageError(
      "Name the MCP server either as a command after `--`, or with --upstream URL.",
    );
  }
  if (command !== undefined) {
    // With the secret, a server could forge the store's hashes.
    const { ACTIONRAIL_SECRET: _, ...env } = process.env as Record<string, string>;
    return () => new StdioClientTransport({ command, args, env, ...STDIO_LIMITS });
  }
  try {
    const given = headerFlags.map((flag) => /^([^:]*):\s*(.*)$/s.exec(flag)?.slice(1) ?? []);
    const endpoint = readEndpoint(url ?? "", {
      headers: withEnvironment(Object.fromEntries(given) as Record<string, string>, process.env),
    });
    const requestInit = { headers: await endpoint.headers() };
    return () => new StreamableHTTPClientTransport(endpoint.url, { requestInit });
  } catch (cause) {
    throw new UsageError(`--upstream cannot be used. ${(cause as Error).message}`, { cause });
  }
}

/** On a connection of its own, so that the proxy can refuse to start before a client has spoken. */
export async function listTools(connect: Connect): Promise<Tool[]> {
  const attempt = async (mode: "legacy" | "auto"): Promise<Tool[]> => {
    const client = new Client(
      { name: "actionrail", version: "1" },
      { versionNegotiation: { mode } },
    );
    try {
      await client.connect(connect());
      return client.getServerCapabilities()?.tools ? (await client.listTools()).tools : [];
    } finally {
      await client.close();
    }
  };
  // Probing for the new revision starts a command once more, so it comes second.
  return attempt("legacy")
    .catch(() => attempt("auto"))
    .catch((cause: unknown) => {
      throw new Error(`The MCP server did not list its tools: ${failure(cause).message}.`, {
        cause,
      });
    });
}
