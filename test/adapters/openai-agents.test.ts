import { setTimeout as sleep } from "node:timers/promises";
import {
  Agent,
  mcpToFunctionTool,
  run,
  RunContext,
  RunState,
  setTracingDisabled,
  tool,
  toolNamespace,
  webSearchTool,
} from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { trustedContext } from "actionrail";
import { approve, guard, heldCalls, reject } from "actionrail/openai-agents";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { alice as context, by, MARKER, receipt, refundShop } from "./refund-shop.js";

setTracingDisabled(true);

const parameters = z.object({
  order_id: z.string().trim(),
  amount: z.number(),
  reason: z.string().optional(),
});
const jsonSchema = JSON.parse(JSON.stringify(z.toJSONSchema(parameters)));
const small = { order_id: "A1", amount: 20, reason: null };
const large = { ...small, amount: 500 };

async function setUp(calls, { own, options, arrange = (tools) => tools, namespace } = {}) {
  const shop = await refundShop();
  const refund = tool({
    name: "issue_refund",
    description: "",
    parameters,
    execute: shop.refund,
    ...own,
  });
  const model = new ScriptedModel([
    calls.map((args, i) => functionCall("issue_refund", args, { callId: `c${i}`, namespace })),
    ...Array.from({ length: 3 }, () => [assistantMessage("done")]),
  ]);
  const tools = guard(shop.rail, arrange([refund]), options);
  const agent = new Agent({ name: "Support", model, tools });
  const told = () =>
    model.lastCall.request.input
      .filter(({ type }) => type === "function_call_result")
      .map(({ output }) => output.text);
  const start = () => run(agent, "Refund it", { context });
  return { ...shop, shop, agent, model, told, start };
}

async function paused(args = large, settings) {
  const world = await setUp([args], settings);
  const { state, interruptions } = await world.start();
  const [held] = heldCalls(state);
  return { ...world, state, held, item: interruptions[0] };
}

