import type { AuthInfo } from "@modelcontextprotocol/server";
import { Gate, UNCHECKED, type AdapterOptions, type Rail } from "./gate.js";
import { intercept, watch, type Handler } from "./mcp-registry.js";
import { Elicitations, errorResult, showsForms, type Asking, type Question } from "./mcp-review.js";

type ContextOf = (
  authInfo: AuthInfo | undefined,
) => object | undefined | Promise<object | undefined>;

export interface McpServerOptions extends AdapterOptions {
  /** Fixed, or worked out for each call from what your server has verified. */
  readonly context?: object | ContextOf | undefined;
  /** How long a held call waits for its review. By default it is answered as held at once. */
  readonly waitMs?: number | undefined;
  /** Lets the client's user settle a hold. We have only the client's word for the answer. */
  readonly elicit?: boolean | undefined;
}

/** An `McpServer` of `@modelcontextprotocol/server` or `@modelcontextprotocol/sdk`. */
export interface GuardableServer {
  readonly server: object;
  sendToolListChanged(): void;
}

interface Connection {
  getNegotiatedProtocolVersion?(): string | undefined;
  getClientCapabilities(): unknown;
  elicitInput(question: Question, options: object): Promise<unknown>;
}

/** A handler's last parameter. Version 2 has `mcpReq` and `http`; version 1 has the rest at the top. */
interface Extra {
  readonly sessionId?: string;
  readonly signal?: AbortSignal;
  readonly requestId?: unknown;
  readonly authInfo?: AuthInfo;
  readonly requestInfo?: unknown;
  readonly http?: { readonly authInfo?: AuthInfo; readonly req?: unknown };
  readonly mcpReq?: {
    readonly id: unknown;
    readonly signal: AbortSignal;
    readonly envelope?: Readonly<Record<string, unknown>>;
    readonly inputResponses?: unknown;
    requestState(): unknown;
  };
}

const ANSWER_TIMEOUT_MS = 600_000;

/** A server may be made anew for each request, so an answer can reach another than the one that asked. */
const elicitationsOf = new WeakMap<Rail, Elicitations>();

/**
 * Guards the server's tools, also those registered later, and returns it.
 *
 * @example
 * await guard(rail, server, { context: { customer_id: "CUST-7" } }).connect(transport);
 */
export function guard<Server extends GuardableServer>(
  rail: Rail,
  server: Server,
  options: McpServerOptions = {},
): Server {
  const gate = new Gate(rail, options);
  const connection = server.server as Connection;
  const elicitations = elicitationsOf.getOrInsertComputed(rail, () => new Elicitations(rail));
  const isSound = watch(rail, server, options);

  async function call(name: string, handler: Handler, given: unknown[]) {
    const extra = given.at(-1) as Extra;
    const args = (given.length > 1 ? given[0] : undefined) ?? {};
    let ctx = options.context;
    try {
      if (typeof ctx === "function")
        ctx = (await (ctx as ContextOf)(extra.http?.authInfo ?? extra.authInfo)) ?? {};
    } catch {
      return UNCHECKED;
    }
    if (!isSound()) return UNCHECKED;

    const own = elicitations.isOurs(extra.mcpReq?.requestState()) ? withoutAnswer(extra) : extra;
    const tool = (copy: unknown): unknown => (given.length > 1 ? handler(copy, own) : handler(own));
    const asking = options.elicit ? askingOf(connection, extra) : undefined;
    const waitMs = asking || !hearsCancellation(connection, extra) ? 0 : options.waitMs;
    const signal = extra.mcpReq?.signal ?? extra.signal;
    const attempt = () => gate.run(name, args, ctx, tool, { waitMs, signal });
    return asking ? elicitations.run({ name, args }, attempt, asking) : attempt();
  }

  intercept(server, (name, handler, isTask) => async (...given) => {
    const outcome = await call(name, handler, given);
    if (outcome.status === "ran") return outcome.value;
    if (outcome.status === "ask") return outcome.result;
    // The SDK expects a task here, and makes an error result of a throw.
    if (isTask) throw new Error(outcome.message);
    return errorResult(outcome);
  });
  return server;
}

/** Whether the revision is one without sessions, in which a client repeats a call to answer a question. */
function isModern(connection: Connection): boolean {
  return (connection.getNegotiatedProtocolVersion?.() ?? "") >= "2026-07-28";
}

/** Over older HTTP without a session, a cancellation reaches another server object than the call did. */
function hearsCancellation(connection: Connection, extra: Extra): boolean {
  const overHttp = (extra.http?.req ?? extra.requestInfo) !== undefined;
  return !overHttp || extra.sessionId !== undefined || isModern(connection);
}

/** Undefined where the client cannot show a form. */
function askingOf(
  connection: Connection,
  { mcpReq, signal, requestId }: Extra,
): Asking | undefined {
  const modern = mcpReq && isModern(connection);
  const capabilities = modern
    ? mcpReq.envelope?.["io.modelcontextprotocol/clientCapabilities"]
    : connection.getClientCapabilities();
  if (!showsForms(capabilities)) return undefined;
  if (modern) return { requestState: mcpReq.requestState(), inputResponses: mcpReq.inputResponses };
  const options = {
    signal: mcpReq?.signal ?? signal,
    relatedRequestId: mcpReq?.id ?? requestId,
    timeout: ANSWER_TIMEOUT_MS,
  };
  return { ask: (question) => connection.elicitInput(question, options) };
}

/** A tool that asks questions of its own must not take our answer for one of them. */
function withoutAnswer(extra: Extra): object {
  const mcpReq = { ...extra.mcpReq, inputResponses: undefined, requestState: () => undefined };
  return { ...extra, mcpReq };
}
