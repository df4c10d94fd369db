// The Vercel AI SDK. Our types name only what we use of a tool, so they fit any tool set.
import { asSchema, type FlexibleSchema, type ModelMessage, type ToolApprovalResponse } from "ai";
import type { Review } from "../execute/ledger.js";
import { isObject } from "../values/read.js";
import { Gate, REJECTED, type Rail, type Screening, type Stopped } from "./gate.js";
import { contextOf, type GuardOptions } from "./picked-context.js";
import { settle } from "./requests.js";
import { CallStopped, finalOutput } from "./tool-wrapping.js";

export { CallStopped, type GuardOptions };

interface CallOptions {
  readonly toolCallId: string;
  readonly messages: readonly ModelMessage[];
  readonly abortSignal?: AbortSignal;
  /** The context for this one tool. */
  readonly context?: unknown;
}

type NeedsApproval = (input: unknown, call: CallOptions) => boolean | PromiseLike<boolean>;

interface SdkTool {
  readonly inputSchema?: FlexibleSchema<unknown>;
  readonly contextSchema?: FlexibleSchema<unknown>;
  readonly isProviderExecuted?: boolean;
  readonly needsApproval?: boolean | NeedsApproval;
  readonly execute?: (input: unknown, call: CallOptions) => unknown;
}

interface ToolCall {
  readonly toolCallId: string;
  readonly toolName: string;
  input: unknown;
}

/** A call that the SDK has paused. It is plain data: keep it on the server until it is answered. */
export interface HeldCall {
  /** Our request. Undefined if only the tool's own `needsApproval` asked for the pause. */
  readonly approvalId: string | undefined;
  /** The `approvalId` of the SDK's request. */
  readonly sdkApprovalId: string;
  readonly toolName: string;
  readonly input: unknown;
}

type Screen = (
  input: unknown,
  call: CallOptions,
  request: unknown,
  screening?: Screening,
) => Promise<"pause" | "proceed" | Stopped>;

/** By a guarded tool's `needsApproval`, which a copy of the tool keeps. */
const screens = new WeakMap<object, Screen>();
// These two go by the input object. A call's id comes from the model, and can repeat across users.
const runtimeContexts = new WeakMap<object, unknown>();
const approvalIds = new WeakMap<object, string>();

/**
 * Guards copies of the tools. It rejects if a rule would not apply to them.
 *
 * @example
 * const tools = await guard(rail, { issue_refund });
 * await generateText({ model, prompt, tools, toolApproval, runtimeContext: { customer_id } });
 */
export async function guard<Tools extends Record<string, object>, RequestContext = unknown>(
  rail: Rail,
  tools: Tools,
  options: GuardOptions<RequestContext> = {},
): Promise<Tools> {
  const entries = Object.entries<SdkTool>(tools);
  const found = entries.map(async ([name, tool]) => ({
    name,
    schema: await schemaOf(tool),
    interceptable: runsHere(tool),
  }));
  const gate = new Gate(rail, options).discover(await Promise.all(found));
  return Object.fromEntries(
    entries.map(([name, tool]) => [
      name,
      runsHere(tool) ? guardTool(gate, name, tool, options) : tool,
    ]),
  ) as Tools;
}

/** The SDK's `toolApproval` setting. Only through it does `runtimeContext` reach the rules. */
export async function toolApproval(request: {
  readonly toolCall: ToolCall;
  readonly tools: Readonly<Record<string, object>> | undefined;
  readonly toolsContext: unknown;
  readonly runtimeContext: unknown;
  readonly messages: readonly ModelMessage[];
}): Promise<{ type: "user-approval" } | { type: "denied"; reason: string } | undefined> {
  const { toolCall, tools, toolsContext, runtimeContext, messages } = request;
  const tool: SdkTool = tools?.[toolCall.toolName] ?? {};
  if (!tool.needsApproval) return undefined;
  const context = await toolContextOf(tool, toolsContext, toolCall.toolName);
  const call = { toolCallId: toolCall.toolCallId, messages, context };
  const screen = screens.get(tool.needsApproval as object);
  // This setting silences `needsApproval` for every tool, guarded or not.
  if (!screen)
    return (await asks(tool, toolCall.input, call)) ? { type: "user-approval" } : undefined;

  if (isObject(toolCall.input)) {
    // On a resume the input belongs to the history, which another request may be using too.
    const input = { ...toolCall.input };
    runtimeContexts.set(input, runtimeContext);
    toolCall.input = input;
  }
  const answer = await screen(toolCall.input, call, runtimeContext);
  if (answer === "pause") return { type: "user-approval" };
  return answer === "proceed" ? undefined : { type: "denied", reason: answer.message };
}

/** The paused calls in a result's `content`, or among a stream's parts, as the SDK gave them. */
export function heldCalls(parts: readonly { readonly type: string }[]): HeldCall[] {
  type Request = { type: string; approvalId: string; toolCall: ToolCall; isAutomatic?: boolean };
  return (parts as readonly Request[])
    .filter(({ type, isAutomatic }) => type === "tool-approval-request" && !isAutomatic)
    .map(({ approvalId, toolCall: { toolName, input } }) => ({
      approvalId: approvalIds.get(input as object),
      sdkApprovalId: approvalId,
      toolName,
      input,
    }));
}

