import { simulateReadableStream } from "ai";
import { expect, onTestFinished } from "vitest";
import { MARKER } from "./refund-shop.js";

/**
 * A model in the AI SDK's shape that makes the calls in its first step, and then stops. `finish`
 * gives the `finishReason` and `usage`, which each version of that shape spells its own way.
 */
export function modelCalling(MockModel, finish, calls, toolName) {
  const prompts = [];
  const respond = ({ prompt }) => {
    const content = (prompts.push(prompt) === 1 ? calls : []).map((input, i) => ({
      type: "tool-call",
      toolCallId: `call-${i}`,
      toolName,
      input: JSON.stringify(input),
    }));
    return { content, warnings: [], ...finish(content.length ? "tool-calls" : "stop") };
  };
  const model = new MockModel({
    doGenerate: async (request) => respond(request),
    async doStream(request) {
      const { content, finishReason, usage } = respond(request);
      const chunks = [...content, { type: "finish", finishReason, usage }];
      return { stream: simulateReadableStream({ chunks }) };
    },
  });
  onTestFinished(() => expect(JSON.stringify(prompts)).not.toContain(MARKER));
  return { model, prompts };
}
