import { isProviderTool } from "@mastra/core/tools";
import type { Review } from "../execute/ledger.js";
import { isObject } from "../values/read.js";
import { Gate, REJECTED, type Rail, type Stopped } from "./gate.js";
import {
  executeParsed,
  isCopiedTool,
  parseOnce,
  parseRaw,
  schemaOf,
  type Parsing,
} from "./mastra-input.js";
import { contextOf, type GuardOptions } from "./picked-context.js";
import { settle } from "./requests.js";
import { CallStopped, finalOutput } from "./tool-wrapping.js";

export { CallStopped, type GuardOptions };

type Values = Readonly<Record<string, unknown>>;
type Asks = (input: unknown, context?: { readonly requestContext?: Values }) => unknown;

/** A `RequestContext`, whatever its keys. */
interface Entries {
  entries(): Iterable<readonly [PropertyKey, unknown]>;
}

interface CallContext {
  readonly requestContext?: Entries;
  readonly abortSignal?: AbortSignal;
  readonly background?: { adopt(operation: { readonly completion: unknown }): void };
}

interface MastraTool extends Parsing {
  readonly renderOnly?: boolean;
  readonly isProviderExecuted?: boolean;
  readonly requireApproval?: boolean | Asks;
  /** That of an AI SDK tool. */
  readonly needsApproval?: boolean | Asks;
  /** That of a tool from an MCP client. */
  readonly needsApprovalFn?: Asks;
}

/** A suspended result of `generate`, or a `tool-call-approval` chunk of `stream`. */
export interface Suspended {
  readonly runId?: string | undefined;
  readonly suspendPayload?: unknown;
  readonly payload?: unknown;
}

/** A call that Mastra has suspended. It is plain data: keep it on the server until it is answered. */
export interface HeldCall {
  /** Our request. Undefined if only the tool's own `requireApproval` asked for the pause. */
  readonly approvalId: string | undefined;
  readonly runId: string;
  readonly toolCallId: string;
  readonly toolName: string;
  /** As the tool would get them. Mastra's own payload has them as the model sent them. */
  readonly args: unknown;
}

type Screen = (
  raw: unknown,
  values: Values,
  repeatsHold: boolean,
) => Promise<Pick<HeldCall, "approvalId" | "args">>;

const screens = new WeakMap<object, Screen>();

/** Mastra's own entries differ between a pause and its resume, all but the one that names the user. */
const BOOKKEEPING = /^(?!mastra__resourceId$)(__mastra|mastra__|MastraMemory$)/;

const RUN_WIDE_APPROVAL: Stopped = {
  status: "blocked",
  message:
    "Blocked, and not carried out: a guarded tool needs `requireApproval` in place of `requireToolApproval`.",
};

/**
 * Guards copies of the tools. It throws if a rule would not apply to them.
 *
 * @example
 * const tools = guard(rail, { issue_refund });
 * const agent = new Agent({ id: "support", name: "Support", instructions, model, tools });
 */
export function guard<Tools extends Record<string, object>, RequestContext = Values>(
  rail: Rail,
  tools: Tools,
  options: GuardOptions<RequestContext> = {},
): Tools {
  const entries = Object.entries<MastraTool>(tools);
  const copied = entries.find(([, tool]) => runsHere(tool) && isCopiedTool(tool));
  if (copied)
    throw new TypeError(`\`${copied[0]}\` is a copy of a tool. Guard what \`createTool\` returns.`);
  const gate = new Gate(rail, options).discover(
    entries.map(([name, tool]) => ({
      name,
      schema: schemaOf(tool),
      // Mastra may drop the `execute` of a provider's tool.
      interceptable: runsHere(tool) && !isProviderTool(tool),
    })),
  );
  return Object.fromEntries(
    entries.map(([name, tool]) => [
      name,
      runsHere(tool) ? guardTool(gate, name, tool, options) : tool,
    ]),
  ) as Tools;
}

/**
 * Finds our request for a suspended call, by deciding it again. Call it once, as the run suspends,
 * with the run's context: a call's id comes from the model, and does not tell users apart.
 */
export async function heldCall(
  tools: Readonly<Record<string, object>>,
  { runId, suspendPayload, payload = suspendPayload }: Suspended,
  requestContext: Entries | undefined,
): Promise<HeldCall> {
  const { toolCallId, toolName, args } = isObject(payload) ? payload : ({} as Values);
  if (!runId || typeof toolCallId !== "string" || typeof toolName !== "string")
    throw new TypeError("The run is not waiting for the approval of a call.");
  const screen = screens.get(toolCalled(tools, toolName) ?? {});
  const found = await screen?.(args, valuesOf(requestContext), true);
  return { runId, toolCallId, toolName, approvalId: undefined, args, ...found };
}

/** Approves our request, and gives the options of `approveToolCallGenerate` or `approveToolCall`. */
export async function approve(
  rail: Rail,
  { approvalId, runId, toolCallId }: HeldCall,
  review: Review,
): Promise<{ runId: string; toolCallId: string }> {
  await settle(rail, approvalId, "approved", review);
  return { runId, toolCallId };
}

