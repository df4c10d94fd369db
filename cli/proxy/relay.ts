// One client and one server, message by message. They agree on a revision of the protocol between
// themselves, and all but `tools/call` passes as it is.
import type { Tool } from "@modelcontextprotocol/client";
import {
  CLIENT_CAPABILITIES_META_KEY,
  INTERNAL_ERROR,
  PROTOCOL_VERSION_META_KEY,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
  type Transport,
} from "@modelcontextprotocol/server";
import type { Gate } from "../../runtime/adapters/gate.js";
import {
  errorResult,
  showsForms,
  type Asking,
  type Elicitations,
} from "../../runtime/adapters/mcp-review.js";
import type { Fields } from "../../runtime/values/read.js";
import type { Catalog } from "./catalog.js";
import { Peer } from "./peer.js";

/** A server need not answer a cancelled call, and may still be carrying it out. Its locks last this long. */
const CANCELLED_GRACE_MS = 10_000;
const LIST_TIMEOUT_MS = 30_000;
const MAX_PAGES = 1_000;

export interface Guard {
  readonly gate: Gate;
  readonly catalog: Catalog;
  readonly ctx: object;
  readonly waitMs: number;
  readonly elicitations: Elicitations | undefined;
}

/** The side that ended first, or a message that was too long. */
export type Ending = "client" | "server" | "oversize";

export class Relay {
  /** Settles when one side has ended and every call is on record. */
  readonly ended: Promise<Ending>;
  readonly #client: Peer;
  readonly #server: Peer;
  readonly #calls = new Map<
    RequestId,
    { readonly cancel: AbortController; readonly done: Promise<void> }
  >();
  /** Over HTTP, progress travels on the stream of the request that asked for it. */
  readonly #progress = new Map<unknown, RequestId>();
  #initialize: { id: RequestId; capabilities: unknown } | undefined;

  constructor(
    client: Transport,
    server: Transport,
    private readonly guard: Guard,
  ) {
    let end: (ending: Ending) => void;
    this.ended = new Promise<Ending>((resolve) => (end = resolve)).then(async (ending) => {
      for (const { cancel } of this.#calls.values()) cancel.abort();
      await Promise.allSettled([client.close(), server.close()]);
      await Promise.all([...this.#calls.values()].map(({ done }) => done));
      return ending;
    });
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

  #fromClient(message: JSONRPCMessage): void {
    const id = "method" in message && "id" in message ? message.id : undefined;
    // A second request under a running call's id could pass for that call's end, and free its locks.
    if (id !== undefined && this.#calls.has(id)) return;
    if ("method" in message) {
      const { method, params } = message;
      const token = params?._meta?.progressToken;
      if (id !== undefined && token !== undefined) this.#progress.set(token, id);
      if (id !== undefined && method === "initialize")
        this.#initialize = { id, capabilities: params?.["capabilities"] };
      if (method === "notifications/cancelled")
        this.#calls.get(params?.["requestId"] as RequestId)?.cancel.abort();
      // Without an id nobody waits for it, but a lenient server would still run it.
      if (method.toLowerCase() === "tools/call")
        return id === undefined ? undefined : this.#startCall(message as JSONRPCRequest);
    }
    this.#server.transport.send(message).catch(() => id !== undefined && this.#fail(id));
  }

  #fromServer(message: JSONRPCMessage): void {
    if ("method" in message) {
      if (message.method === "notifications/tools/list_changed") this.guard.catalog.stale = true;
      return this.#send(message, this.#progress.get(message.params?.["progressToken"]));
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
    this.#client.transport.send(message, { relatedRequestId }).catch(() => {});
  }

  #fail(id: RequestId): void {
    this.#send({
      jsonrpc: "2.0",
      id,
      error: { code: INTERNAL_ERROR, message: "The MCP server did not answer." },
    });
  }

  #startCall(request: JSONRPCRequest): void {
    const cancel = new AbortController();
    const done = this.#call(request, cancel.signal)
      .then(
        (response) => (cancel.signal.aborted ? undefined : this.#send(response)),
        () => (cancel.signal.aborted ? undefined : this.#fail(request.id)),
      )
      .finally(() => this.#calls.delete(request.id));
    this.#calls.set(request.id, { cancel, done });
  }

  async #call(request: JSONRPCRequest, signal: AbortSignal): Promise<JSONRPCMessage> {
    const { gate, catalog, ctx, waitMs, elicitations } = this.guard;
    const { requestState, inputResponses, ...unanswered } = (request.params ?? {}) as Fields;
    const params: Fields = elicitations?.isOurs(requestState) ? unanswered : (request.params ?? {});
    const meta: Fields = request.params?._meta ?? {};
    const modern = PROTOCOL_VERSION_META_KEY in meta;
    const answer = (result: object): JSONRPCMessage => ({
      jsonrpc: "2.0",
      id: request.id,
      result: { ...(modern && { resultType: "complete" }), ...result },
    });

    if (catalog.stale || !catalog.has(params["name"]))
      await this.#listAgain(modern ? meta : undefined);
    const objection = catalog.objection(params);
    if (objection !== undefined)
      return answer(errorResult({ message: `Blocked, and not carried out. ${objection}` }));

    const call = { name: params["name"] as string, args: params["arguments"] };
    const forward = (args: unknown): Promise<JSONRPCMessage> => {
      const giveUp = new AbortController();
      signal.addEventListener("abort", () =>
        setTimeout(() => giveUp.abort(), CANCELLED_GRACE_MS).unref(),
      );
      return this.#server.exchange(
        { ...request, params: { ...params, arguments: args } },
        giveUp.signal,
      );
    };
    const capabilities = modern
      ? meta[CLIENT_CAPABILITIES_META_KEY]
      : this.#initialize?.capabilities;
    const asks = elicitations && showsForms(capabilities);
    const attempt = (): ReturnType<typeof gate.run<unknown, Promise<JSONRPCMessage>>> =>
      gate.run(call.name, call.args, ctx, forward, { signal, waitMs: asks ? 0 : waitMs });
    const asking: Asking = modern
      ? { requestState, inputResponses }
      : {
          ask: (question) =>
            this.#client.ask("elicitation/create", question, signal, {
              relatedRequestId: request.id,
            }),
        };
    const outcome = await (asks ? elicitations.run(call, attempt, asking) : attempt());
    return outcome.status === "ran"
      ? outcome.value
      : answer(outcome.status === "ask" ? outcome.result : errorResult(outcome));
  }

  /** `meta` is the envelope that a request of the new revision must carry. */
  async #listAgain(meta: Fields | undefined): Promise<void> {
    const { progressToken: _, ...envelope } = meta ?? {};
    const [tools, giveUp] = [[] as Tool[], AbortSignal.timeout(LIST_TIMEOUT_MS)];
    let cursor: unknown;
    for (let page = 0; page === 0 || (cursor !== undefined && page < MAX_PAGES); page++) {
      const result = await this.#server.ask(
        "tools/list",
        { cursor, ...(meta && { _meta: envelope }) },
        giveUp,
      );
      tools.push(...(result["tools"] as Tool[]));
      cursor = result["nextCursor"] ?? undefined;
    }
    try {
      this.guard.catalog.update(tools);
    } catch (error) {
      console.error(
        `error: the server's tools have changed, and all calls are blocked. ${(error as Error).message}`,
      );
    }
  }
}
