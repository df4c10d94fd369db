import { randomUUID } from "node:crypto";
import type {
  JSONRPCMessage,
  JSONRPCRequest,
  JSONRPCResponse,
  RequestId,
  Transport,
  TransportSendOptions,
} from "@modelcontextprotocol/server";
import type { Fields } from "../../runtime/values/read.js";

/** Over stdio the SDK ends the connection at this size. It lies far above a call's limit, so that such a call gets its block. */
export const STDIO_LIMITS = { maxBufferSize: 100_000_000 };

/** One side of a relay. The answers that we wait for are kept from the messages that pass through. */
export class Peer {
  readonly #waiting = new Map<
    RequestId | undefined,
    (response: JSONRPCResponse | undefined) => void
  >();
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
      const waiter = "method" in message ? undefined : this.#waiting.get(message.id);
      if (waiter) waiter(message as JSONRPCResponse);
      else onMessage(message);
    };
    transport.onclose = () => {
      this.#closed = true;
      for (const waiter of this.#waiting.values()) waiter(undefined);
      onClose(cause);
    };
  }

  /** Sends a request, and gives its response. It rejects if none can come any more. */
  exchange(
    request: JSONRPCRequest,
    giveUp: AbortSignal,
    options?: TransportSendOptions,
  ): Promise<JSONRPCResponse> {
    return new Promise((resolve, reject) => {
      const settle = (response?: JSONRPCResponse): void => {
        this.#waiting.delete(request.id);
        if (response) resolve(response);
        else reject(new Error("The MCP server did not answer."));
      };
      if (this.#closed || giveUp.aborted) return settle();
      this.#waiting.set(request.id, settle);
      giveUp.addEventListener("abort", () => settle(), { once: true });
      this.transport
        .send(request, { ...options, onRequestStreamEnd: () => settle() })
        .catch(() => settle());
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
      { jsonrpc: "2.0", id: `actionrail-${randomUUID()}`, method, params: { ...params } },
      giveUp,
      options,
    );
    if ("error" in response) throw new Error(`The other side refused ${method}.`);
    return response.result;
  }
}
