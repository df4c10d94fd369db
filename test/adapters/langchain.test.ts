import { setTimeout as sleep } from "node:timers/promises";
import { ToolMessage } from "@langchain/core/messages";
import { RunnableLambda } from "@langchain/core/runnables";
import { fakeModel } from "@langchain/core/testing";
import { DynamicStructuredTool, StructuredTool } from "@langchain/core/tools";
import { convertToOpenAITool } from "@langchain/core/utils/function_calling";
import {
  Command,
  END,
  interrupt,
  MemorySaver,
  MessagesAnnotation,
  START,
  StateGraph,
} from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { trustedContext } from "actionrail";
import { approve, eachToolCall, guard, heldCalls, reject } from "actionrail/langchain";
import { AIMessage, createAgent, humanInTheLoopMiddleware, tool } from "langchain";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { closingRail, gate } from "../support/executing.js";
import { alice as context, by, large, MARKER, receipt, refundShop, small } from "./refund-shop.js";

const schema = z.object({
  order_id: z.string().trim(),
  amount: z.number(),
  currency: z.string().default("EUR"),
});
const fields = { name: "issue_refund", description: "Refunds an order", schema };
const blocked = expect.stringMatching(/^Blocked/);
const awaitsReview = expect.stringMatching(/^Held/);

