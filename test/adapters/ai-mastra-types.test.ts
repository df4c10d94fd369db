import { expect, test } from "vitest";
import { typeErrors } from "../support/type-check.js";

const prelude = `
import type { ActionRuntime } from "actionrail";
import { z } from "zod";
declare const rail: ActionRuntime;
const inputSchema = z.object({ amount: z.number() });
const execute = async ({ amount }: { amount: number }) => ({ refunded: amount });
`;

const ai = `${prelude}
import * as adapter from "actionrail/ai";
import { generateText, streamText, tool, ToolLoopAgent, type LanguageModel, type ModelMessage } from "ai";
declare const model: LanguageModel;
const tools = await adapter.guard(rail, { refund: tool({ inputSchema, execute }) }, {
  context: ({ user }: { user: string }) => ({ customer_id: user }),
});
const settings = { model, tools, toolApproval: adapter.toolApproval, runtimeContext: { user: "ana" } };
new ToolLoopAgent(settings);
adapter.heldCalls(await streamText({ ...settings, prompt: "" }).content);
const result = await generateText({ ...settings, prompt: "" });
const part = await adapter.approve(rail, adapter.heldCalls(result.content)[0]!, { by: "dana" });
export const answer: ModelMessage = { role: "tool", content: [part] };
export const refunded: number = result.staticToolResults[0]!.output.refunded;
// @ts-expect-error
result.staticToolResults[0]!.output.other;
`;

const mastra = `${prelude}
import type { Agent } from "@mastra/core/agent";
import type { RequestContext } from "@mastra/core/request-context";
import { createTool } from "@mastra/core/tools";
import { guard, heldCall, reject } from "actionrail/mastra";
declare const agent: Agent, requestContext: RequestContext<{ user: string }>;
const refund = createTool({ id: "refund", description: "", inputSchema, execute });
const tools = guard(rail, { refund }, { context: (values) => ({ customer_id: values["user"] }) });
export const same: typeof refund = tools.refund;
// @ts-expect-error
await tools.refund.execute?.({ amount: "1" });
for await (const chunk of (await agent.stream("")).fullStream) {
  if (chunk.type !== "tool-call-approval") continue;
  await agent.declineToolCall(await reject(rail, await heldCall(tools, chunk, requestContext), { by: "dana" }));
}
`;

test("guarded tools keep their types, and the helpers fit the frameworks", () => {
  expect(typeErrors({ "ai.ts": ai, "mastra.ts": mastra })).toEqual([]);
});