/** Approves our request, and gives the part of a `tool` message that resumes the call. */
export async function approve(
  rail: Rail,
  held: HeldCall,
  review: Review,
): Promise<ToolApprovalResponse> {
  await settle(rail, held.approvalId, "approved", review);
  return { type: "tool-approval-response", approvalId: held.sdkApprovalId, approved: true };
}

/** Rejects our request, and gives the part of a `tool` message that tells the model. */
export async function reject(
  rail: Rail,
  held: HeldCall,
  review: Review,
): Promise<ToolApprovalResponse> {
  await settle(rail, held.approvalId, "rejected", review);
  return {
    type: "tool-approval-response",
    approvalId: held.sdkApprovalId,
    approved: false,
    reason: REJECTED,
  };
}

function guardTool<RequestContext>(
  gate: Gate,
  name: string,
  tool: SdkTool,
  options: GuardOptions<RequestContext>,
): SdkTool {
  const screen: Screen = async (input, call, request, screening) => {
    // `execute` decides it next, and a hold would be recorded twice.
    if (isResumed(call)) return "pause";
    const picked = await contextOf(options, request);
    const screened =
      "ctx" in picked ? await gate.screen(name, input, picked.ctx, screening) : picked;
    if (screened.status === "blocked") return screened;
    if (screened.status === "allowed") return (await asks(tool, input, call)) ? "pause" : "proceed";
    if (typeof input === "object" && input !== null) approvalIds.set(input, screened.approvalId);
    return "pause";
  };
  const needsApproval: NeedsApproval = async (input, call) => {
    const answer = await screen(input, call, undefined, { runFollowsBlock: true });
    // A block may have lifted by the time of `execute`, so the tool's own setting still counts.
    return typeof answer === "string" ? answer === "pause" : asks(tool, input, call);
  };
  screens.set(needsApproval, screen);

  const trusted = async (input: unknown): Promise<object | undefined> => {
    const picked = await contextOf(options, runtimeContexts.get(input as object));
    return "ctx" in picked ? picked.ctx : stop(picked);
  };
  const run = async (input: unknown, call: CallOptions): Promise<unknown> => {
    const effect = (args: unknown): unknown => finalOutput(tool.execute?.(args, call));
    const ctx = await trusted(input);
    const result = await gate.run(name, input, ctx, effect, { signal: call.abortSignal });
    return result.status === "ran" ? result.value : stop(result);
  };
  async function* stream(input: unknown, call: CallOptions): AsyncGenerator<unknown> {
    const effect = (args: unknown) => tool.execute?.(args, call) as AsyncIterable<unknown>;
    const ctx = await trusted(input);
    yield* gate.stream(name, input, ctx, effect, stop, { signal: call.abortSignal });
  }
  // The SDK looks at what `execute` returns at once, before we may call the tool to find out.
  const yields = Object.prototype.toString.call(tool.execute) === "[object AsyncGeneratorFunction]";
  return { ...tool, needsApproval, execute: yields ? stream : run };
}

function stop(stopped: Stopped): never {
  throw new CallStopped(stopped);
}

function runsHere(tool: SdkTool): boolean {
  return typeof tool.execute === "function" && !tool.isProviderExecuted;
}

async function schemaOf({ inputSchema }: SdkTool): Promise<unknown> {
  return inputSchema && (await asSchema(inputSchema).jsonSchema);
}

async function asks(tool: SdkTool, input: unknown, call: CallOptions): Promise<boolean> {
  return typeof tool.needsApproval === "function"
    ? tool.needsApproval(input, call)
    : Boolean(tool.needsApproval);
}

/** What the SDK would give the tool's `needsApproval` as `context`. */
async function toolContextOf(tool: SdkTool, all: unknown, name: string): Promise<unknown> {
  const given = isObject(all) && Object.hasOwn(all, name) ? all[name] : undefined;
  const checked = tool.contextSchema && (await asSchema(tool.contextSchema).validate?.(given));
  if (checked?.success === false) throw checked.error;
  return checked ? checked.value : given;
}

/** Whether the last message approves this call, and the call has no result yet. */
function isResumed({ toolCallId, messages }: CallOptions): boolean {
  const last = messages.at(-1);
  if (last?.role !== "tool") return false;
  if (last.content.some((part) => part.type === "tool-result" && part.toolCallId === toolCallId))
    return false;
  const approved = last.content.flatMap((part) =>
    part.type === "tool-approval-response" && part.approved ? [part.approvalId] : [],
  );
  return messages.some(
    ({ role, content }) =>
      role === "assistant" &&
      typeof content !== "string" &&
      content.some(
        (part) =>
          part.type === "tool-approval-request" &&
          part.toolCallId === toolCallId &&
          approved.includes(part.approvalId),
      ),
  );
}
