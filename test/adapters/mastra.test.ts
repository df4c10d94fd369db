import { Agent } from "@mastra/core/agent";
import { Mastra } from "@mastra/core/mastra";
import { RequestContext } from "@mastra/core/request-context";
import { InMemoryStore } from "@mastra/core/storage";
import { MastraLanguageModelV2Mock } from "@mastra/core/test-utils/llm-mock";
import { createTool, webSearchTool } from "@mastra/core/tools";
import { approve, guard, heldCall, reject } from "actionrail/mastra";
import { tool as sdkTool } from "ai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { testContext } from "./context-suite.js";
import { modelCalling } from "./mock-model.js";
import {
  alice,
  bob,
  by,
  inCents,
  large,
  MARKER,
  refundSchema,
  refundShop,
  small,
} from "./refund-shop.js";

const usage = { inputTokens: 1, outputTokens: 1, totalTokens: 2 };
const finish = (finishReason) => ({ finishReason, usage });
const HELD = /^Held for human review/;
const contextOf = (values) => new RequestContext(Object.entries(values));
const refundTool = (more) =>
  createTool({ id: "refund", description: "Refunds", inputSchema: refundSchema, ...more });

function agentCalling(tools, calls, toolName) {
  const { model, prompts } = modelCalling(MastraLanguageModelV2Mock, finish, calls, toolName);
  const agent = new Agent({ id: "support", name: "Support", instructions: "Help.", model, tools });
  new Mastra({ agents: { agent }, storage: new InMemoryStore(), logger: false });
  return { agent, prompts };
}

