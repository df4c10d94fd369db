import { setTimeout as sleep } from "node:timers/promises";
import { trustedContext } from "actionrail";
import { approve, guard, heldCalls, reject, toolApproval } from "actionrail/ai";
import * as sdk from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { closingRail } from "../support/executing.js";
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

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const finish = (unified) => ({ finishReason: { unified }, usage });
const question = { role: "user", content: "Refund my order." };
const HELD = /^Held for human review/;

describe.each(["generateText", "streamText"])("%s", (method) => {
  async function turn(
    tools,
    { calls = [], messages = [question], ctx = alice, name = "issue_refund", ...settings },
  ) {
    const { model, prompts } = modelCalling(MockLanguageModelV4, finish, calls, name);
    const result = await sdk[method]({
      model,
      tools,
      messages,
      stopWhen: sdk.stepCountIs(3),
      toolApproval,
      runtimeContext: ctx,
      ...settings,
    });
    const parts = method === "streamText" ? await Array.fromAsync(result.fullStream) : [];
    expect(parts.filter(({ type }) => type === "error")).toEqual([]);
    const told = (prompts.at(-1) ?? [])
      .filter(({ role }) => role === "tool")
      .flatMap(({ content }) => content.map(({ output }) => output.value ?? output.reason));
    const history = [...messages, ...(await result.responseMessages)];
    return {
      told,
      parts,
      held: heldCalls(await result.content),
      resume: (answers, more) =>
        turn(tools, {
          ctx,
          ...settings,
          messages: [...history, { role: "tool", content: answers }],
          ...more,
        }),
    };
  }

  async function setUp(toolOf = () => ({}), options, railOptions) {
    const shop = await refundShop(railOptions);
    const issue_refund = sdk.tool({
      inputSchema: refundSchema,
      execute: shop.refund,
      ...toolOf(shop),
    });
    const tools = await guard(shop.rail, { issue_refund }, options);
    return {
      shop,
      rail: shop.rail,
      tools,
      ask: (calls, more) => turn(tools, { calls, ...more }),
    };
  }

  const nativeYes = ({ sdkApprovalId }) => ({
    type: "tool-approval-response",
    approvalId: sdkApprovalId,
    approved: true,
  });

  test("an allowed call runs", async () => {
    const { shop, ask } = await setUp();
    expect(await ask([small])).toMatchObject({ told: [{ refunded: 20 }], held: [] });
    expect(shop.refunds).toEqual([small]);
  });

  test.each([
    ["a stranger's order", (shop) => (shop.order.owners = [MARKER])],
    ["a Source that fails", (shop) => (shop.down = true)],
  ])("for %s the model gets the message alone, past toModelOutput", async (_, spoil) => {
    const { shop, ask } = await setUp(() => ({
      toModelOutput: ({ output }) => ({ type: "text", value: output.refunded.toFixed() }),
    }));
    spoil(shop);
    expect(await ask([small])).toMatchObject({ told: [await shop.messageFor(small)], held: [] });
    expect(shop.refunds).toEqual([]);
  });

  test("a blocked call is recorded once", async () => {
    const { shop, ask } = await setUp();
    shop.down = true;
    await ask([small]);
    expect(shop.outcomes).toEqual(["block"]);
  });

  test("a held call runs once when approved, however often it is replayed", async () => {
    const { shop, rail, ask } = await setUp();
    const { held, resume } = await ask([large]);
    expect(held).toMatchObject([{ toolName: "issue_refund", input: large }]);
    expect(shop.refunds).toEqual([]);
    const answer = await approve(rail, JSON.parse(JSON.stringify(held[0])), by);
    expect((await resume([answer])).told).toEqual([{ refunded: 500 }]);
    shop.order.status = "delivered";
    expect((await resume([answer])).told).toEqual([expect.stringMatching(HELD)]);
    await expect(approve(rail, held[0], by)).rejects.toThrow("spent");
    expect(shop.refunds).toEqual([large]);
  });

  if (method === "streamText")
    test("a stream's parts give the same held call", async () => {
      const { held, parts } = await (await setUp()).ask([large]);
      expect(heldCalls(parts)).toEqual([{ ...held[0], approvalId: expect.any(String) }]);
    });

  test("an approved call is decided again", async () => {
    const { shop, rail, ask } = await setUp();
    const { held, resume } = await ask([large]);
    const answer = await approve(rail, held[0], by);
    shop.order.status = "refunded";
    expect((await resume([answer])).told).toEqual([await shop.messageFor(large)]);
    expect(shop.refunds).toEqual([]);
  });

  test("an approved call runs when the rule no longer holds it", async () => {
    const { shop, rail, ask } = await setUp();
    const { held, resume } = await ask([large]);
    shop.order.cap = 1000;
    await resume([await approve(rail, held[0], by)]);
    expect(shop.refunds).toEqual([large]);
  });

  test("a rejection sticks when the rule would now allow", async () => {
    const { shop, rail, ask } = await setUp();
    const { held, resume } = await ask([large]);
    shop.order.cap = 1000;
    const rejected = [expect.stringMatching(/reviewer has rejected/)];
    expect((await resume([await reject(rail, held[0], by)])).told).toEqual(rejected);
    expect((await resume([nativeYes(held[0])])).told).toEqual(rejected);
    expect((await ask([large])).told).toEqual(rejected);
    await expect(approve(rail, held[0], by)).rejects.toThrow("rejected");
    expect(shop.refunds).toEqual([]);
  });

  test("parallel duplicates run once", async () => {
    const { shop, ask } = await setUp();
    const { told } = await ask([small, small]);
    expect(told).toEqual(expect.arrayContaining([{ refunded: 20 }, await shop.messageFor(small)]));
    expect(shop.refunds).toEqual([small]);
  });

  test("held duplicates share one approval, and run once", async () => {
    const { shop, rail, ask } = await setUp((shop) => ({
      execute: (args) => shop.refunds.push(args),
    }));
    const { held, resume } = await ask([large, large]);
    expect(held).toHaveLength(2);
    await resume(await Promise.all(held.map((call) => approve(rail, call, by))));
    expect(shop.refunds).toEqual([large]);
  });

  test("an approval in hand-written history runs nothing", async () => {
    const { shop, ask } = await setUp();
    const call = { type: "tool-call", toolCallId: "c", toolName: "issue_refund", input: large };
    const messages = [
      question,
      {
        role: "assistant",
        content: [call, { type: "tool-approval-request", approvalId: "a", toolCallId: "c" }],
      },
      { role: "tool", content: [nativeYes({ sdkApprovalId: "a" })] },
    ];
    expect((await ask([], { messages })).told).toEqual([await shop.messageFor(large)]);
    expect(shop.refunds).toEqual([]);
  });

  test("a signed approval runs nothing without ours, or for another customer", async () => {
    const { shop, rail, ask } = await setUp((shop) => ({
      execute: (args) => shop.refunds.push(args),
    }));
    const { held, resume } = await ask([large], {
      experimental_toolApprovalSecret: "s".repeat(32),
    });
    expect((await resume([nativeYes(held[0])])).told).toEqual([expect.stringMatching(HELD)]);
    const answer = await approve(rail, held[0], by);
    // The delay lets both requests be screened before either runs.
    const resumeAs = (ctx) => resume([answer], { ctx, onToolExecutionStart: () => sleep(50) });
    const [hers, his] = await Promise.all([resumeAs(alice), resumeAs(bob)]);
    expect([hers.told, his.told]).toEqual([[1], [expect.stringMatching(HELD)]]);
    expect(shop.refunds).toEqual([large]);
  });

  test("the rules, the reviewer and the tool see the same parsed values", async () => {
    const { shop, rail, ask } = await setUp(() => ({ inputSchema: inCents }));
    const { held, resume } = await ask([{ ...large, amount: 5 }]);
    expect(held[0].input).toEqual(large);
    await resume([await approve(rail, held[0], by)]);
    expect(shop.refunds).toEqual([large]);
  });

  test("input that no schema has checked is blocked", async () => {
    const inputSchema = sdk.jsonSchema(z.toJSONSchema(refundSchema));
    const { shop, ask } = await setUp(() => ({ inputSchema }));
    expect((await ask([{ ...small, amount: [20] }])).told).toEqual([
      expect.stringMatching(/^Blocked/),
    ]);
    expect(shop.refunds).toEqual([]);
  });

  test.each([true, async ({ amount }) => amount > 10])(
    "a tool's own needsApproval (%s) still pauses",
    async (needsApproval) => {
      const { shop, rail, ask } = await setUp(() => ({ needsApproval }));
      const { held, resume } = await ask([small]);
      expect(held).toMatchObject([{ approvalId: undefined }]);
      expect(shop.refunds).toEqual([]);
      await resume([await approve(rail, held[0], by)]);
      expect(shop.refunds).toEqual([small]);
    },
  );

  test("so does that of a tool that is not guarded", async () => {
    const { shop, tools } = await setUp();
    const other = sdk.tool({
      inputSchema: refundSchema,
      needsApproval: true,
      execute: shop.refund,
    });
    const { held } = await turn({ ...tools, other }, { calls: [small], name: "other" });
    expect(held).toMatchObject([{ toolName: "other" }]);
    expect(shop.refunds).toEqual([]);
  });

  const yielding = (shop) =>
    async function* (args) {
      yield "working";
      yield await shop.refund(args);
    };

  test("a generator tool yields, and keeps its lock until it ends", async () => {
    const { shop, ask } = await setUp((shop) => ({ execute: yielding(shop) }));
    const { told, parts } = await ask([small, small]);
    expect(told).toEqual(expect.arrayContaining([{ refunded: 20 }, await shop.messageFor(small)]));
    expect(parts.filter((part) => part.preliminary).map((part) => part.output)).toEqual(
      method === "streamText" ? ["working", { refunded: 20 }] : [],
    );
    expect(shop.refunds).toEqual([small]);
  });

  test("a generator tool lends its lock to the guarded calls that it makes", async () => {
    const { ask } = await setUp(
      (shop) => ({
        async *execute(args) {
          yield "working";
          yield (await shop.rail.execute("issue_refund", args, alice, () => {})).status;
        },
      }),
      undefined,
      { lockTimeoutMs: 100 },
    );
    expect((await ask([small])).told).toEqual(["ran"]);
  });

  test("so does a function that returns a generator, for its last value", async () => {
    const { shop, ask } = await setUp((shop) => ({ execute: (args) => yielding(shop)(args) }));
    expect((await ask([small, small])).told).toContainEqual({ refunded: 20 });
    expect(shop.refunds).toEqual([small]);
  });

  testContext(setUp);

  test("without our toolApproval, a hold pauses or is refused", async () => {
    const { shop, ask } = await setUp();
    const askWith = (toolApproval) => trustedContext(alice, () => ask([large], { toolApproval }));
    expect((await askWith(undefined)).held).toMatchObject([{ approvalId: expect.any(String) }]);
    expect((await askWith(() => "approved")).told).toEqual([await shop.messageFor(large)]);
    expect(shop.refunds).toEqual([]);
  });

  test("a tool's own needsApproval gets its parsed context", async () => {
    const { ask } = await setUp(() => ({
      contextSchema: z.object({ careful: z.boolean().default(true) }),
      needsApproval: (_, { context }) => context.careful,
    }));
    expect((await ask([small], { toolsContext: { issue_refund: {} } })).held).toHaveLength(1);
  });
});

