import { randomUUID } from "node:crypto";
import { SdkHttpError } from "@modelcontextprotocol/client";
import {
  PROTOCOL_VERSION_META_KEY,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type JSONRPCResponse,
  type RequestId,
  type Transport,
  type TransportSendOptions,
} from "@modelcontextprotocol/server";
import type { Fields } from "../../runtime/values/read.js";

/** Over stdio the SDK ends the connection at this size. It lies far above a call's limit, so that such a call gets its block. */
export const STDIO_LIMITS = { maxBufferSize: 100_000_000 };

const OWN_ID = `actionrail-${randomUUID()}-`;

/** No client can guess it, even from one that it was sent, so no other answer can pass for the one that we wait for. */
export function ownId(): string {
  return OWN_ID + randomUUID();
}

/** Whether a request is of revision 2026-07-28 or later. */
export function isModern({ params }: JSONRPCRequest): boolean {
  return PROTOCOL_VERSION_META_KEY in (params?._meta ?? {});
}

export interface ExchangeOptions extends TransportSendOptions {
  /** Called in place of a rejection if the connection is lost while the other side may be at work. */
  readonly onLost?: () => void;
}

/** One side of a relay. The answers that we wait for are kept from the messages that pass through. */
export class Peer {
  readonly #waiting = new Map<RequestId, (response: JSONRPCResponse | undefined) => void>();
  readonly #streams = new Map<unknown, AbortController>();
  #closed = false;

  constructor(
    readonly transport: Transport,
    onMessage: (message: JSONRPCMessage) => void,
    onClose: (cause?: "oversize") => void,
  ) {
    let cause: "oversize" | undefined;
    transport.onerror = ({ message }) => {
      if (message.includes("exceeded maximum size")) cause = "oversize";
    };
    transport.onmessage = (message) => {
      if ("method" in message) return onMessage(message);
      const { id } = message;
      this.#streams.delete(id);
      if (typeof id === "string" && id.startsWith(OWN_ID)) this.#waiting.get(id)?.(message);
      else onMessage(message);
    };
    transport.onclose = () => {
      this.#closed = true;
      for (const waiter of this.#waiting.values()) waiter(undefined);
      onClose(cause);
    };
  }

  /** A server at a URL. Unlike a process of ours, it goes on working when the connection ends. */
  get isRemote(): boolean {
    return this.transport.hasPerRequestStream === true;
  }

  /** Over HTTP the new revision cancels a request by closing its stream, and not by a message. */
  async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (!this.isRemote || !("method" in message)) return this.transport.send(message, options);
    const cancels = message.method === "notifications/cancelled";
    const cancelled = cancels ? this.#streams.get(message.params?.["requestId"]) : undefined;
    if (cancelled) return cancelled.abort();
    if (!("id" in message && isModern(message))) return this.transport.send(message, options);

    const stream = new AbortController();
    const forget = (): boolean => this.#streams.delete(message.id);
    this.#streams.set(message.id, stream);
    stream.signal.addEventListener("abort", forget);
    const onRequestStreamEnd = (): void => (forget(), options?.onRequestStreamEnd?.());
    try {
      await this.transport.send(message, {
        ...options,
        requestSignal: stream.signal,
        onRequestStreamEnd,
      });
    } catch (error) {
      forget();
      throw error;
    }
  }

  /** Sends a request with an `ownId`, and gives its response. It rejects if none can come any more. */
  exchange(
    request: JSONRPCRequest,
    giveUp: AbortSignal,
    { onLost, ...options }: ExchangeOptions = {},
  ): Promise<JSONRPCResponse> {
    return new Promise((resolve, reject) => {
      const settle = (response?: JSONRPCResponse): void => {
        this.#waiting.delete(request.id);
        if (response) resolve(response);
        else reject(new Error("The MCP server did not answer."));
      };
      const lose = (error?: unknown): void => {
        if (!this.#waiting.has(request.id)) return;
        if (onLost && this.isRemote && !wasTurnedAway(error)) onLost();
        else settle();
      };
      if (this.#closed || giveUp.aborted) return settle();
      this.#waiting.set(request.id, settle);
      giveUp.addEventListener("abort", () => settle(), { once: true });
      this.send(request, { ...options, onRequestStreamEnd: lose }).catch(lose);
    });
  }

  /** A request of the proxy's own. */
  async ask(
    method: string,
    params: object,
    giveUp: AbortSignal,
    options?: TransportSendOptions,
  ): Promise<Fields> {
    const response = await this.exchange(
      { jsonrpc: "2.0", id: ownId(), method, params: { ...params } },
      giveUp,
      options,
    );
    if ("error" in response) throw new Error(`The other side refused ${method}.`);
    return response.result;
  }
}

/** A gateway that has waited too long answers 408, 499 or 5xx while the server works on. */
function wasTurnedAway(error: unknown): boolean {
  if (error instanceof SdkHttpError) return error.status < 499 && error.status !== 408;
  const { code } = ((error as Error | undefined)?.cause ?? {}) as { code?: unknown };
  return code === "ECONNREFUSED" || code === "ENOTFOUND";
}