describe("a call", () => {
  test("that is allowed runs on the parsed arguments", async () => {
    const { start, refunds, told } = await setUp([{ ...small, order_id: " A1 " }]);
    await start();
    expect(refunds).toStrictEqual([{ order_id: "A1", amount: 20 }]);
    expect(told()).toEqual([receipt(small)]);
  });

  test("runs on the very values that were checked, though each parse gives others", async () => {
    let parses = 0;
    const amount = z.number().overwrite(() => ++parses * 100);
    const { start, refunds } = await setUp([small], {
      own: { parameters: parameters.extend({ amount }) },
    });
    await start();
    expect(refunds).toEqual([{ order_id: "A1", amount: 200 }]);
  });

  test("that is blocked is decided once, and the model gets only the message", async () => {
    const args = { order_id: "THEIRS", amount: 20 };
    const { start, rail, refunds, told, model, outcomes } = await setUp([args]);
    expect((await start()).interruptions).toEqual([]);
    expect(outcomes).toEqual(["block"]);
    expect(refunds).toEqual([]);
    expect(told()).toEqual([(await rail.decide("issue_refund", args, context)).modelMessage]);
    expect(JSON.stringify(model.calls)).not.toContain(MARKER);
  });

  test("is blocked without ending the run where the tool has an output schema", async () => {
    const { start, told } = await setUp([{ ...small, order_id: "THEIRS" }], {
      own: { outputSchema: z.object({ id: z.string() }) },
    });
    expect((await start()).finalOutput).toBe("done");
    expect(JSON.parse(told()[0])).toMatch(/^Blocked/);
  });

  test("is blocked without the error of a Source that fails", async () => {
    const { start, shop, told, model } = await setUp([small]);
    shop.down = true;
    await start();
    expect(told()).toEqual([expect.stringContaining("could not be verified")]);
    expect(JSON.stringify(model.calls)).not.toContain(MARKER);
  });

  test("that fails the schema gets the SDK's own error", async () => {
    const { start, refunds, told, outcomes } = await setUp([{ ...small, amount: "20" }]);
    await start();
    expect([refunds, outcomes]).toEqual([[], []]);
    expect(told()).toEqual([expect.stringContaining("An error occurred")]);
  });

  test("that is not JSON pauses without a request, and cannot run", async () => {
    const { agent, state, held, item, refunds, told } = await paused("{");
    expect(held).toBeUndefined();
    state.approve(item);
    await run(agent, state);
    expect(refunds).toEqual([]);
    expect(told()).toEqual([expect.stringContaining("valid JSON")]);
  });

  test("is checked for types where the schema is plain JSON Schema", async () => {
    const { start, refunds, told } = await setUp([{ order_id: "A1", amount: "20" }], {
      own: { strict: false, parameters: jsonSchema },
    });
    await start();
    expect(refunds).toEqual([]);
    expect(told()).toEqual([expect.stringMatching(/^Blocked/)]);
  });

  test("runs once when it is made twice in one step", async () => {
    const { start, refunds, told } = await setUp([small, small]);
    await start();
    expect(refunds).toHaveLength(1);
    expect(told().sort()).toEqual([expect.stringMatching(/^Blocked/), receipt(small)]);
  });

  test("that times out while it waits for a lock does not run later", async () => {
    const { start, rail, refunds, told } = await setUp([small], {
      own: {
        timeoutMs: 20,
        needsApproval: async () => {
          void rail.execute("issue_refund", small, context, () => sleep(200));
          return false;
        },
      },
    });
    await start();
    await rail.execute("issue_refund", small, context, () => {});
    expect(told()).toEqual([expect.stringContaining("timed out")]);
    expect(refunds).toEqual([]);
  });

  test("that times out while it runs keeps its lock until it ends", async () => {
    const execute = async (args) => (await sleep(300), refund(args));
    const { start, rail, refund, refunds, told } = await setUp([small], {
      own: { timeoutMs: 150, execute },
    });
    await start();
    expect(told()).toEqual([expect.stringContaining("timed out")]);
    expect((await rail.execute("issue_refund", small, context, refund)).status).toBe("blocked");
    expect(refunds).toHaveLength(1);
  });

  test("is guarded in a streamed run", async () => {
    const { agent, rail, refunds } = await setUp([large]);
    const first = await run(agent, "Refund it", { context, stream: true });
    await first.completed;
    expect(refunds).toEqual([]);
    await approve(rail, first.state, heldCalls(first.state)[0], by);
    await (
      await run(agent, first.state, { stream: true })
    ).completed;
    expect(refunds).toHaveLength(1);
  });
});

