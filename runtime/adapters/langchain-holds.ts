// A hold as a LangGraph interrupt. An answer can wake a call or refuse it, but never authorizes it.
import { AIMessage, ToolMessage, type BaseMessage, type ToolCall } from "@langchain/core/messages";
import type { ToolRunnableConfig } from "@langchain/core/tools";
import { Command, END, interrupt, isGraphInterrupt, Send } from "@langchain/langgraph";
import type { Review } from "../execute/ledger.js";
import { isObject } from "../values/read.js";
import type { Rail } from "./gate.js";
import { oneForEachRequest, settle, type Answer } from "./requests.js";

/** A call that waits for a reviewer. It is plain data. */
export interface HeldCall {
  readonly approvalId: string;
  readonly tool: string;
  readonly callId: string;
  /** As the model wrote them. */
  readonly args: Record<string, unknown>;
  readonly interruptId: string;
}

type Interrupts = readonly { readonly id?: string | undefined; readonly value?: unknown }[];

/** What LangGraph keeps for the running task. It has no public way to look at an answer without taking it. */
interface Scratchpad {
  readonly resume?: readonly unknown[];
  /** The index of the last answer that was taken. */
  readonly interruptCounter?: number;
  readonly currentTaskInput?: unknown;
}

/** The interrupts that ActionRail raised, from a result, a streamed update or a thread's state. */
export function heldCalls(paused: object): HeldCall[] {
  const { __interrupt__: raised, tasks = [] } = paused as {
    __interrupt__?: Interrupts;
    tasks?: readonly { interrupts?: Interrupts }[];
  };
  const interrupts = raised ?? tasks.flatMap((task) => task.interrupts ?? []);
  const calls = interrupts.flatMap(({ id, value }) =>
    id && isObject(value) && isObject(value["actionrail"])
      ? { ...(value["actionrail"] as Omit<HeldCall, "interruptId">), interruptId: id }
      : [],
  );
  return oneForEachRequest(calls);
}

/** Approves the request, and gives the command that resumes this one call. */
export async function approve(rail: Rail, held: HeldCall, review: Review): Promise<Resume> {
  await settle(rail, held.approvalId, "approved", review);
  return resume(held, "approved");
}

/** Rejects the request, and gives the command that resumes this one call. */
export async function reject(rail: Rail, held: HeldCall, review: Review): Promise<Resume> {
  await settle(rail, held.approvalId, "rejected", review);
  return resume(held, "rejected");
}

/** It updates nothing and goes nowhere, so it fits any graph. */
type Resume = Command<unknown, never, never>;

function resume({ interruptId }: HeldCall, answer: Answer): Resume {
  return new Command({ resume: { [interruptId]: { actionrail: answer } } });
}

/**
 * Stands in for `toolsCondition`. It gives each call a task of its own, so that one can pause without
 * the others running again on resume.
 *
 * @example
 * graph.addConditionalEdges("model", eachToolCall("tools"), ["tools", END]);
 */
export function eachToolCall(
  node = "tools",
): (state: { messages: readonly BaseMessage[] }) => Send[] | typeof END {
  return (state) => {
    const calls = openCalls(state.messages);
    return calls.length === 0
      ? END
      : calls.map((call) => new Send(node, { ...state, lg_tool_call: call }));
  };
}

/**
 * Takes our answers, which an `interrupt` in the tool would otherwise get as its own. A rejection is
 * read here too, as the recorded one binds only the same context, and expires.
 */
export function takeAnswers(tool: string, config: ToolRunnableConfig): { rejected: boolean } {
  if (!isAlone(tool, config)) return { rejected: false };
  const { resume: given = [], interruptCounter = -1 } = scratchpadOf(config);
  const answers = given.map((answer) => (isObject(answer) ? answer["actionrail"] : undefined));
  for (let i = interruptCounter + 1; answers[i] === "approved"; i++) interrupt(undefined);
  return { rejected: answers.includes("rejected") };
}

/** Throws the interrupt, or returns where the graph cannot be paused safely. */
export function pause(tool: string, approvalId: string, config: ToolRunnableConfig): void {
  if (!isAlone(tool, config)) return;
  const { id: callId, args } = config.toolCall as ToolCall;
  try {
    // The call is held in spite of any answer so far, so each is passed over.
    for (;;) interrupt({ actionrail: { approvalId, tool, callId, args } });
  } catch (error) {
    // Anything else says that there is no checkpointer.
    if (isGraphInterrupt(error)) throw error;
  }
}

/** A resume starts the task afresh, which would repeat the effect of any other call in it. */
function isAlone(tool: string, config: ToolRunnableConfig): boolean {
  const input = scratchpadOf(config).currentTaskInput;
  const state = isObject(input) ? input : { messages: input };
  const { lg_tool_call: sent, messages } = state;
  const calls = sent ? [sent as ToolCall] : openCalls(Array.isArray(messages) ? messages : []);
  const id = config.toolCall?.id;
  return id !== undefined && calls.length === 1 && calls[0]?.id === id && calls[0].name === tool;
}

/** The calls that a `ToolNode` would run. */
function openCalls(messages: readonly unknown[]): ToolCall[] {
  const answered = new Set(
    messages.filter((one) => ToolMessage.isInstance(one)).map((one) => one.tool_call_id),
  );
  const calls = messages.findLast((one) => AIMessage.isInstance(one))?.tool_calls ?? [];
  return calls.filter(({ id }) => id === undefined || !answered.has(id));
}

function scratchpadOf(config: ToolRunnableConfig): Scratchpad {
  return (config.configurable?.["__pregel_scratchpad"] as Scratchpad | undefined) ?? {};
}
