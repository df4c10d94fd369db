import type { FetchLike } from "@modelcontextprotocol/client";
import { fetch, type Dispatcher } from "undici";
import { MAX_ANSWER_BYTES, SourceError, tooManyBytes } from "../../source.js";
import type { Endpoint } from "../http/endpoint.js";
import type { Reply } from "./reply.js";

/** A result usually stands twice in its message: as data, and as escaped text. */
const MAX_MESSAGE_BYTES = 3 * MAX_ANSWER_BYTES;

/** The SDK's `fetch`, with the Source's headers and limits. `onOverflow` must end the session. */
export function guardedFetch(
  endpoint: Endpoint,
  dispatcher: Dispatcher,
  onOverflow: (error: Error) => void,
  onToolReply: (reply: Reply) => void,
): FetchLike {
  return async (url, init) => {
    // The stream for a server's own messages is optional, and would keep the process alive.
    if (init?.method !== "POST") return new Response(null, { status: 405 });
    const headers = {
      ...(await endpoint.headers()),
      ...Object.fromEntries(new Headers(init.headers)),
    };
    const request = {
      method: "POST",
      body: init.body as string,
      signal: init.signal ?? null,
      headers,
    };
    const response = await fetch(url, { ...request, dispatcher, redirect: "manual" });
    if (response.status >= 300 && response.status < 400) {
      await response.body?.cancel();
      throw new SourceError(`the server answered with status ${response.status}`);
    }
    const { id, method } = JSON.parse(request.body) as { id?: unknown; method?: unknown };
    const reply: Reply = { id, contentType: response.headers.get("content-type"), chunks: [] };
    if (method === "tools/call") onToolReply(reply);
    let bytes = 0;
    const meter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        reply.chunks.push(chunk);
        if ((bytes += chunk.length) <= MAX_MESSAGE_BYTES) return controller.enqueue(chunk);
        onOverflow(tooManyBytes());
        controller.error(tooManyBytes());
      },
    });
    const body = (response.body as ReadableStream<Uint8Array> | null)?.pipeThrough(meter);
    return new Response(body, { status: response.status, headers: [...response.headers] });
  };
}
