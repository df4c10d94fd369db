import {
  Client,
  StreamableHTTPClientTransport,
  type CallToolResult,
} from "@modelcontextprotocol/client";
import { Agent } from "undici";
import { permanent } from "../../source.js";
import type { Endpoint } from "../http/endpoint.js";
import type { Connection } from "../pool.js";
import { guardedFetch } from "./fetch.js";
import { structuredContentOf, type Reply } from "./reply.js";

export interface McpSettings {
  readonly endpoint: Endpoint;
  readonly tool: string;
  readonly requireReadOnly: boolean;
  readonly timeoutMs: number;
  readonly ca: string | undefined;
}

/** One MCP session. It serves one lookup at a time, so that ending it at a deadline fails no other. */
export class Session implements Connection {
  alive = true;
  readonly #client = new Client(
    { name: "actionrail", version: "1" },
    { versionNegotiation: { mode: "auto" } },
  );
  readonly #agent: Agent;
  #failure: Error | undefined;
  #reply: Reply | undefined;

  constructor(private readonly settings: McpSettings) {
    this.#agent = new Agent(settings.ca === undefined ? {} : { connect: { ca: settings.ca } });
  }

  open(): Promise<void> {
    const { endpoint, tool, requireReadOnly, timeoutMs: timeout } = this.settings;
    const fetch = guardedFetch(
      endpoint,
      this.#agent,
      (error) => this.destroy(error),
      (reply) => (this.#reply = reply),
    );
    return this.#guarded(async () => {
      await this.#client.connect(new StreamableHTTPClientTransport(endpoint.url, { fetch }), {
        timeout,
      });
      const { tools } = await this.#client.listTools(undefined, { timeout });
      const found = tools.find(({ name }) => name === tool);
      if (!found) throw permanent("the server has no tool of this name");
      if (requireReadOnly && found.annotations?.readOnlyHint !== true) {
        throw permanent("the tool is not marked with `readOnlyHint`");
      }
    });
  }

  call(args: Record<string, unknown>): Promise<CallToolResult> {
    const { tool: name, timeoutMs: timeout } = this.settings;
    return this.#guarded(async () => {
      const result = await this.#client.callTool({ name, arguments: args }, { timeout });
      const structuredContent = structuredContentOf(this.#reply);
      this.#reply = undefined;
      return { ...result, structuredContent };
    });
  }

  async #guarded<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      this.destroy();
      throw this.#failure ?? error;
    }
  }

  destroy(failure?: Error): void {
    if (!this.alive) return;
    this.alive = false;
    this.#failure = failure;
    void Promise.allSettled([this.#client.close(), this.#agent.destroy()]);
  }
}
