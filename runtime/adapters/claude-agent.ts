import { internalsOf } from "../action-runtime.js";
import type { Review } from "../execute/ledger.js";
import { currentContext } from "../execute/trusted-context.js";
import { own } from "../values/fields.js";
import { isObject } from "../values/read.js";
import { Leases, type OutsideCall } from "./claude-leases.js";
import type {
  CanUseTool,
  ClaudeTool,
  Hook,
  HookInput,
  HookMatcher,
  HookOutput,
  Permission,
  PermissionOptions,
} from "./claude-types.js";
import { Gate, UNCHECKED, type AdapterOptions, type Rail, type Stopped } from "./gate.js";
import { errorResult } from "./mcp-review.js";
import { offer } from "./requests.js";

export interface HeldCall {
  readonly approvalId: string;
  readonly tool: string;
  readonly args: unknown;
  readonly signal: AbortSignal;
}

export interface ClaudeAgentOptions<Options = PermissionOptions> extends AdapterOptions {
  /** The key under `mcpServers` of the server that gets the tools. */
  readonly server?: string | undefined;
  /** By default, that of the `trustedContext` in which `guard` is called. */
  readonly context?: object | undefined;
  /** Built-in tools and those of other MCP servers that the rules name, as the model sees them. */
  readonly outside?:
    readonly (string | { readonly name: string; readonly inputSchema?: unknown })[] | undefined;
  /** Asks a person about a held call of an in-process tool. Without an answer it stays held. */
  readonly review?:
    | ((call: HeldCall) => Promise<(Review & { readonly approved: boolean }) | undefined>)
    | undefined;
  /** How long a held call that is not put to `review` waits for its review. */
  readonly waitMs?: number | undefined;
  /** How long an outside call keeps its locks if its end is not reported. Ten minutes by default. */
  readonly leaseMs?: number | undefined;
  /** Your own permission prompt. Its answer never settles a hold. */
  readonly canUseTool?: CanUseTool<Options> | undefined;
}

type HookEvent = "PreToolUse" | "PostToolUse" | "PostToolUseFailure" | "Stop" | "SessionEnd";

export interface Guarded<Tools, Options = PermissionOptions> {
  /** For `createSdkMcpServer`. */
  readonly tools: Tools;
  readonly hooks: Record<HookEvent, HookMatcher[]>;
  readonly canUseTool: CanUseTool<Options>;
}

const NOT_PERMITTED = "The application has not permitted this tool.";
const LOOKUP_ALLOWANCE_MS = 60_000;

/**
 * Guards one `query()`: its in-process tools in their handlers, and all others in hooks.
 *
 * @example
 * const { tools, hooks } = guard(rail, [issueRefund], { server: "billing", context });
 */
export function guard<
  Tools extends readonly ClaudeTool[],
  Options extends PermissionOptions = PermissionOptions,
