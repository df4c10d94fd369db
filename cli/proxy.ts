import { setMaxListeners } from "node:events";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { ActionRuntime } from "../runtime/action-runtime.js";
import { Gate } from "../runtime/adapters/gate.js";
import { Elicitations } from "../runtime/adapters/mcp-review.js";
import type { Mode } from "../runtime/execute/ledger.js";
import { readContext } from "./context-flags.js";
import { loadRules } from "./load-rules.js";
import { openStore } from "./open-store.js";
import { warnOnce, whenStopped } from "./process.js";
import type { Guard } from "./proxy/call.js";
import { Catalog } from "./proxy/catalog.js";
import { listen } from "./proxy/http-server.js";
import { STDIO_LIMITS } from "./proxy/peer.js";
import { Relay } from "./proxy/relay.js";
import { listTools, upstreamOf, type Connect } from "./proxy/upstream.js";
import { UsageError } from "./usage-error.js";

/** How long a proxy that is told to stop waits for the calls that hold locks. */
const DRAIN_MS = 10_000;

export interface ProxyOptions {
  readonly ctx?: readonly string[];
  readonly source?: readonly string[];
  readonly store?: string;
  readonly mode: Mode;
  readonly agent: string;
  readonly upstream?: string;
  readonly header?: readonly string[];
  readonly port?: number;
  readonly host: string;
  readonly wait: number;
  readonly linger: number;
  readonly elicit?: boolean;
  readonly prefix?: readonly string[];
  readonly without?: readonly string[];
}

export async function proxy(
  file: string,
  command: readonly string[],
  options: ProxyOptions,
): Promise<number> {
  const connect = await upstreamOf(command, options.upstream, options.header ?? []);
  const loaded = await loadRules(file, options.source);
  if (!loaded) return 1;
  const [ctx, store] = [readContext(loaded.ir, options.ctx), openStore(options.store)];
  const { mode, agent } = options;
  let rail: ActionRuntime | undefined;
  try {
    const onStoreError = ({ message }: Error): void => warnOnce(`the store failed: ${message}`);
    rail = new ActionRuntime(loaded.rules, { ...loaded.options, store, mode, agent, onStoreError });
    const gate = new Gate(rail, options);
    const catalog = new Catalog(gate, loaded.ir);
    const [tools] = await Promise.all([listTools(connect), store.ready()]);
    catalog.update(tools);
    const guard = {
      gate,
      catalog,
      ctx,
      waitMs: options.wait * 1000,
      // A monitored retry runs in any case, and a lock would only delay it.
      lingerMs: mode === "monitor" ? 0 : options.linger * 1000,
      exiting: exitingSignal(),
      elicitations: options.elicit ? new Elicitations(rail) : undefined,
    };
    return await (options.port === undefined
      ? overStdio(connect, guard)
      : overHttp(connect, guard, options.host, options.port));
  } catch (error) {
    if (error instanceof TypeError) throw new UsageError(error.message, { cause: error });
    console.error(`error: ${(error as Error).message}`);
    return 1;
  } finally {
    await rail?.close();
  }
}

function exitingSignal(): AbortSignal {
  const exiting = new AbortController();
  setMaxListeners(0, exiting.signal);
  void whenStopped().then(() => setTimeout(() => exiting.abort(), DRAIN_MS).unref());
  return exiting.signal;
}

async function overStdio(connect: Connect, guard: Guard): Promise<number> {
  const client = new StdioServerTransport(process.stdin, process.stdout, STDIO_LIMITS);
  const relay = await new Relay(client, connect(), guard).start();
  void whenStopped().then(() => relay.stop());
  process.stdin.once("end", () => void client.close());
  const ending = await relay.ended;
  process.stdin.destroy();
  if (ending === "server") console.error("error: the MCP server has ended.");
  if (ending === "oversize") console.error("error: a message is over the limit of 100 MB.");
  return ending === "client" || ending === "stopped" ? 0 : 1;
}

async function overHttp(
  connect: Connect,
  guard: Guard,
  host: string,
  port: number,
): Promise<number> {
  const listening = await listen(connect, guard, host, port);
  console.error(`Listening on ${listening.url}`);
  await whenStopped();
  await listening.close();
  return 0;
}
