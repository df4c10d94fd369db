import type { IncomingHttpHeaders } from "node:http";
import type { Dispatcher } from "undici";
import { MAX_ANSWER_BYTES, tooManyBytes } from "../../source.js";

export interface Response {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

/** The requests of one lookup, on undici's lowest interface, which needs neither a stream nor a signal. */
export class Exchange {
  #controller: Dispatcher.DispatchController | undefined;
  #cancelled = false;

  constructor(private readonly dispatcher: Dispatcher) {}

  /** A server may close a kept-alive connection just as we use it, so that is tried once more. */
  async get(path: string, headers: Readonly<Record<string, string>>): Promise<Response> {
    try {
      return await this.#send(path, headers);
    } catch (error) {
      const { code } = error as { code?: string };
      if (this.#cancelled || (code !== "UND_ERR_SOCKET" && code !== "ECONNRESET")) throw error;
      return this.#send(path, headers);
    }
  }

  cancel(): void {
    this.#cancelled = true;
    this.#controller?.abort(new Error("The lookup was given up."));
  }

  #send(path: string, headers: Readonly<Record<string, string>>): Promise<Response> {
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let bytes = 0;
      let head: Omit<Response, "body">;
      this.dispatcher.dispatch(
        { path, method: "GET", headers },
        {
          onRequestStart: (controller) => {
            this.#controller = controller;
            if (this.#cancelled) this.cancel();
          },
          onResponseStart: (_, status, headers) => void (head = { status, headers }),
          onResponseData(controller, chunk) {
            chunks.push(chunk);
            if ((bytes += chunk.length) > MAX_ANSWER_BYTES) controller.abort(tooManyBytes());
          },
          onResponseEnd: () => resolve({ ...head, body: Buffer.concat(chunks, bytes) }),
          onResponseError: (_, error) => reject(error),
        },
      );
    });
  }
}