describe("a hold", () => {
  test("runs once approved, though the raw arguments differ from the parsed", async () => {
    const { agent, rail, state, held, refunds, told } = await paused({
      ...large,
      order_id: " A1 ",
    });
    expect(refunds).toEqual([]);
    await run(agent, await approve(rail, state, held, by));
    expect(refunds).toStrictEqual([{ order_id: "A1", amount: 500 }]);
    expect(told()).toEqual([receipt(large)]);
  });

  test("is settled on a restored state, and a replay does not run", async () => {
    const { agent, rail, state, held, refunds, order, told } = await paused();
    const saved = state.toString();
    const restored = await RunState.fromString(agent, saved);
    const approved = (await approve(rail, restored, held, by)).toString();
    await run(agent, restored);
    expect(refunds).toHaveLength(1);

    order.status = "delivered";
    await expect(approve(rail, await RunState.fromString(agent, saved), held, by)).rejects.toThrow(
      "not pending",
    );
    await run(agent, await RunState.fromString(agent, approved));
    expect(refunds).toHaveLength(1);
    expect(told()).toEqual([expect.stringMatching(/^Held/)]);
  });

  test("stays rejected when the rule would now allow, also for a new call", async () => {
    const { agent, rail, state, held, refunds, order, told, model } = await paused();
    await reject(rail, state, held, by);
    order.cap = 1000;
    await run(agent, state);
    expect(told()).toEqual([expect.stringContaining("rejected")]);
    expect(JSON.stringify(model.calls)).not.toContain(MARKER);
    expect(await agent.tools[0].invoke(new RunContext(context), held.arguments)).toMatch(
      "rejected",
    );
    expect(refunds).toEqual([]);
  });

  test("is blocked if the record changed before the approval", async () => {
    const { agent, rail, state, held, refunds, order, told } = await paused();
    order.status = "refunded";
    await run(agent, await approve(rail, state, held, by));
    expect(refunds).toEqual([]);
    expect(told()).toEqual([expect.stringMatching(/^Blocked/)]);
  });

  test.each([false, true])(
    "is not lifted by the SDK (alwaysApprove: %s)",
    async (alwaysApprove) => {
      const { agent, state, item, refunds, told } = await paused();
      state.approve(item, { alwaysApprove });
      await run(agent, state);
      expect(refunds).toEqual([]);
      expect(told()).toEqual([expect.stringMatching(/^Held/)]);
    },
  );

  test("does not lend its approval to edited arguments", async () => {
    const { agent, rail, state, held, refunds, told } = await paused();
    const text = state.toString().replaceAll(/(amount\\*":)500/g, "$1900");
    const edited = await RunState.fromString(agent, text);
    await expect(approve(rail, edited, held, by)).rejects.toThrow("does not wait");
    await rail.approve(held.approvalId, by);
    edited.approve(edited.getInterruptions()[0]);
    await run(agent, edited);
    expect(refunds).toEqual([]);
    expect(told()).toEqual([expect.stringMatching(/^Held/)]);
  });

  test("does not lend its approval to another customer", async () => {
    const { agent, rail, state, held, refunds, order, told } = await paused();
    order.owners = ["other"];
    const other = new RunContext({ customer_id: "other" });
    const moved = await RunState.fromStringWithContext(agent, state.toString(), other);
    await run(agent, await approve(rail, moved, held, by));
    expect(refunds).toEqual([]);
    expect(told()).toEqual([expect.stringMatching(/^Held/)]);
  });

  test("is settled apart from another in the same step", async () => {
    const { agent, rail, start, refunds } = await setUp([large, { ...large, order_id: "B1" }]);
    const { state } = await start();
    const [first, second] = heldCalls(state);
    await reject(rail, state, first, by);
    await run(agent, await approve(rail, state, second, by));
    expect(refunds).toEqual([{ order_id: "B1", amount: 500 }]);
  });

  test("that two identical calls share is listed once, and runs once", async () => {
    const { agent, rail, start, refunds, told } = await setUp([large, large]);
    const { state } = await start();
    for (const held of heldCalls(state)) await approve(rail, state, held, by);
    await run(agent, state);
    expect(refunds).toHaveLength(1);
    expect(told().sort()).toEqual([expect.stringMatching(/^Blocked/), receipt(large)]);
  });

  test("that was approved elsewhere runs when the state is run again", async () => {
    const { agent, rail, state, held, refunds } = await paused();
    await rail.approve(held.approvalId, by);
    await run(agent, state);
    expect(refunds).toHaveLength(1);
  });

  test("that was settled elsewhere takes the same answer again, and not the other", async () => {
    const { agent, rail, state, held, refunds } = await paused();
    await rail.approve(held.approvalId, by);
    await expect(reject(rail, state, held, by)).rejects.toThrow("approved, not pending");
    await run(agent, await approve(rail, state, held, by));
    expect(refunds).toHaveLength(1);
  });

  test("of an MCP server's tool runs once approved", async () => {
    const sent = [];
    const callTool = async (_, args) => [{ type: "text", text: String(sent.push(args)) }];
    const spec = { name: "issue_refund", inputSchema: jsonSchema };
    const args = { order_id: "A1", amount: 500 };
    const { agent, rail, state, held } = await paused(args, {
      arrange: () => [mcpToFunctionTool(spec, { name: "billing", callTool }, false)],
    });
    const restored = await RunState.fromString(agent, state.toString());
    expect(sent).toEqual([]);
    await run(agent, await approve(rail, restored, held, by));
    expect(sent).toEqual([args]);
  });

  test("is found inside an agent that is used as a tool", async () => {
    const { agent, rail, refunds } = await setUp([large]);
    const model = new ScriptedModel([
      [functionCall("support", { input: "Refund it" }, { callId: "outer" })],
      [assistantMessage("done")],
    ]);
    const tools = [agent.asTool({ toolName: "support", toolDescription: "" })];
    const front = new Agent({ name: "Front", model, tools });
    const { state } = await run(front, "Help", { context });
    await run(front, await approve(rail, state, heldCalls(state)[0], by));
    expect(refunds).toHaveLength(1);
  });

  test("is found for a tool in a namespace", async () => {
    const { agent, rail, state, held, refunds } = await paused(large, {
      namespace: "billing",
      arrange: (tools) => toolNamespace({ name: "billing", description: "Billing", tools }),
    });
    await run(agent, await approve(rail, state, held, by));
    expect(refunds).toHaveLength(1);
  });
});

describe("a tool's own approval", () => {
  test("still pauses an allowed call, and sees the parsed arguments", async () => {
    const needsApproval = async (_, { order_id }) => order_id === "A1";
    const { agent, state, held, item, refunds } = await paused(
      { ...small, order_id: " A1 " },
      { own: { needsApproval } },
    );
    expect([held, refunds]).toEqual([undefined, []]);
    state.approve(item);
    await run(agent, state);
    expect(refunds).toHaveLength(1);
  });

  test("sees a number that is too large for JSON.stringify", async () => {
    const seen = [];
    await paused('{"order_id":"A1","amount":20,"tip":[1e999,-1e999,-0]}', {
      own: {
        strict: false,
        parameters: jsonSchema,
        needsApproval: async (_, { tip }) => seen.push(...tip) > 0,
      },
    });
    expect(seen).toEqual([Infinity, -Infinity, -0]);
  });

  test("is not skipped by a block that lifts before the effect", async () => {
    const { agent, start, shop, refunds, told } = await setUp([small], {
      own: { needsApproval: true },
    });
    shop.down = true;
    agent.on("agent_tool_start", () => (shop.down = false));
    await start();
    expect(refunds).toEqual([]);
    expect(told()).toEqual([expect.stringMatching(/^Blocked/)]);
  });
});

describe("context", () => {
  test("is picked by the option", async () => {
    const options = { context: ({ user }) => ({ customer_id: user.id }) };
    const { agent, refunds } = await setUp([small], { options });
    await run(agent, "Refund it", { context: { user: { id: context.customer_id } } });
    expect(refunds).toHaveLength(1);
  });

  test("is the ambient one where the run has none", async () => {
    const { agent, refunds } = await setUp([small]);
    await trustedContext(context, () => run(agent, "Refund it"));
    expect(refunds).toHaveLength(1);
  });

  test("that cannot be picked blocks the call with fixed text", async () => {
    const options = { context: () => Promise.reject(new Error(MARKER)) };
    const { start, refunds, told } = await setUp([small], { options });
    await trustedContext(context, start);
    expect(refunds).toEqual([]);
    expect(told()).toEqual(["Blocked, and not carried out: the call could not be checked."]);
  });
});

describe("at the start", () => {
  const refund = (more) =>
    tool({ name: "issue_refund", description: "", parameters, execute() {}, ...more });

  test.each([
    ["a missing tool", [], "does not have"],
    ["a prefix", [refund({ name: "billing_issue_refund" })], 'prefix: "billing_"'],
    ["a missing argument", [refund({ parameters: parameters.omit({ amount: true }) })], "`amount`"],
    ["a hosted tool", [webSearchTool({ name: "issue_refund" })], "cannot be stopped"],
    ["a replaced invoke", [{ ...refund(), invoke: async () => "" }], "cannot be stopped"],
  ])("%s is refused", async (_, tools, message) => {
    const { rail } = await refundShop();
    expect(() => guard(rail, tools)).toThrow(message);
  });

  test("names and schemas stay as they are, and the prefix maps the rules", async () => {
    const { rail } = await refundShop();
    const tools = [refund({ name: "billing_issue_refund" }), webSearchTool()];
    const guarded = guard(rail, tools, { prefix: "billing_" });
    expect(JSON.stringify(guarded)).toBe(JSON.stringify(tools));
    expect(await guarded[0].invoke(new RunContext(context), JSON.stringify(large))).toMatch(
      /^Held/,
    );
  });
});
