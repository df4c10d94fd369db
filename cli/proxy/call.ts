// One `tools/call`, from the client's request to the server's answer.
import type { Tool } from "@modelcontextprotocol/client";
import {
  CLIENT_CAPABILITIES_META_KEY,
  type JSONRPCMessage,
  type JSONRPCRequest,
} from "@modelcontextprotocol/server";
import type { Gate } from "../../runtime/adapters/gate.js";
import {
  errorResult,
  showsForms,
  type Asking,
  type Elicitations,
} from "../../runtime/adapters/mcp-review.js";
import { pause } from "../../runtime/execute/pause.js";
import type { Fields } from "../../runtime/values/read.js";
import type { Catalog } from "./catalog.js";
import { paramHeaders } from "./param-headers.js";
import { isModern, ownId, type Peer } from "./peer.js";

const LIST_TIMEOUT_MS = 30_000;
const MAX_PAGES = 1_000;

export interface Guard {
  readonly gate: Gate;
  readonly catalog: Catalog;
  readonly ctx: object;
  readonly waitMs: number;
  /** How long a call that gets no answer keeps its locks. */
  readonly lingerMs: number;
  /** Aborted when the proxy can wait for such calls no longer. */
  readonly exiting: AbortSignal;
  readonly elicitations: Elicitations | undefined;
}

export interface Session {
  readonly client: Peer;
  readonly server: Peer;
  /** What a client of the older revisions has said that it can do. */
  readonly capabilities: unknown;
  readonly onAnswer: (response: JSONRPCMessage) => void;
  /** Tells the client that no answer will come. */
  readonly onFailure: () => void;
}

export class ToolCall {
  /** Settles when the call is on record and its locks are free. */
  readonly done: Promise<void>;
  /** The call's id at the server. */
  readonly #id = ownId();
  /** Aborted once the client waits no more. The call is then not started. */
  readonly #abandoned = new AbortController();
  readonly #name: string;

  constructor(
    readonly request: JSONRPCRequest,
    private readonly guard: Guard,
    private readonly session: Session,
  ) {
    const name = request.params?.["name"];
    this.#name = typeof name === "string" ? name : "";
    this.done = this.#run().then(
      (response) => (this.#abandoned.signal.aborted ? undefined : session.onAnswer(response)),
      () => this.#fail(),
    );
  }

  abandon(): void {
    this.#abandoned.abort();
  }

  /** Also asks the server to stop, which it need not do. `params` are the client's. */
  cancel(params: Fields = {}): void {
    this.abandon();
    const method = "notifications/cancelled";
    this.session.server
      .send({ jsonrpc: "2.0", method, params: { ...params, requestId: this.#id } })
      .catch(() => {});
  }

  #fail(): void {
    if (!this.#abandoned.signal.aborted) this.session.onFailure();
    this.abandon();
  }

  async #run(): Promise<JSONRPCMessage> {
    const [{ request, session }, name, { signal }] = [this, this.#name, this.#abandoned];
    const { gate, catalog, ctx, waitMs, elicitations } = this.guard;
    const { requestState, inputResponses, ...unanswered } = (request.params ?? {}) as Fields;
    const params: Fields = elicitations?.isOurs(requestState) ? unanswered : (request.params ?? {});
    const [args, modern] = [params["arguments"], isModern(request)];

    if (catalog.stale || !catalog.has(name)) await this.#listAgain();
    const objection = catalog.objection(name, params);
    const capabilities = modern
      ? request.params?._meta?.[CLIENT_CAPABILITIES_META_KEY]
      : session.capabilities;
    const asks = elicitations && showsForms(capabilities);
    const forward = (checked: unknown): Promise<JSONRPCMessage> =>
      this.#forward({ ...params, arguments: checked });
    const attempt = (): ReturnType<typeof gate.run<unknown, Promise<JSONRPCMessage>>> =>
      gate.run(name, args, ctx, forward, { signal, waitMs: asks ? 0 : waitMs, objection });
    const asking: Asking = modern
      ? { requestState, inputResponses }
      : {
          ask: (question) =>
            session.client.ask("elicitation/create", question, signal, {
              relatedRequestId: request.id,
            }),
        };
    const outcome = await (asks ? elicitations.run({ name, args }, attempt, asking) : attempt());
    if (outcome.status === "ran") return { ...outcome.value, id: request.id };
    const result = outcome.status === "ask" ? outcome.result : errorResult(outcome);
    return {
      jsonrpc: "2.0",
      id: request.id,
      result: { ...(modern && { resultType: "complete" }), ...result },
    };
  }

  /** The locks last until this settles. A call that is abandoned or cut off may still be at work. */
  #forward(params: Fields): Promise<JSONRPCMessage> {
    const { catalog, lingerMs, exiting } = this.guard;
    const mirrored = isModern(this.request)
      ? paramHeaders(catalog.schemaOf(this.#name), params["arguments"])
      : [];
    const giveUp = new AbortController();
    const answer = this.session.server.exchange(
      { ...this.request, id: this.#id, params },
      giveUp.signal,
      { headers: Object.fromEntries(mirrored), onLost: () => this.#fail() },
    );
    this.#abandoned.signal.addEventListener("abort", () => {
      const ms = catalog.takesLocks(this.#name) ? lingerMs : 0;
      void pause(ms, exiting, Promise.allSettled([answer])).then(() => giveUp.abort());
    });
    return answer;
  }

  async #listAgain(): Promise<void> {
    // A request of the new revision must carry this envelope.
    const { progressToken: _, ..._meta } = this.request.params?._meta ?? {};
    const [tools, giveUp] = [[] as Tool[], AbortSignal.timeout(LIST_TIMEOUT_MS)];
    let cursor: unknown;
    for (let page = 0; page === 0 || (cursor !== undefined && page < MAX_PAGES); page++) {
      const params = { cursor, ...(isModern(this.request) && { _meta }) };
      const result = await this.session.server.ask("tools/list", params, giveUp);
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
