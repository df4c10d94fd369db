// Where both versions of the SDK keep a server's tools. Neither offers a public way to list them.
import { internalsOf } from "../action-runtime.js";
import { ruleNameOf } from "./discovery.js";
import { Gate, type AdapterOptions, type DiscoveredTool, type Rail } from "./gate.js";

/** It takes the parsed arguments, unless the tool has no schema, and then the request. */
export type Handler = (...given: unknown[]) => unknown;

interface Registered {
  readonly inputSchema?: object;
  readonly handler: Handler | { readonly createTask: Handler };
  /** What version 2 calls in place of `handler`. */
  readonly executor?: Handler;
}

interface Registry {
  _registeredTools?: Record<string, Registered>;
  sendToolListChanged(): void;
}

const intercepted = new WeakSet<object>();

/**
 * Puts `wrap` round each tool at the moment that the server looks it up, which also covers those
 * that are registered, renamed or replaced later.
 */
export function intercept(
  server: Registry,
  wrap: (name: string, handler: Handler, isTask: boolean) => Handler,
): void {
  if (intercepted.has(server)) throw new Error("This server is already guarded.");
  intercepted.add(server);
  server._registeredTools = new Proxy(toolsOf(server), {
    get(tools, name) {
      if (typeof name !== "string" || !Object.hasOwn(tools, name)) return undefined;
      const tool = tools[name] as Registered;
      const { handler, executor } = tool;
      const guarded =
        typeof handler === "function"
          ? wrap(name, handler, false)
          : { ...handler, createTask: wrap(name, handler.createTask.bind(handler), true) };
      return Object.create(tool, {
        handler: { value: guarded },
        executor: { value: executor && wrap(name, executor, false) },
      }) as Registered;
    },
  });
}

/**
 * Discovers the tools now, and again on each change, which throws if it leaves a gap. The function
 * that it returns says whether they are free of gaps.
 */
export function watch(rail: Rail, server: Registry, options: AdapterOptions): () => boolean {
  const tools = toolsOf(server);
  const { rules } = internalsOf(rail);
  const formerNames = new WeakMap<Registered, Set<string>>();
  /** With the names that a tool once had, or renaming it would shed its rules. */
  const claimed = (): string[] =>
    Object.entries(tools).flatMap(([name, tool]) => [
      ...formerNames.getOrInsert(tool, new Set()).add(ruleNameOf(name, rules, options)),
    ]);
  const discover = (without: AdapterOptions["without"]): void =>
    void new Gate(rail, { ...options, without }).discover(Object.entries(tools).map(describe));

  discover(options.without);
  const exempt = claimed().filter((name) => options.without?.includes(name));
  let sound = true;
  const announce = server.sendToolListChanged.bind(server);
  server.sendToolListChanged = () => {
    sound = false;
    const present = new Set(claimed());
    const absent = rules.tools
      .map(({ settings }) => settings.name)
      .filter((name) => !present.has(name));
    discover([...exempt, ...absent]);
    sound = true;
    announce();
  };
  return () => sound;
}

function toolsOf({ _registeredTools: tools }: Registry): Record<string, Registered> {
  if (!tools) throw new TypeError("Expected an McpServer of the official SDK, version 1 or 2.");
  return tools;
}

function describe([name, { inputSchema, handler }]: [string, Registered]): DiscoveredTool {
  return {
    name,
    schema: inputSchema ?? { properties: {} },
    // A task's effect comes after its handler has returned, and the locks are gone.
    interceptable: typeof handler === "function",
  };
}
