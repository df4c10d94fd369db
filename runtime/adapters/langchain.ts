// Each tool is guarded at `_call`, behind every middleware and the schema. So an edit by a reviewer is
// seen, and errors are handled as before, which no `wrapToolCall` can offer.
import type { CallbackManagerForToolRun } from "@langchain/core/callbacks/manager";
import { ToolMessage } from "@langchain/core/messages";
import { raceWithSignal } from "@langchain/core/runnables";
import { AsyncLocalStorageProviderSingleton as ambient } from "@langchain/core/singletons";
import { StructuredTool, type ToolRunnableConfig } from "@langchain/core/tools";
import { toJsonSchema } from "@langchain/core/utils/json_schema";
import { Gate, REJECTED, type DiscoveredTool, type Rail } from "./gate.js";
import { pause, takeAnswers } from "./langchain-holds.js";
import { withContext, type GuardOptions } from "./picked-context.js";

export { approve, eachToolCall, heldCalls, reject, type HeldCall } from "./langchain-holds.js";
export type { GuardOptions };

type Call = (
  input: unknown,
  manager?: CallbackManagerForToolRun,
  config?: ToolRunnableConfig,
) => Promise<unknown>;

type LocalTool = Pick<
  StructuredTool,
  "name" | "schema" | "responseFormat" | "metadata" | "invoke"
> & { _call: Call };

/**
 * Gives copies of the tools that run only as the rules allow, for `createAgent` or a `ToolNode`. It
 * throws if a rule would protect nothing.
 *
 * @example
 * const agent = createAgent({ model, tools: guard(rail, [issueRefund]), checkpointer });
 */
export function guard<const Tools extends readonly object[], Context = unknown>(
  rail: Rail,
  tools: Tools,
  options: GuardOptions<Context> = {},
): { -readonly [Index in keyof Tools]: Tools[Index] } {
  const gate = new Gate(rail, options).discover(tools.map(describe));
  return tools.map((tool) => (isLocal(tool) ? guarded(gate, tool, options) : tool)) as never;
}

/** A headless tool only asks the client to run it. */
function isLocal(tool: object): tool is LocalTool {
  const { _call, metadata } = tool as Partial<LocalTool>;
  return typeof _call === "function" && !metadata?.["headlessTool"];
}

function describe(tool: object): DiscoveredTool {
  if (!isLocal(tool)) {
    const spec = tool as { name?: string; function?: { name?: string }; type?: string };
    return { name: spec.name ?? spec.function?.name ?? spec.type ?? "", interceptable: false };
  }
  // An `invoke` of its own may have the effect without coming to `_call`.
  const interceptable = tool.invoke === StructuredTool.prototype.invoke;
  try {
    return { name: tool.name, schema: toJsonSchema(tool.schema), interceptable };
  } catch {
    return { name: tool.name, schema: tool.schema, interceptable };
  }
}

function guarded<Context>(gate: Gate, tool: LocalTool, options: GuardOptions<Context>): LocalTool {
  const givesUp = givesUpOnAbort(tool);
  // The wrapper gets no signal, and so waits. The function still finds it in the surrounding config.
  const run: Call = (input, manager, config) =>
    givesUp && config?.signal
      ? ambient.runWithConfig(config, () => tool._call(input, manager, withoutSignal(config)))
      : tool._call(input, manager, config);
  const call: Call = async (input, manager, config = {}) => {
    if (takeAnswers(tool.name, config).rejected) return refusal(tool, config, REJECTED);
    // The model sees the text of a string tool as the argument `input`.
    const isText = typeof input === "string" || input === undefined;
    const effect = async (args: unknown): Promise<unknown> =>
      drained(await run(isText ? input : args, manager, config), manager);
    const running = withContext(options, config.context, (ctx) =>
      gate.run(tool.name, isText ? { input } : input, ctx, effect, { signal: config.signal }),
    );
    const outcome = await raceWithSignal(running, givesUp ? config.signal : undefined);
    if (outcome.status === "ran") return outcome.value;
    if (outcome.status === "held") pause(tool.name, outcome.approvalId, config);
    return refusal(tool, config, outcome.message);
  };
  const copy = Object.create(
    Object.getPrototypeOf(tool) as object,
    Object.getOwnPropertyDescriptors(tool),
  ) as LocalTool;
  return Object.assign(copy, { _call: call }, "func" in tool && { func: call });
}

/**
 * `tool()` wraps a function so that an abort ends the call, and with it the locks, while the function
 * works on. Only its text tells that wrapper from a `func` of the application's own.
 */
function givesUpOnAbort(tool: LocalTool): boolean {
  return "func" in tool && /\.addEventListener\(.abort.*\.runWithConfig\(/s.test(String(tool.func));
}

function withoutSignal({ signal: _, ...config }: ToolRunnableConfig): ToolRunnableConfig {
  return config;
}

/** As the framework would do it, but while the locks are held. */
async function drained(result: unknown, manager?: CallbackManagerForToolRun): Promise<unknown> {
  if (!isIterator(result)) return result;
  try {
    for (;;) {
      const step = await result.next();
      if (step.done) return step.value;
      await manager?.handleToolEvent(step.value).catch((error) => manager.handleToolError(error));
    }
  } finally {
    await result.return?.();
  }
}

function isIterator(value: unknown): value is AsyncIterator<unknown, unknown> {
  return typeof (value as { next?: unknown } | null | undefined)?.next === "function";
}

function refusal(tool: LocalTool, config: ToolRunnableConfig, content: string): unknown {
  const id = config.toolCall?.id;
  const message = id
    ? new ToolMessage({ status: "error", name: tool.name, tool_call_id: id, content })
    : content;
  return tool.responseFormat === "content_and_artifact" ? [message, undefined] : message;
}