/** Rejects our request, and gives the options of `declineToolCallGenerate` or `declineToolCall`. */
export async function reject(
  rail: Rail,
  { approvalId, runId, toolCallId }: HeldCall,
  review: Review,
): Promise<{ runId: string; toolCallId: string; reason: string }> {
  await settle(rail, approvalId, "rejected", review);
  return { runId, toolCallId, reason: REJECTED };
}

function guardTool<RequestContext>(
  gate: Gate,
  name: string,
  tool: MastraTool,
  options: GuardOptions<RequestContext>,
): MastraTool {
  const own = ownApproval(tool);
  const trusted = (values: Values): ReturnType<typeof contextOf> => {
    const given = Object.entries(values).filter(([key]) => !BOOKKEEPING.test(key));
    return contextOf(options, values, Object.fromEntries(given));
  };

  const screen: Screen = async (raw, values, repeatsHold) => {
    const [parsed, picked] = [parseRaw(tool, raw), await trusted(values)];
    if ("error" in parsed) return { approvalId: undefined, args: raw };
    const screened =
      "ctx" in picked
        ? await gate.screen(name, parsed.data, picked.ctx, { runFollowsBlock: true, repeatsHold })
        : picked;
    const approvalId = screened.status === "held" ? screened.approvalId : undefined;
    return { approvalId, args: parsed.data };
  };

  const requireApproval: Asks = async (raw, context) => {
    const { approvalId } = await screen(raw, context?.requestContext ?? {}, false);
    // A block may have lifted by the time of `execute`, so the tool's own setting still counts.
    return approvalId !== undefined || (typeof own === "function" ? own(raw, context) : own);
  };

  const execute = async (input: unknown, context?: CallContext): Promise<unknown> => {
    const parsed = await parseOnce(guarded, input, context);
    if ("error" in parsed) return parsed.error;
    const values = valuesOf(context?.requestContext);
    if (!own && (await runAsks(name, input, values))) throw new CallStopped(RUN_WIDE_APPROVAL);
    const picked = await trusted(values);
    if (!("ctx" in picked)) throw new CallStopped(picked);
    const effect = (args: unknown): Promise<unknown> => runToEnd(tool, args, context);
    const signal = context?.abortSignal;
    const result = await gate.run(name, parsed.data, picked.ctx, effect, { signal });
    if (result.status !== "ran") throw new CallStopped(result);
    return result.value;
  };

  const { needsApproval: _sdk, needsApprovalFn: _mcp, ...rest } = tool;
  const blank = Object.create(Object.getPrototypeOf(tool) as object | null) as object;
  const guarded: MastraTool = Object.assign(blank, rest, { requireApproval, execute });
  screens.set(guarded, screen);
  return guarded;
}

/** In a background task, a tool may return at once and hand Mastra the operation that it has begun. */
async function runToEnd(tool: MastraTool, args: unknown, context?: CallContext): Promise<unknown> {
  const adopted: unknown[] = [];
  const task = context?.background;
  const background: CallContext["background"] = task && {
    ...task,
    adopt: (operation) => (task.adopt(operation), void adopted.push(operation.completion)),
  };
  const given = background ? { ...context, background } : context;
  const output = await finalOutput(await executeParsed(tool, args, given));
  await Promise.allSettled(adopted);
  return output;
}

/** In Mastra's order of precedence. */
function ownApproval({
  needsApproval,
  requireApproval,
  needsApprovalFn,
}: MastraTool): boolean | Asks {
  const setting = needsApproval ?? requireApproval ?? false;
  return typeof setting === "function" ? setting : (needsApprovalFn ?? setting);
}

/** Our `requireApproval` overrides the run's `requireToolApproval`, and is not shown it. */
async function runAsks(toolName: string, args: unknown, values: Values): Promise<unknown> {
  const setting = values["__mastra_requireToolApproval"];
  if (typeof setting !== "function")
    return setting ?? values["__mastra_requireToolApprovalFallback"];
  try {
    return await (setting as (call: object) => unknown)({ toolName, args, requestContext: values });
  } catch {
    return true;
  }
}

/** Mastra respells a key that a model could not call, and also accepts a tool's `id`. */
function toolCalled(tools: Readonly<Record<string, MastraTool>>, name: string): object | undefined {
  const respelled = (key: string): string =>
    key
      .replace(/[^\w-]/g, "_")
      .replace(/^(?=[\d-])/, "_")
      .slice(0, 63);
  const entries = Object.entries(tools);
  const found =
    entries.find(([key]) => respelled(key) === name) ?? entries.find(([, { id }]) => id === name);
  return found?.[1];
}

function runsHere({ execute, renderOnly, isProviderExecuted }: MastraTool): boolean {
  return typeof execute === "function" && !renderOnly && !isProviderExecuted;
}

function valuesOf(requestContext: Entries | undefined): Values {
  return Object.fromEntries(requestContext?.entries() ?? []);
}