describe.each(["generate", "stream"])("%s", (method) => {
  async function turn(tools, calls, { ctx = alice, name = "issue_refund", ...settings } = {}) {
    const { agent, prompts } = agentCalling(tools, calls, name);
    const requestContext = contextOf(ctx);
    const resume = (verb) => async (options) =>
      outcomeOf(await agent[method === "generate" ? `${verb}Generate` : verb](options));

    async function outcomeOf(result) {
      let suspended = result.finishReason === "suspended" ? result : undefined;
      for await (const chunk of result.fullStream ?? [])
        if (chunk.type === "tool-call-approval") suspended = chunk;
      return {
        told: prompts
          .at(-1)
          .filter(({ role }) => role === "tool")
          .flatMap(({ content }) => content.map(({ output }) => output.value ?? output.reason)),
        held: suspended && (await heldCall(tools, suspended, requestContext)),
        yes: resume("approveToolCall"),
        no: resume("declineToolCall"),
      };
    }
    return outcomeOf(await agent[method]("Refund my order.", { requestContext, ...settings }));
  }

  async function setUp(toolOf = () => ({}), options) {
    const shop = await refundShop();
    const issue_refund = refundTool({ execute: shop.refund, ...toolOf(shop) });
    const tools = guard(shop.rail, { issue_refund }, options);
    return { shop, rail: shop.rail, ask: (calls, more) => turn(tools, calls, more) };
  }

  const idsOf = ({ runId, toolCallId }) => ({ runId, toolCallId });

  test("an allowed call runs", async () => {
    const { shop, ask } = await setUp();
    expect(await ask([small])).toMatchObject({ told: [{ refunded: 20 }], held: undefined });
    expect(shop.refunds).toEqual([small]);
  });

  test.each([
    ["a stranger's order", (shop) => (shop.order.owners = [MARKER])],
    ["a Source that fails", (shop) => (shop.down = true)],
  ])("for %s the model gets the message alone, past the output's schema", async (_, spoil) => {
    const { shop, ask } = await setUp(() => ({
      outputSchema: z.object({ refunded: z.number() }),
      toModelOutput: ({ refunded }) => ({ type: "text", value: refunded.toFixed() }),
    }));
    spoil(shop);
    expect(await ask([small])).toMatchObject({
      told: [await shop.messageFor(small)],
      held: undefined,
    });
    expect(shop.refunds).toEqual([]);
  });

  test("a held call runs once when approved", async () => {
    const { shop, rail, ask } = await setUp();
    const { held, yes } = await ask([large]);
    expect(held).toMatchObject({ toolName: "issue_refund", args: large });
    expect([shop.refunds, shop.outcomes]).toEqual([[], ["hold"]]);
    const answer = await approve(rail, JSON.parse(JSON.stringify(held)), by);
    expect((await yes(answer)).told).toEqual([{ refunded: 500 }]);
    shop.order.status = "delivered";
    await expect(approve(rail, held, by)).rejects.toThrow("spent");
    expect((await ask([large])).held.approvalId).not.toBe(held.approvalId);
    expect(shop.refunds).toEqual([large]);
  });

  test("of Mastra's own entries, only the resource id makes another call", async () => {
    const { ask } = await setUp();
    const idWith = async (more) =>
      (await ask([large], { ctx: { ...alice, ...more } })).held.approvalId;
    const id = await idWith({});
    expect(await idWith({ mastra__authToken: "fresh" })).toBe(id);
    expect(await idWith({ mastra__resourceId: "someone" })).not.toBe(id);
  });

  test("an approved call is decided again", async () => {
    const { shop, rail, ask } = await setUp();
    const { held, yes } = await ask([large]);
    shop.order.status = "refunded";
    expect((await yes(await approve(rail, held, by))).told).toEqual([await shop.messageFor(large)]);
    expect(shop.refunds).toEqual([]);
  });

  test("a rejection sticks when the rule would now allow", async () => {
    const { shop, rail, ask } = await setUp();
    const { held, no } = await ask([large]);
    shop.order.cap = 1000;
    const rejected = [expect.stringMatching(/reviewer has rejected/)];
    expect((await no(await reject(rail, held, by))).told).toEqual(rejected);
    expect((await ask([large])).told).toEqual(rejected);
    expect(shop.refunds).toEqual([]);
  });

  test("Mastra's approval alone runs nothing", async () => {
    const { shop, ask } = await setUp();
    const { held, yes } = await ask([large]);
    expect((await yes(idsOf(held))).told).toEqual([await shop.messageFor(large)]);
    expect(shop.refunds).toEqual([]);
  });

  test("nor does an approval that the model writes into its call", async () => {
    const { shop, ask } = await setUp();
    const { held, yes } = await ask([{ ...large, resumeData: { approved: true } }]);
    expect((await yes(idsOf(held))).told).toEqual([expect.stringMatching(HELD)]);
    expect(shop.refunds).toEqual([]);
  });

  test("an approval is for one customer, though the calls' ids are the same", async () => {
    const { shop, rail, ask } = await setUp();
    const [hers, his] = [await ask([large]), await ask([large], { ctx: bob })];
    const answer = await approve(rail, hers.held, by);
    expect((await his.yes(idsOf(his.held))).told).toEqual([expect.stringMatching(HELD)]);
    const swapped = await hers.yes({ ...answer, requestContext: contextOf(bob) });
    expect(swapped.told).toEqual([expect.stringMatching(HELD)]);
    expect(shop.refunds).toEqual([]);
  });

  test("parallel duplicates run once", async () => {
    const { shop, ask } = await setUp();
    const { told } = await ask([small, small]);
    expect(told).toEqual(expect.arrayContaining([{ refunded: 20 }, await shop.messageFor(small)]));
    expect(shop.refunds).toEqual([small]);
  });

  test("held duplicates run once on one approval", async () => {
    const { shop, rail, ask } = await setUp((shop) => ({
      execute: async (args) => shop.refunds.push(args),
    }));
    const first = await ask([large, large]);
    const second = await first.yes(await approve(rail, first.held, by));
    expect((await second.yes(idsOf(second.held))).told).toEqual([1, expect.stringMatching(HELD)]);
    expect(shop.refunds).toEqual([large]);
  });

  test("the rules, the reviewer and the tool see the same parsed values", async () => {
    const { shop, rail, ask } = await setUp(() => ({ inputSchema: inCents }));
    const { held, yes } = await ask([{ ...large, amount: 5, memo: null, extra: 1 }]);
    expect(held.args).toEqual(large);
    await yes(await approve(rail, held, by));
    expect(shop.refunds).toEqual([large]);
  });

  test.each([
    ["requireApproval", { requireApproval: true }],
    [
      "requireApproval function",
      { requireApproval: (_, { requestContext }) => "customer_id" in requestContext },
    ],
    ["needsApprovalFn", { needsApprovalFn: () => true }],
  ])("a tool's own %s still pauses", async (_, own) => {
    const { rail, refund, refunds } = await refundShop();
    const issue_refund = Object.assign(refundTool({ execute: refund }), own);
    const { held, yes } = await turn(guard(rail, { issue_refund }), [small]);
    expect([held.approvalId, refunds]).toEqual([undefined, []]);
    await yes(await approve(rail, held, by));
    expect(refunds).toEqual([small]);
  });

  test("a tool of the AI SDK is guarded, and keeps its needsApproval", async () => {
    const { rail, refund, refunds } = await refundShop();
    const needsApproval = ({ amount }) => amount === 20;
    const tools = guard(rail, {
      issue_refund: sdkTool({ inputSchema: refundSchema, needsApproval, execute: refund }),
    });
    expect((await turn(tools, [small])).held).toMatchObject({ approvalId: undefined });
    const { held, yes } = await turn(tools, [large]);
    await yes(await approve(rail, held, by));
    expect(refunds).toEqual([large]);
  });

  test.each([true, ({ toolName }) => toolName === "issue_refund"])(
    "the run's requireToolApproval (%s) is not skipped",
    async (requireToolApproval) => {
      const { shop, ask } = await setUp();
      expect((await ask([small], { requireToolApproval })).told).toEqual([
        expect.stringContaining("requireToolApproval"),
      ]);
      expect(shop.refunds).toEqual([]);
    },
  );

  test("a generator tool keeps its lock until it ends", async () => {
    const { shop, ask } = await setUp((shop) => ({
      async *execute(args) {
        yield "working";
        yield await shop.refund(args);
      },
    }));
    expect((await ask([small, small])).told).toContainEqual({ refunded: 20 });
    expect(shop.refunds).toEqual([small]);
  });

  test("a key that Mastra respells still finds its request", async () => {
    const { rail, refund, refunds } = await refundShop();
    const tools = guard(
      rail,
      { "shop.issue_refund": refundTool({ execute: refund }) },
      { prefix: "shop." },
    );
    const { held, yes } = await turn(tools, [large], { name: "shop_issue_refund" });
    await yes(await approve(rail, held, by));
    expect(refunds).toEqual([large]);
  });

  testContext(setUp);
});

