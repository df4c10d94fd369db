import { randomUUID } from "node:crypto";
import {
  SUBSCRIPTION_ID_META_KEY,
  type JSONRPCMessage,
  type Transport,
} from "@modelcontextprotocol/server";
import type { Connect } from "./upstream.js";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

interface Route {
  readonly channel: Transport;
  readonly id: unknown;
  readonly progressToken: unknown;
}

type Loose = {
  id?: unknown;
  method?: string;
  params?: { progressToken?: unknown; _meta?: Record<string, unknown> | undefined } | undefined;
};

/**
 * One connection to the server for all requests of revision 2026-07-28, which has no sessions. Their
 * ids and progress tokens may be alike, so each travels under a name of ours.
 */
export class SharedUpstream {
  readonly #routes = new Map<unknown, Route>();
  #connection: Promise<Transport> | undefined;

  constructor(
    private readonly connect: Connect,
    private readonly lingerMs: number,
  ) {}

  /** A transport for one client's request. Closing it cancels what is still open. */
  channel(): Transport {
    const channel: Transport = {
      start: () => this.#open().then(() => {}),
      send: async (message) => (await this.#open()).send(this.#outward(message, channel)),
      close: async () => {
        for (const [name, route] of this.#routes) {
          if (route.channel !== channel) continue;
          // The route stays until the answer, if there is one: the call's locks last until then.
          await (
            await this.#connection
          )?.send({
            jsonrpc: "2.0",
            method: "notifications/cancelled",
            params: { requestId: name },
          });
          setTimeout(
            () => this.#routes.delete(name),
            Math.min(this.lingerMs, LONGEST_TIMER_MS),
          ).unref();
        }
      },
    };
    return channel;
  }

  async close(): Promise<void> {
    await (await this.#connection)?.close();
  }

  #open(): Promise<Transport> {
    return (this.#connection ??= (async () => {
      const transport = this.connect();
      transport.onmessage = (message) => this.#inward(message);
      transport.onclose = () => {
        this.#connection = undefined;
        for (const { channel } of this.#routes.values()) channel.onclose?.();
        this.#routes.clear();
      };
      await transport.start();
      return transport;
    })());
  }

  #outward(message: Loose, channel: Transport): JSONRPCMessage {
    if (message.id === undefined) return message as JSONRPCMessage;
    const [id, { params }] = [randomUUID(), message];
    const progressToken = params?._meta?.["progressToken"];
    this.#routes.set(id, { channel, id: message.id, progressToken });
    const renamed =
      progressToken === undefined
        ? params
        : { ...params, _meta: { ...params?._meta, progressToken: id } };
    return { ...message, id, params: renamed } as JSONRPCMessage;
  }

  #inward(message: Loose): void {
    const { id, method, params } = message;
    const subscription = params?._meta?.[SUBSCRIPTION_ID_META_KEY];
    const route = this.#routes.get(
      method === undefined ? id : (params?.progressToken ?? subscription),
    );
    if (route === undefined) return;
    const deliver = (restored: Loose): void =>
      route.channel.onmessage?.({ ...message, ...restored } as JSONRPCMessage);
    if (method === undefined) {
      this.#routes.delete(id);
      deliver({ id: route.id });
    } else if (subscription === undefined) {
      deliver({ params: { ...params, progressToken: route.progressToken } });
    } else {
      const _meta = { ...params?._meta, [SUBSCRIPTION_ID_META_KEY]: route.id };
      deliver({ params: { ...params, _meta } });
    }
  }
}
