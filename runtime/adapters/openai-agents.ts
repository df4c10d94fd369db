// The SDK's hooks cannot hold a lock across the effect, so `invoke` is replaced. That hides the tool's
// parser from the runner. We parse in its place, with the two functions that its own runners use.
import type { FunctionTool, RunContext, RunState, RunToolApprovalItem, Tool } from "@openai/agents";
import {
  prepareFunctionToolInput,
  setFunctionToolPreparedInput,
} from "@openai/agents-core/utils/internal";
import type { Review } from "../execute/ledger.js";
import { isObject } from "../values/read.js";
import { Gate, REJECTED, type DiscoveredTool, type Rail, type Stopped } from "./gate.js";
import { withContext, type GuardOptions } from "./picked-context.js";
import { oneForEachRequest, settle } from "./requests.js";

export type { GuardOptions };

/** A call that waits for a reviewer. It is plain data, to be kept beside a serialized state. */
export interface HeldCall {
  readonly approvalId: string;
  readonly tool: string;
  readonly callId: string;
  /** JSON, as the model wrote it. */
  readonly arguments: string;
}

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- a tool's type is invariant in its context
type AnyTool = Tool<any>;
type State = Pick<RunState<unknown, never>, "usage" | "getInterruptions" | "approve" | "reject">;

/** What screening found, by run. `usage` is what a state shares with its contexts, nested ones too. */
const stops = new WeakMap<RunContext["usage"], Map<string, Stopped>>();

/**
 * Gives copies of the tools that run only as the rules allow. It throws if a rule would protect nothing.
 *
 * @example
 * const agent = new Agent({ name: "Support", tools: guard(rail, [issueRefund]) });
 */
export function guard<const Tools extends readonly AnyTool[], Context = unknown>(
  rail: Rail,
  tools: Tools,
  options: GuardOptions<Context> = {},
): { -readonly [Index in keyof Tools]: Tools[Index] } {
  const gate = new Gate(rail, options).discover(tools.map(describe));
  return tools.map((tool) =>
    tool.type === "function" ? guarded(gate, tool as FunctionTool, options) : tool,
  ) as never;
}

/** The interruptions that ActionRail asked for. A state that was read from a string lists none. */
export function heldCalls(state: State): HeldCall[] {
  const calls = state.getInterruptions().flatMap(({ rawItem: call }) => {
    if (call.type !== "function_call") return [];
    const stop = stops.get(state.usage)?.get(keyOf(call.name, call.callId, read(call.arguments)));
    if (stop?.status !== "held") return [];
    const { approvalId } = stop;
    return { approvalId, tool: call.name, callId: call.callId, arguments: call.arguments };
  });
  return oneForEachRequest(calls);
}

/** Approves the request and its interruption, and gives the state to run again. */
export async function approve<Paused extends State>(
  rail: Rail,
  state: Paused,
  held: HeldCall,
  review: Review,
): Promise<Paused> {
  const item = interruptionOf(state, held);
  await settle(rail, held.approvalId, "approved", review);
  state.approve(item);
  return state;
}

/** Rejects the request and its interruption, and gives the state to run again. */
export async function reject<Paused extends State>(
  rail: Rail,
  state: Paused,
  held: HeldCall,
  review: Review,
): Promise<Paused> {
  const item = interruptionOf(state, held);
  await settle(rail, held.approvalId, "rejected", review);
  state.reject(item, { message: REJECTED });
  return state;
}

function interruptionOf(state: State, held: HeldCall): RunToolApprovalItem {
  const item = state
    .getInterruptions()
    .find(
      ({ rawItem: call }) =>
        call.type === "function_call" &&
        call.name === held.tool &&
        call.callId === held.callId &&
        call.arguments === held.arguments,
    );
  if (!item) throw new Error("The state does not wait for this call.");
  return item;
}

function describe(tool: AnyTool): DiscoveredTool {
  if (tool.type !== "function") return { name: tool.name, interceptable: false };
  // Behind an `invoke` that `tool()` did not make, there is no telling what values the effect gets.
  const interceptable = prepareFunctionToolInput(tool, "") !== undefined;
  return { name: tool.name, schema: tool.parameters, interceptable };
}

function guarded<Context>(
  gate: Gate,
  tool: FunctionTool,
  options: GuardOptions<Context>,
): FunctionTool {
  const needsApproval: FunctionTool["needsApproval"] = async (run, raw, callId) => {
    const { result } = prepareFunctionToolInput(tool, jsonOf(raw)) ?? {};
    if (result?.success === false) return tool.needsApproval(run, raw, callId);
    const args: unknown = result ? result.value : raw;
    const screened = await withContext(options, run.context, (ctx) =>
      gate.screen(tool.name, args, ctx),
    );
    const found = stops.getOrInsertComputed(run.usage, () => new Map());
    const key = keyOf(tool.name, callId, raw);
    if (screened.status === "allowed") {
      found.delete(key);
      return tool.needsApproval(run, args as never, callId);
    }
    found.set(key, screened);
    return screened.status === "held";
  };

  const invoke: FunctionTool["invoke"] = async (run, input, details = {}) => {
    const raw = read(input);
    // A block skipped the tool's own approval, so it stands even if the rules would now allow.
    const stop = stops.get(run.usage)?.get(keyOf(tool.name, details.toolCall?.callId, raw));
    if (stop?.status === "blocked") return stop.message;

    const prepared = prepareFunctionToolInput(tool, input);
    const invokeOn = (result = prepared?.result): Promise<unknown> => {
      if (prepared && result) setFunctionToolPreparedInput(details, { ...prepared, result });
      return tool.invoke(run, input, details);
    };
    // The SDK reports the failure in its own way, and does not reach `execute`.
    if (prepared?.result.success === false) return invokeOn();
    const args: unknown = prepared ? prepared.result.value : raw;
    const outcome = await withContext(options, run.context, (ctx) =>
      gate.run(tool.name, args, ctx, (value) => invokeOn({ success: true, value }), {
        signal: details.signal,
      }),
    );
    return outcome.status === "ran" ? outcome.value : outcome.message;
  };

  return { ...tool, needsApproval, invoke };
}

function keyOf(tool: string, callId: string | undefined, raw: unknown): string {
  return jsonOf([tool, callId ?? null, raw]);
}

function read(input: string): unknown {
  try {
    return JSON.parse(input);
  } catch {
    return input;
  }
}

/** The inverse of `JSON.parse`. `JSON.stringify` would turn an amount of 1e999 into null. */
function jsonOf(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(jsonOf).join()}]`;
  if (isObject(value)) {
    const fields = Object.entries(value).map(([key, part]) => `${jsonOf(key)}:${jsonOf(part)}`);
    return `{${fields.join()}}`;
  }
  if (typeof value !== "number") return JSON.stringify(value);
  return Object.is(value, -0) ? "-0" : String(value).replace("Infinity", "1e999");
}