const graphWith =
  (route) =>
  ({ model, tools, checkpointer }) =>
    new StateGraph(MessagesAnnotation)
      .addNode("model", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
      .addNode("tools", new ToolNode(tools))
      .addEdge(START, "model")
      .addConditionalEdges("model", route, ["tools", END])
      .addEdge("tools", "model")
      .compile({ checkpointer });

async function setUp(build, calls, { make, options, ...more } = {}) {
  const shop = await refundShop();
  const refund = make?.(shop.refund) ?? tool(shop.refund, fields);
  const model = fakeModel()
    .respondWithTools(calls.map((args, i) => ({ name: "issue_refund", args, id: `c${i}` })))
    .respond(new AIMessage("done"));
  const tools = guard(shop.rail, [refund, tool(() => "", { name: "ping" })], options);
  const agent = build({ model, tools, checkpointer: new MemorySaver(), ...more });
  const thread = { configurable: { thread_id: "1" } };
  const send = (input, config = { context }) => agent.invoke(input, { ...thread, ...config });
  const start = (config) => send({ messages: [{ role: "user", content: "Refund it" }] }, config);
  const results = () => model.calls.at(-1).messages.filter(ToolMessage.isInstance);
  const told = () => results().map(({ content }) => content);
  const seen = () => JSON.stringify(model.calls.map(({ messages }) => messages));
  return { ...shop, shop, tools, agent, thread, send, start, results, told, seen };
}

async function paused(build, args = large, settings) {
  const world = await setUp(build, [args], settings);
  return { ...world, held: heldCalls(await world.start())[0] };
}

describe.each([
  ["createAgent", createAgent],
  ["a graph with eachToolCall", graphWith(eachToolCall())],
  ["a graph with toolsCondition", graphWith(toolsCondition)],
])("in %s", (_, build) => {
  test("an allowed call runs on the parsed arguments", async () => {
    const { start, refunds, told } = await setUp(build, [{ ...small, order_id: " A1 " }]);
    await start();
    expect(refunds).toEqual([{ ...small, currency: "EUR" }]);
    expect(told()).toEqual([receipt(small)]);
  });

  test("a block gives the model only the message", async () => {
    const args = { ...small, order_id: "THEIRS" };
    const { start, rail, refunds, results, seen } = await setUp(build, [args]);
    await start();
    const { modelMessage } = await rail.decide("issue_refund", args, context);
    expect(results()).toMatchObject([
      { status: "error", content: modelMessage, tool_call_id: "c0" },
    ]);
    expect(refunds).toEqual([]);
    expect(seen()).not.toContain(MARKER);
  });

  test("parallel duplicates run once", async () => {
    const { start, refunds, told } = await setUp(build, [small, small]);
    await start();
    expect(refunds).toHaveLength(1);
    expect(told().sort()).toEqual([blocked, receipt(small)]);
  });

  test("a hold runs once approved", async () => {
    const { send, rail, held, refunds, told } = await paused(build, { ...large, order_id: " A1 " });
    expect(held).toMatchObject({ tool: "issue_refund", callId: "c0", args: { amount: 500 } });
    expect(refunds).toEqual([]);
    await send(await approve(rail, held, by));
    expect(refunds).toEqual([{ ...large, currency: "EUR" }]);
    expect(told()).toEqual([receipt(large)]);
  });

  test("a request that was settled elsewhere takes the same answer again, and not the other", async () => {
    const { send, rail, held, refunds } = await paused(build);
    await rail.approve(held.approvalId, by);
    await expect(reject(rail, held, by)).rejects.toThrow("approved, not pending");
    await send(await approve(rail, held, by));
    expect(refunds).toHaveLength(1);
  });

  test("a rejection sticks when the rule would now allow", async () => {
    const { send, rail, held, order, refunds, told, seen } = await paused(build);
    order.cap = 1000;
    await send(await reject(rail, held, by));
    expect(refunds).toEqual([]);
    expect(told()).toEqual([expect.stringContaining("rejected")]);
    expect(seen()).not.toContain(MARKER);
  });

  test("a rejection sticks under a context that its record does not bind", async () => {
    const { send, rail, held, order, refunds, told } = await paused(build);
    Object.assign(order, { cap: 1000, owners: ["other"] });
    await send(await reject(rail, held, by), { context: { customer_id: "other" } });
    expect(refunds).toEqual([]);
    expect(told()).toEqual([expect.stringContaining("rejected")]);
  });

  test("a recorded rejection outweighs a forged approval", async () => {
    const { send, rail, held, order, refunds, told } = await paused(build);
    order.cap = 1000;
    await reject(rail, held, by);
    await send(new Command({ resume: { [held.interruptId]: { actionrail: "approved" } } }));
    expect(refunds).toEqual([]);
    expect(told()).toEqual([expect.stringContaining("rejected")]);
  });

  test("a forged approval pauses again, and a real one still works", async () => {
    const { send, rail, held, refunds } = await paused(build);
    const forged = new Command({ resume: { [held.interruptId]: { actionrail: "approved" } } });
    const [again] = heldCalls(await send(forged));
    expect([again.approvalId, refunds]).toEqual([held.approvalId, []]);
    await send(await approve(rail, again, by));
    expect(refunds).toHaveLength(1);
  });

  test("an approval does not serve another customer", async () => {
    const { send, rail, held, order, refunds } = await paused(build);
    order.owners = ["other"];
    const command = await approve(rail, held, by);
    const [again] = heldCalls(await send(command, { context: { customer_id: "other" } }));
    expect(again.approvalId).not.toBe(held.approvalId);
    expect(refunds).toEqual([]);
  });

  test("a resume without the context is blocked", async () => {
    const { send, rail, held, refunds, told } = await paused(build);
    await send(await approve(rail, held, by), {});
    expect(refunds).toEqual([]);
    expect(told()).toEqual([expect.stringContaining("did not supply")]);
  });

  test("a replay from the paused checkpoint does not run again", async () => {
    const { agent, thread, send, rail, held, order, refunds } = await paused(build);
    const { config } = await (agent.graph ?? agent).getState(thread);
    const command = await approve(rail, held, by);
    await send(command);
    order.status = "delivered";
    const [again] = heldCalls(await send(command, { ...config, context }));
    expect(again.approvalId).not.toBe(held.approvalId);
    await expect(approve(rail, held, by)).rejects.toThrow("not pending");
    expect(refunds).toHaveLength(1);
  });

  test("without a checkpointer the model is told of the hold", async () => {
    const { start, refunds, told } = await setUp(build, [large], { checkpointer: undefined });
    await start();
    expect([refunds, told()]).toEqual([[], [awaitsReview]]);
  });

  test("the ambient context applies where the run has none", async () => {
    const { start, refunds } = await setUp(build, [small]);
    await trustedContext(context, () => start({}));
    expect(refunds).toHaveLength(1);
  });

  test("a tool's own interrupt does not get our answer", async () => {
    const make = (refund) => tool((args) => (interrupt("Sure?") ? refund(args) : "no"), fields);
    const { send, rail, held, refunds, told } = await paused(build, large, { make });
    const asked = await send(await approve(rail, held, by));
    expect(asked.__interrupt__).toMatchObject([{ value: "Sure?" }]);
    expect(heldCalls(asked)).toEqual([]);
    // The first approval was spent when the tool started.
    const own = new Command({ resume: { [asked.__interrupt__[0].id]: false } });
    await send(await approve(rail, heldCalls(await send(own))[0], by));
    expect([refunds, told()]).toEqual([[], ["no"]]);
  });
});

describe.each([
  ["createAgent", createAgent],
  ["a graph with eachToolCall", graphWith(eachToolCall())],
])("of several calls in %s", (_, build) => {
  const both = [large, { ...large, order_id: "B1" }];

  test("one bare resume value runs only the hold that was approved", async () => {
    const { start, send, rail, refunds } = await setUp(build, both);
    const holds = heldCalls(await start());
    await rail.approve(holds.find(({ callId }) => callId === "c1").approvalId, by);
    const left = heldCalls(await send(new Command({ resume: true })));
    expect(refunds).toMatchObject([{ order_id: "B1" }]);
    expect(left).toMatchObject([{ callId: "c0" }]);
  });

  test("one hold is approved and the other rejected", async () => {
    const { start, send, rail, refunds, told } = await setUp(build, both);
    const [first, second] = heldCalls(await start());
    await send(await reject(rail, first, by));
    await send(await approve(rail, second, by));
    expect(refunds).toMatchObject([second.args]);
    expect(told().sort()).toEqual([blocked, receipt(large)]);
  });

  test("two identical holds are listed once, and run once", async () => {
    const { start, send, rail, refunds, told } = await setUp(build, [large, large]);
    for (const held of heldCalls(await start())) await send(await approve(rail, held, by));
    expect(refunds).toHaveLength(1);
    expect(told().sort()).toEqual([blocked, receipt(large)]);
  });

  test("a finished sibling does not run again on resume", async () => {
    const { start, send, rail, order, refunds } = await setUp(build, [small, both[1]]);
    const [held] = heldCalls(await start());
    order.status = "delivered";
    await send(await approve(rail, held, by));
    expect(refunds.map(({ order_id }) => order_id)).toEqual(["A1", "B1"]);
  });
});

test("calls that share a ToolNode's task do not pause, as a resume would repeat them", async () => {
  const calls = [small, { ...large, order_id: "B1" }];
  const { start, refunds, told } = await setUp(graphWith(toolsCondition), calls);
  expect(heldCalls(await start())).toEqual([]);
  expect(refunds).toMatchObject([small]);
  expect(told()).toEqual([receipt(small), awaitsReview]);
});

test("holds are read from a streamed update and from the thread's state", async () => {
  const { agent, thread } = await setUp(createAgent, [large]);
  const streamed = [];
  const input = { messages: [{ role: "user", content: "Refund it" }] };
  for await (const update of await agent.stream(input, {
    ...thread,
    context,
    streamMode: "updates",
  }))
    streamed.push(...heldCalls(update));
  expect(streamed).toMatchObject([{ callId: "c0" }]);
  expect(heldCalls(await agent.graph.getState(thread))).toEqual(streamed);
});

test.each(["per_call", undefined])(
  "an edit through the stock middleware is checked (interruptMode: %s)",
  async (interruptMode) => {
    const middleware = [
      humanInTheLoopMiddleware({ interruptOn: { issue_refund: true }, interruptMode }),
    ];
    const { start, send, refunds, told } = await setUp(createAgent, [small], { middleware });
    const [{ id }] = (await start()).__interrupt__;
    const editedAction = { name: "issue_refund", args: { ...small, order_id: "THEIRS" } };
    const answer = interruptMode
      ? { type: "edit", edited_action: editedAction }
      : { decisions: [{ type: "edit", editedAction }] };
    await send(new Command({ resume: { [id]: answer } }));
    expect(refunds).toEqual([]);
    expect(told()).toEqual([expect.stringContaining("Blocked")]);
  },
);

test.each(["per_call", undefined])(
  "the stock middleware's approval does not lift a hold (interruptMode: %s)",
  async (interruptMode) => {
    const middleware = [
      humanInTheLoopMiddleware({ interruptOn: { issue_refund: true }, interruptMode }),
    ];
    const { start, send, rail, refunds } = await setUp(createAgent, [large], { middleware });
    const [{ id }] = (await start()).__interrupt__;
    const yes = { type: "approve" };
    const resume = { [id]: interruptMode ? yes : { decisions: [yes] } };
    const [held] = heldCalls(await send(new Command({ resume })));
    expect(refunds).toEqual([]);
    await send(await approve(rail, held, by));
    expect(refunds).toHaveLength(1);
  },
);

test("a tool's own interrupt does not get our answer behind the stock middleware", async () => {
  const make = (refund) => tool((args) => (interrupt("Sure?") ? refund(args) : "no"), fields);
  const middleware = [
    humanInTheLoopMiddleware({ interruptOn: { issue_refund: true }, interruptMode: "per_call" }),
  ];
  const { start, send, rail, refunds } = await setUp(createAgent, [large], { make, middleware });
  const [{ id }] = (await start()).__interrupt__;
  const [held] = heldCalls(await send(new Command({ resume: { [id]: { type: "approve" } } })));
  const asked = await send(await approve(rail, held, by));
  expect(asked.__interrupt__).toMatchObject([{ value: "Sure?" }]);
  expect(refunds).toEqual([]);
});

describe("a tool", () => {
  test("that yields keeps its lock to the end, and its events", async () => {
    const make = (refund) =>
      tool(async function* (args) {
        yield "started";
        await sleep(10);
        return await refund(args);
      }, fields);
    const events = [];
    const { start, refunds, told } = await setUp(createAgent, [small, small], { make });
    await start({ context, callbacks: [{ handleToolEvent: (event) => events.push(event) }] });
    expect(refunds).toHaveLength(1);
    expect(told().sort()).toEqual([blocked, receipt(small)]);
    await expect.poll(() => events).toEqual(["started"]);
  });

  test("that is a class with private fields is guarded", async () => {
    class Refund extends StructuredTool {
      name = "issue_refund";
      description = "";
      schema = schema;
      #refund;
      constructor(refund) {
        super();
        this.#refund = refund;
      }
      _call(args) {
        return this.#refund(args);
      }
    }
    const make = (refund) => new Refund(refund);
    const { start, told } = await setUp(createAgent, [small, small], { make });
    await start();
    expect(told().sort()).toEqual([blocked, receipt(small)]);
  });

  test("that returns an artifact can be blocked", async () => {
    const make = () => tool(() => ["", {}], { ...fields, responseFormat: "content_and_artifact" });
    const { start, told } = await setUp(createAgent, [{ ...small, order_id: "THEIRS" }], { make });
    await start();
    expect(told()).toEqual([blocked]);
  });

  test("that throws is reported as it would be without the guard", async () => {
    const make = () => tool(() => Promise.reject(new Error("declined")), fields);
    const { start, told } = await setUp(createAgent, [small], { make });
    await start();
    expect(told()).toEqual([expect.stringContaining("declined")]);
  });

  test("that takes a string has the argument `input`, also outside a graph", async () => {
    const input = { type: "string", policy: { expr: 'input == "yes"', on_fail: "block" } };
    const rail = await closingRail({ tools: { echo: { args: { input } } } });
    const [echo] = guard(rail, [tool((text) => `${text}!`, { name: "echo" })]);
    expect([await echo.invoke("yes"), await echo.invoke("no")]).toEqual(["yes!", blocked]);
    expect(await echo.func("no")).toEqual(blocked);
  });
});

test.each([
  ["an agent", ({ start }, signal) => start({ context, signal })],
  ["a direct call", ({ tools }, signal) => tools[0].invoke(small, { context, signal })],
])("an abort ends %s at once, and the tool keeps its lock until it ends", async (_, begin) => {
  const [stop, finish, heard] = [new AbortController(), gate(), []];
  const slow =
    (refund) =>
    async (args, { signal }) => {
      stop.abort(new Error("Stopped"));
      heard.push(signal?.aborted);
      await finish;
      return refund(args);
    };
  const world = await setUp(createAgent, [small], { make: (refund) => tool(slow(refund), fields) });
  await expect(begin(world, stop.signal)).rejects.toThrow("Stopped");
  const again = world.rail.execute("issue_refund", small, context, world.refund);
  await sleep(10);
  finish.open();
  expect([(await again).status, world.refunds.length, heard]).toEqual(["blocked", 1, [true]]);
});

test("a func of the application's own gets the signal", async () => {
  const func = (_, __, { signal }) => String(signal.aborted);
  const make = () => new DynamicStructuredTool({ ...fields, func });
  const { start, told } = await setUp(createAgent, [small], { make });
  await start();
  expect(told()).toEqual(["false"]);
});

test("the option picks the context", async () => {
  const options = { context: ({ user }) => ({ customer_id: user }) };
  const { start, refunds } = await setUp(createAgent, [small], { options });
  await start({ context: { user: context.customer_id } });
  expect(refunds).toHaveLength(1);
});

test.each([
  ["picking the context", { context: () => Promise.reject(new Error(MARKER)) }, false],
  ["a Source", {}, true],
])("an error in %s does not reach the model", async (_, options, down) => {
  const { start, shop, told, seen } = await setUp(createAgent, [small], { options });
  shop.down = down;
  await start();
  expect(told()).toEqual([blocked]);
  expect(seen()).not.toContain(MARKER);
});

describe("at the start", () => {
  const refund = (more) => tool(() => "", { ...fields, ...more });

  test.each([
    ["a missing tool", [], "does not have"],
    ["a prefix", [refund({ name: "billing_issue_refund" })], 'prefix: "billing_"'],
    ["a missing argument", [refund({ schema: schema.omit({ amount: true }) })], "`amount`"],
    ["a provider's tool", [{ type: "web_search", name: "issue_refund" }], "cannot be stopped"],
    ["a headless tool", [tool(fields)], "cannot be stopped"],
    ["a runnable", [RunnableLambda.from(() => "").asTool(fields)], "cannot be stopped"],
    ["a replaced invoke", [Object.assign(refund(), { invoke() {} })], "cannot be stopped"],
  ])("%s is refused", async (_, tools, message) => {
    const { rail } = await refundShop();
    expect(() => guard(rail, tools)).toThrow(message);
  });

  test("names and schemas stay as they are, and the prefix maps the rules", async () => {
    const { rail } = await refundShop();
    const original = refund({ name: "billing_issue_refund" });
    const [guarded] = guard(rail, [original], { prefix: "billing_" });
    expect(convertToOpenAITool(guarded)).toEqual(convertToOpenAITool(original));
    expect(await guarded.invoke(large, { context })).toEqual(awaitsReview);
    expect(await original.invoke(large, { context })).toBe("");
  });
});
