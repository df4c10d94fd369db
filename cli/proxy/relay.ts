// One client and one server, message by message. They agree on a revision of the protocol between
// themselves, and all but `tools/call` passes as it is.
import {
  INTERNAL_ERROR,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
  type Transport,
} from "@modelcontextprotocol/server";
import { ToolCall, type Guard } from "./call.js";
import { isModern, Peer } from "./peer.js";

/** The side that ended first, a message that was too long, or `stop`. */
export type Ending = "client" | "server" | "oversize" | "stopped";

export class Relay {
  /** Settles when one side has ended and every call is on record. */
  readonly ended: Promise<Ending>;
  readonly #ending = Promise.withResolvers<Ending>();
  readonly #client: Peer;
  readonly #server: Peer;
  readonly #calls = new Set<ToolCall>();
  /** Over HTTP, progress travels on the stream of the request that asked for it. */
  readonly #progress = new Map<unknown, RequestId>();
  /** Over HTTP the new revision has one request to a relay, and no other stream. */
  #modernRequest: RequestId | undefined;
  #initialize: { id: RequestId; capabilities: unknown } | undefined;

  constructor(
    client: Transport,
    server: Transport,
    private readonly guard: Guard,
  ) {
    const { promise, resolve: end } = this.#ending;
    this.ended = promise.then((ending) => this.#close(ending === "stopped").then(() => ending));
    this.#client = new Peer(
      client,
      (message) => this.#fromClient(message),
      (cause) => end(cause ?? "client"),
    );
    this.#server = new Peer(
      server,
      (message) => this.#fromServer(message),
      (cause) => end(cause ?? "server"),
    );
  }

  async start(): Promise<this> {
    await this.#server.transport.start();
    await this.#client.transport.start();
    return this;
  }

  /** Hangs up on the client, and lets the server finish the calls that hold locks. */
  stop(): Promise<Ending> {
    this.#ending.resolve("stopped");
    return this.ended;
  }

  async #close(drains: boolean): Promise<void> {
    const { isRemote, transport: server } = this.#server;
    for (const call of this.#calls) {
      // In the new revision, to hang up is to cancel.
      if (isRemote && isModern(call.request) && !drains) call.cancel();
      else call.abandon();
    }
    const recorded = Promise.all([...this.#calls].map(({ done }) => done));
    // Hanging up on a remote server would not stop its calls, but only hide their end.
    const serverClosed = isRemote || drains ? recorded.then(() => server.close()) : server.close();
    await Promise.allSettled([this.#client.transport.close(), serverClosed, recorded]);
  }

  #fromClient(message: JSONRPCMessage): void {
    const request = "method" in message && "id" in message ? message : undefined;
    if (request) this.#note(request);
    if ("method" in message) {
      const { method, params } = message;
      // Without an id nobody waits for it, but a lenient server would still run it.
      if (method.toLowerCase() === "tools/call") return request && this.#startCall(request);
      if (method === "notifications/cancelled") {
        const call = [...this.#calls].find(({ request }) => request.id === params?.["requestId"]);
        if (call) return call.cancel(params);
      }
    }
    this.#server.send(message).catch(() => request && this.#fail(request.id));
  }

  #note(request: JSONRPCRequest): void {
    const { id, method, params } = request;
    const token = params?._meta?.progressToken;
    if (token !== undefined) this.#progress.set(token, id);
    if (isModern(request)) this.#modernRequest = id;
    // The client may learn of a change that the server has announced to nobody.
    if (method === "tools/list") this.guard.catalog.stale = true;
    if (method === "initialize") this.#initialize = { id, capabilities: params?.["capabilities"] };
  }

  #fromServer(message: JSONRPCMessage): void {
    if ("method" in message) {
      if (message.method === "notifications/tools/list_changed") this.guard.catalog.stale = true;
      const related = this.#progress.get(message.params?.["progressToken"]);
      return this.#send(message, related ?? this.#modernRequest);
    }
    if ("result" in message && message.id === this.#initialize?.id) {
      this.#server.transport.setProtocolVersion?.(String(message.result["protocolVersion"]));
    }
    this.#send(message);
  }

  #send(message: JSONRPCMessage, relatedRequestId?: RequestId): void {
    if (!("method" in message))
      for (const [token, id] of this.#progress) if (id === message.id) this.#progress.delete(token);
    // It fails only if the client has gone.
    this.#client.send(message, { relatedRequestId }).catch(() => {});
  }

  #fail(id: RequestId): void {
    this.#send({
      jsonrpc: "2.0",
      id,
      error: { code: INTERNAL_ERROR, message: "The MCP server did not answer." },
    });
  }

  #startCall(request: JSONRPCRequest): void {
    const call = new ToolCall(request, this.guard, {
      client: this.#client,
      server: this.#server,
      capabilities: this.#initialize?.capabilities,
      onAnswer: (response) => this.#send(response),
      onFailure: () => this.#fail(request.id),
    });
    this.#calls.add(call);
    void call.done.then(() => this.#calls.delete(call));
  }
}
