// The parts of the Claude Agent SDK's documented shapes that we use. It is not a dependency.

/** What `tool()` returns. */
export interface ClaudeTool {
  readonly name: string;
  /** A validator for each argument. */
  readonly inputSchema: object;
  readonly handler: (args: never, extra: unknown) => Promise<unknown>;
}

export interface HookInput {
  readonly hook_event_name: string;
  readonly session_id?: string;
  /** Set within a subagent. */
  readonly agent_id?: string;
  readonly tool_name?: string;
  readonly tool_input?: unknown;
  readonly tool_use_id?: string;
}

export interface HookOutput {
  hookSpecificOutput?: {
    hookEventName: "PreToolUse";
    permissionDecision: "deny" | "ask";
    permissionDecisionReason: string;
  };
}

export type Hook = (
  input: HookInput,
  toolUseID: string | undefined,
  options: { signal: AbortSignal },
) => Promise<HookOutput>;

export interface HookMatcher {
  hooks: Hook[];
  /** In seconds. */
  timeout?: number;
  onFailure?: "block";
}

export type Permission =
  | { behavior: "allow"; updatedInput?: Record<string, unknown> }
  | { behavior: "deny"; message: string };

export interface PermissionOptions {
  signal: AbortSignal;
  toolUseID: string;
}

export type CanUseTool<Options = PermissionOptions> = (
  toolName: string,
  input: Record<string, unknown>,
  options: Options,
) => Promise<Permission>;