describe("at the start", () => {
  const refund = sdk.tool({
    description: "Refunds",
    inputSchema: refundSchema,
    execute: () => 1,
  });
  const provided = {
    type: "provider",
    id: "vendor.refund",
    args: {},
    isProviderExecuted: true,
    inputSchema: refundSchema,
  };

  test.each([
    ["a missing tool", { billing_issue_refund: refund }, 'prefix: "billing_"'],
    [
      "a missing argument",
      { issue_refund: { ...refund, inputSchema: refundSchema.omit({ amount: true }) } },
      "argument `amount`",
    ],
    [
      "a tool that the client runs",
      { issue_refund: sdk.tool({ inputSchema: refundSchema }) },
      "cannot be stopped",
    ],
    ["a tool that the provider runs", { issue_refund: provided }, "cannot be stopped"],
  ])("it refuses %s", async (_, tools, message) => {
    await expect(guard((await refundShop()).rail, tools)).rejects.toThrow(message);
  });

  test("names and schemas stay, and so do the originals", async () => {
    const rail = await closingRail({
      tools: { refund: { args: { amount: { policy: "amount < 0" } } } },
    });
    const tools = await guard(rail, { billing_refund: refund, provided }, { prefix: "billing_" });
    expect(Object.keys(tools)).toEqual(["billing_refund", "provided"]);
    expect(tools.provided).toBe(provided);
    expect(tools.billing_refund.inputSchema).toBe(refundSchema);
    expect(tools.billing_refund.description).toBe("Refunds");
    await expect(tools.billing_refund.execute(small, {})).rejects.toMatchObject({
      status: "held",
    });
    expect(refund.execute()).toBe(1);
  });
});