test("a tool still writes to the stream", async () => {
  const { rail } = await refundShop();
  const execute = (_, { writer }) => writer.custom({ type: "data-progress", data: "working" });
  const { agent } = agentCalling(
    guard(rail, { issue_refund: refundTool({ execute }) }),
    [small],
    "issue_refund",
  );
  const { fullStream } = await agent.stream("Refund.", { requestContext: contextOf(alice) });
  const chunks = [];
  for await (const chunk of fullStream) chunks.push(chunk);
  expect(chunks).toContainEqual(
    expect.objectContaining({ type: "data-progress", data: "working" }),
  );
});

test("a direct call is checked on parsed values, which the tool gets", async () => {
  const { rail, refund, refunds } = await refundShop();
  const original = refundTool({ inputSchema: inCents, execute: refund });
  const { issue_refund } = guard(rail, { issue_refund: original });
  const call = (amount) =>
    issue_refund.execute({ order_id: "A1", amount }, { requestContext: contextOf(alice) });
  await expect(call(5)).rejects.toMatchObject({ status: "held", approvalId: expect.any(String) });
  expect(await call("1")).toMatchObject({ error: true });
  await call(1);
  expect(refunds).toEqual([{ order_id: "A1", amount: 100 }]);
  expect(original.inputSchema).toBe(issue_refund.inputSchema);
});

test("a request that heldCall itself files is reported, and only once", async () => {
  const { rail, refund, outcomes } = await refundShop();
  const tools = guard(rail, { issue_refund: refundTool({ execute: refund }) });
  const run = { runId: "r", payload: { toolCallId: "c", toolName: "issue_refund", args: large } };
  const { approvalId } = await heldCall(tools, run, contextOf(alice));
  expect(approvalId).toEqual(expect.any(String));
  expect(await heldCall(tools, run, contextOf(alice))).toMatchObject({ approvalId });
  expect(outcomes).toEqual(["hold"]);
});

test("heldCall refuses a run that is not suspended", async () => {
  await expect(heldCall({}, { runId: "r" }, undefined)).rejects.toThrow("not waiting");
});

describe("at the start", () => {
  const execute = async () => 1;
  const provided = { type: "provider", id: "vendor.refund", args: {}, inputSchema: refundSchema };

  test.each([
    [
      "a tool that has the name only as its id",
      { refund: refundTool({ id: "issue_refund", execute }) },
      "does not have",
    ],
    [
      "a missing argument",
      { issue_refund: refundTool({ inputSchema: refundSchema.omit({ amount: true }), execute }) },
      "argument `amount`",
    ],
    ["a tool that the client runs", { issue_refund: refundTool() }, "cannot be stopped"],
    [
      "a tool that the client renders",
      { issue_refund: refundTool({ renderOnly: true }) },
      "cannot be stopped",
    ],
    ["a provider's tool", { issue_refund: { ...provided, execute } }, "cannot be stopped"],
    ["a copy of a tool", { issue_refund: { ...refundTool({ execute }) } }, "is a copy"],
  ])("it refuses %s", async (_, tools, message) => {
    const { rail } = await refundShop();
    expect(() => guard(rail, tools)).toThrow(message);
  });

  test("names and schemas stay, and so do the originals", async () => {
    const original = refundTool({ execute });
    const tools = guard((await refundShop()).rail, {
      issue_refund: original,
      provided,
      search: webSearchTool,
    });
    expect(Object.keys(tools)).toEqual(["issue_refund", "provided", "search"]);
    expect(tools.search).toBe(webSearchTool);
    expect(tools.issue_refund).toMatchObject({ id: "refund", description: "Refunds" });
    expect(tools.issue_refund.inputSchema).toBe(original.inputSchema);
    expect(await original.execute(large)).toBe(1);
  });
});

test("a tool keeps its lock until the operation that a background task adopts has ended", async () => {
  const { rail, refund, refunds } = await refundShop();
  const execute = (args, { background }) => (
    background.adopt({ completion: refund(args) }),
    "begun"
  );
  const { issue_refund } = guard(rail, { issue_refund: refundTool({ execute }) });
  const adopted = [];
  const background = { adopt: ({ completion }) => adopted.push(completion) };
  const call = () => issue_refund.execute(small, { requestContext: contextOf(alice), background });
  await Promise.allSettled([call(), call()]);
  expect([await Promise.all(adopted), refunds]).toEqual([[{ refunded: 20 }], [small]]);
});
