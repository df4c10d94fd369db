// The proxy as a Streamable HTTP server.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import {
  hostHeaderValidationResponse,
  isLegacyRequest,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  originValidationResponse,
  WebStandardStreamableHTTPServerTransport as HttpTransport,
} from "@modelcontextprotocol/server";
import { MAX_CALL_BYTES } from "../read-call.js";
import type { Guard } from "./call.js";
import { Relay } from "./relay.js";
import { SharedUpstream } from "./shared-upstream.js";
import type { Connect } from "./upstream.js";

const SESSION_IDLE_MS = 1_800_000;
/** Each may be a process. */
const MAX_SESSIONS = 100;

export interface Listening {
  readonly url: string;
  close(): Promise<void>;
}

export async function listen(
  connect: Connect,
  guard: Guard,
  host: string,
  port: number,
): Promise<Listening> {
  const limits = { maxRequestBodySize: MAX_CALL_BYTES };
  const sessions = new Map<string, { transport: HttpTransport; idle: NodeJS.Timeout }>();
  const relays = new Map<HttpTransport, Relay>();
  const shared = new SharedUpstream(connect, guard.lingerMs);

  async function relay(transport: HttpTransport, server: ReturnType<Connect>): Promise<void> {
    const started = new Relay(transport, server, guard);
    relays.set(transport, started);
    void started.ended.then(() => relays.delete(transport));
    await started.start();
  }

  /** Each session has a connection to the server of its own, as the older revisions expect. */
  function newSession(): HttpTransport {
    const transport: HttpTransport = new HttpTransport({
      ...limits,
      sessionIdGenerator: randomUUID,
      async onsessioninitialized(id) {
        const idle = setTimeout(() => void transport.close(), SESSION_IDLE_MS).unref();
        sessions.set(id, { transport, idle });
        const starting = relay(transport, connect());
        void relays.get(transport)?.ended.then(() => (clearTimeout(idle), sessions.delete(id)));
        await starting;
      },
    });
    return transport;
  }

  async function answer(
    request: Request,
    whenDone: (cleanUp: () => void) => void,
  ): Promise<Response> {
    const refusal =
      (ownNames && hostHeaderValidationResponse(request, ownNames)) ??
      originValidationResponse(request, localhostAllowedOrigins());
    if (refusal) return refusal;
    const sessionId = request.headers.get("mcp-session-id");
    if (sessionId !== null) {
      const session = sessions.get(sessionId);
      session?.idle.refresh();
      return (
        session?.transport.handleRequest(request) ??
        new Response("There is no such session.", { status: 404 })
      );
    }
    if (await isLegacyRequest(request, undefined, limits)) {
      return sessions.size < MAX_SESSIONS
        ? newSession().handleRequest(request)
        : new Response("There are too many sessions.", { status: 503 });
    }
    const transport = new HttpTransport(limits);
    // Whether it knows the revision is for the server to say.
    transport.setSupportedProtocolVersions([request.headers.get("mcp-protocol-version") ?? ""]);
    whenDone(() => void transport.close());
    // A connection of its own keeps a request's notifications apart, but a process for each would be slow.
    const own = connect();
    await relay(transport, own.hasPerRequestStream ? own : shared.channel());
    return transport.handleRequest(request);
  }

  const server = createAdaptorServer({
    fetch: (request, { outgoing }) => answer(request, (cleanUp) => outgoing.once("close", cleanUp)),
    overrideGlobalObjects: false,
  }) as Server;
  await once(server.listen(port, host), "listening");
  const { address, family, port: bound } = server.address() as AddressInfo;
  const url = new URL(`http://${family === "IPv6" ? `[${address}]` : address}:${bound}/mcp`);
  // A web page can reach loopback through a name of its own.
  const ownNames = /^(?:(?:::ffff:)?127\.|::1$)/.test(address)
    ? [...localhostAllowedHostnames(), url.hostname, host.toLowerCase()]
    : undefined;
  return {
    url: url.href,
    async close() {
      const stopping = [...relays.values()].map((relay) => relay.stop());
      server.close().closeAllConnections();
      await Promise.all(stopping);
      await shared.close();
    },
  };
}