>(rail: Rail, tools: Tools, options: ClaudeAgentOptions<Options> = {}): Guarded<Tools, Options> {
  const { server, review, waitMs = 0, leaseMs = 600_000, outside = [] } = options;
  if (tools.length > 0 && !server)
    throw new TypeError("Set `server` to the key under `mcpServers` that gets these tools.");
  const prefix = `mcp__${server?.replace(/[^\w-]/g, "_")}__`;
  const inProcess = new Map(tools.map((tool) => [prefix + tool.name, tool]));
  const gate = new Gate(rail, { ...options, prefix: [prefix, options.prefix ?? []].flat() });
  gate.discover([
    ...[...inProcess].map(([name, tool]) => ({ name, schema: { properties: shapeOf(tool) } })),
    ...outside.map((tool) =>
      typeof tool === "string" ? { name: tool } : { name: tool.name, schema: tool.inputSchema },
    ),
  ]);
  // The SDK calls back from its own reader, whose surrounding context need not be this query's.
  const ctx = options.context ?? currentContext() ?? {};
  const leases = new Leases(gate, leaseMs);
  const deadlineMs = waitMs + 2 * internalsOf(rail).host.lockTimeoutMs + LOOKUP_ALLOWANCE_MS;

  /** Undefined where the arguments do not fit the schema, which the SDK then refuses itself. */
  async function screen(name: string, tool: ClaudeTool, input: unknown) {
    const args = await parse(shapeOf(tool), input);
    return args && { ...(await gate.screen(name, args, ctx)), args };
  }

  /** Never "allow", which would skip the application's own permissions. */
  async function decide(input: HookInput, id: string | undefined, signal: AbortSignal) {
    const { tool_name: name, tool_input: args, session_id: session, agent_id: agent } = input;
    if (name === undefined || id === undefined) return answer("deny", UNCHECKED.message);
    const tool = inProcess.get(name);
    if (!tool) {
      // Never "ask" either: whatever answered it would start the tool without our record.
      const stop = await admit({ id, name, args, session, agent }, signal);
      return stop ? answer("deny", stop.message) : {};
    }
    const screened = await screen(name, tool, args);
    if (!screened || screened.status === "allowed") return {};
    if (screened.status === "held" && review) return answer("ask", screened.message);
    return screened.status === "held" && waitMs > 0 ? {} : answer("deny", screened.message);
  }

  async function admit(call: OutsideCall, signal: AbortSignal): Promise<Stopped | undefined> {
    await leases.end(({ id }) => id === call.id);
    return leases.begin(call, ctx, { waitMs, signal });
  }

  // A hook that throws or times out may let the call through, so this one does neither.
  const before: Hook = async (input, toolUseID, hook) => {
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), deadlineMs);
    try {
      const signal = AbortSignal.any([hook.signal, late.signal]);
      return await Promise.race([
        decide(input, input.tool_use_id ?? toolUseID, signal),
        new Promise<never>((_, reject) => late.signal.addEventListener("abort", reject)),
      ]);
    } catch {
      return answer("deny", UNCHECKED.message);
    } finally {
      clearTimeout(timer);
    }
  };

  const after: Hook = async (input, toolUseID) => {
    const id = input.tool_use_id ?? toolUseID;
    await leases.end((call) => call.id === id, input.hook_event_name === "PostToolUse");
    return {};
  };

  // A call that something else refused has no hook after it. Subagents may outlast a turn.
  const atEnd: Hook = async ({ hook_event_name: event, session_id: session }) => {
    await leases.end((call) => call.session === session && (event !== "Stop" || !call.agent));
    return {};
  };

  const askApplication: CanUseTool<Options> = async (...request) =>
    (await options.canUseTool?.(...request)) ?? { behavior: "deny", message: NOT_PERMITTED };

  const permitOutside: CanUseTool<Options> = async (name, input, request) => {
    const permission = await askApplication(name, input, request);
    if (permission.behavior !== "allow") return permission;
    // Another hook or the prompt may have changed the arguments, or outlasted the lease.
    const call = { id: request.toolUseID, name, args: permission.updatedInput ?? input };
    const stop = leases.covers(call) ? undefined : await admit(call, request.signal);
    return stop ? { behavior: "deny", message: stop.message } : permission;
  };

  const permit: CanUseTool<Options> = async (name, input, request) => {
    const tool = inProcess.get(name);
    if (!tool) return permitOutside(name, input, request);
    const held = review && (await screen(name, tool, input));
    if (!review || held?.status !== "held") return askApplication(name, input, request);
    const { approvalId, args } = held;
    const reviewed = await review({ approvalId, tool: name, args, signal: request.signal });
    request.signal.throwIfAborted();
    if (reviewed) {
      const { approved, by, note } = reviewed;
      await offer(rail, approvalId, approved === true, { by, note });
    }
    const now = await gate.screen(name, args, ctx);
    if (now.status !== "allowed") return { behavior: "deny", message: now.message };
    return options.canUseTool?.(name, input, request) ?? { behavior: "allow", updatedInput: input };
  };

  const guarded = tools.map((tool) => ({
    ...tool,
    async handler(args: never, extra: { signal?: AbortSignal } | undefined) {
      const run = (copy: never): Promise<unknown> => tool.handler(copy, extra);
      const waiting = { waitMs, signal: extra?.signal };
      const outcome = await gate.run(prefix + tool.name, args, ctx, run, waiting);
      return outcome.status === "ran" ? outcome.value : errorResult(outcome);
    },
  }));

  return {
    tools: guarded as readonly object[] as Tools,
    hooks: {
      PreToolUse: [
        { hooks: [before], timeout: Math.ceil(deadlineMs / 1000) + 10, onFailure: "block" },
      ],
      PostToolUse: [{ hooks: [after] }],
      PostToolUseFailure: [{ hooks: [after] }],
      Stop: [{ hooks: [atEnd] }],
      SessionEnd: [{ hooks: [atEnd] }],
    },
    async canUseTool(name, input, request) {
      const permission = await permit(name, input, request).catch((): Permission => ({
        behavior: "deny",
        message: UNCHECKED.message,
      }));
      if (permission.behavior !== "allow") await leases.end(({ id }) => id === request.toolUseID);
      return permission;
    },
  };
}

function answer(permissionDecision: "deny" | "ask", permissionDecisionReason: string): HookOutput {
  return {
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision,
      permissionDecisionReason,
    },
  };
}

interface Validator {
  readonly "~standard": { validate(value: unknown): Validated | Promise<Validated> };
}

interface Validated {
  readonly value?: unknown;
  readonly issues?: unknown;
}

function shapeOf({ inputSchema }: ClaudeTool): object {
  return "~standard" in inputSchema && "shape" in inputSchema
    ? (inputSchema.shape as object)
    : inputSchema;
}

/** The arguments as the handler will get them. Hooks are given what the model wrote. */
async function parse(shape: object, input: unknown): Promise<object | undefined> {
  const parsed: [string, unknown][] = [];
  for (const [name, field] of Object.entries(shape) as [string, Validator][]) {
    const given = isObject(input) ? own(input, name) : undefined;
    const { value, issues } = await field["~standard"].validate(given);
    if (issues) return undefined;
    if (value !== undefined) parsed.push([name, value]);
  }
  return Object.fromEntries(parsed);
}
