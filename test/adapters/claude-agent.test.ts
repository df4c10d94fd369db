// The SDK is proprietary, so these call the hooks and handlers in its documented order.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { trustedContext } from "actionrail";
import { guard } from "actionrail/claude-agent";
import { sqliteStore } from "actionrail/store";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { closingRail } from "../support/executing.js";
import { folderWith } from "../support/scratch.js";

const SHAPE = { order_id: z.string().trim(), amount: z.number().default(20) };
const DONE = { content: [{ type: "text", text: "done" }] };
const [INSIDE, OUTSIDE] = ["mcp__billing__refund", "mcp__shop__refund"];
const rules = {
  tools: {
    refund: {
      policy: { expr: 'ctx.role != "MARKER-guest"', on_fail: "block" },
      args: {
        order_id: { ground: { checks: [{ source: "db", on_fail: "hold" }] } },
        amount: { policy: ["amount <= 200", { expr: "amount <= 1000", on_fail: "block" }] },
      },
    },
  },
};
const signal = new AbortController().signal;
const allow = async (_, updatedInput) => ({ behavior: "allow", updatedInput });

async function start(options = {}, railOptions = {}) {
  const world = { ran: [], rows: [{ secret: "MARKER" }] };
  const rail = await closingRail(rules, { sources: { db: () => world.rows }, ...railOptions });
  const effect = async (args) => {
    await sleep(10);
    world.ran.push(args);
    world.rows = world.once ? [] : world.rows;
    return DONE;
  };
  const refund = { name: "refund", description: "Refunds", inputSchema: SHAPE, handler: effect };
  const guarded = guard(rail, [refund], {
    server: "billing",
    outside: [OUTSIDE],
    prefix: "mcp__shop__",
    context: { role: "agent" },
    ...options,
  });
  const hook = (event, id, more, hookSignal = signal) => {
    const input = { hook_event_name: event, session_id: "s", tool_use_id: id, ...more };
    return guarded.hooks[event][0].hooks[0](input, id, { signal: hookSignal });
  };
  // Locks belong to the process, so one left open would stall the next test.
  onTestFinished(() => hook("SessionEnd"));
  const before = async (name, input, id, hookSignal) =>
    (await hook("PreToolUse", id, { tool_name: name, tool_input: input }, hookSignal))
      .hookSpecificOutput;

  /** What the model is told. With `prompts`, the tool is not among `allowedTools`. */
  async function call(name, args, { prompts = false, canUseTool = guarded.canUseTool } = {}) {
    const id = crypto.randomUUID();
    let input = { order_id: "A", amount: 20, ...args };
    const answer = await before(name, input, id);
    if (answer?.permissionDecision === "deny") return answer.permissionDecisionReason;
    if (answer?.permissionDecision === "ask" || prompts) {
      const permission = await canUseTool(name, input, { signal, toolUseID: id });
      if (permission.behavior === "deny") return permission.message;
      input = permission.updatedInput;
    }
    const result = await (name === INSIDE
      ? guarded.tools[0].handler(z.object(SHAPE).parse(input), { signal })
      : effect(input));
    await hook("PostToolUse", id);
    return result.content[0].text;
  }
  const requestFor = async (args) =>
    (
      await rail.execute(
        "refund",
        { order_id: "A", amount: 20, ...args },
        { role: "agent" },
        () => {},
      )
    ).approvalId;
  return Object.assign(world, { rail, refund, guarded, hook, before, call, requestFor });
}

describe.each([INSIDE, OUTSIDE])("%s", (name) => {
  test("leaves an allowed call to the application's own permissions", async () => {
    const { before, hook, call, ran } = await start();
    expect(await before(name, { order_id: "A", amount: 5 }, "1")).toBeUndefined();
    await hook("PostToolUse", "1");
    expect(await call(name, {}, { prompts: true })).toMatch("not permitted");
    expect(await call(name)).toBe("done");
    expect(ran).toHaveLength(1);
  });

  test("blocks without repeating a value of the context or a Source", async () => {
    const { call, ran } = await start({ context: { role: "MARKER-guest" } });
    const told = await call(name);
    expect(told).toMatch(/^Blocked/);
    expect(told).not.toContain("MARKER");
    expect(ran).toEqual([]);
  });

  test("runs an approved call once, and no other", async () => {
    const { call, rail, requestFor, ran } = await start();
    expect(await call(name, { amount: 500 })).toMatch(/^Held/);
    await rail.approve(await requestFor({ amount: 500 }), { by: "ann" });
    expect(await call(name, { amount: 501 })).toMatch(/^Held/);
    await Promise.all([call(name, { amount: 500 }), call(name, { amount: 500 })]);
    expect(ran).toEqual([{ order_id: "A", amount: 500 }]);
  });

  test("keeps a rejection, though the rule would now allow", async () => {
    const world = Object.assign(await start(), { rows: [] });
    expect(await world.call(name)).toMatch(/^Held/);
    await world.rail.reject(await world.requestFor(), { by: "ann" });
    world.rows = [{}];
    expect(await world.call(name)).toMatch("rejected");
  });

  test("runs one of two parallel duplicates", async () => {
    const world = Object.assign(await start(), { once: true });
    await Promise.all([world.call(name), world.call(name)]);
    expect(world.ran).toHaveLength(1);
  });

  test("is not approved by a permission prompt", async () => {
    const { call, ran } = await start({ review: async () => undefined, canUseTool: allow });
    expect(await call(name, { amount: 500 }, { prompts: true })).toMatch(/^Held/);
    expect(await call(name, { amount: 500 }, { canUseTool: allow })).toMatch(/^Held/);
    expect(ran).toEqual([]);
  });

  test("decides again on arguments that the prompt has changed", async () => {
    const canUseTool = (_, input) => allow(_, { ...input, amount: input.amount * 10 });
    const { call, ran } = await start({ canUseTool });
    expect(await call(name, { amount: 150 }, { prompts: true })).toMatch(/^Blocked/);
    expect(await call(name, { amount: 2 }, { prompts: true })).toBe("done");
    expect(ran).toEqual([{ order_id: "A", amount: 20 }]);
  });

  test("waits for a reviewer", async () => {
    const { call, rail, requestFor } = await start({ waitMs: 20_000 });
    const waiting = call(name, { amount: 500 });
    await sleep(50);
    await rail.approve(await requestFor({ amount: 500 }), { by: "ann" });
    expect(await waiting).toBe("done");
  });
});

describe("an in-process tool", () => {
  test("keeps its name and schema, and is guarded without the hooks", async () => {
    const { guarded, refund, ran } = await start();
    const [tool] = guarded.tools;
    expect(tool).toEqual({ ...refund, handler: expect.any(Function) });
    expect(await tool.handler({ order_id: "A", amount: 5000 }, {})).toMatchObject({
      isError: true,
    });
    expect(ran).toEqual([]);
  });

  test.each([
    [true, "done"],
    [false, "rejected"],
  ])("is put to `review` with its parsed arguments; approved: %s", async (approved, told) => {
    const review = vi.fn(async () => ({ approved, by: "ann" }));
    const { call } = await start({ review });
    expect(await call(INSIDE, { order_id: " A ", amount: 500, extra: 1 })).toMatch(told);
    expect(review.mock.calls.map(([{ args }]) => args)).toEqual([{ order_id: "A", amount: 500 }]);
  });

  test("is refused without the error of `review`", async () => {
    const { call } = await start({ review: () => Promise.reject(new Error("MARKER")) });
    expect(await call(INSIDE, { amount: 500 })).toMatch(/^Blocked.* could not be checked\.$/);
  });
});

describe("an outside tool", () => {
  const input = { order_id: "A", amount: 5 };

  test.each([
    ["PostToolUse", "returned"],
    ["PostToolUseFailure", "threw"],
    ["Stop", "threw"],
    ["SessionEnd", "threw"],
  ])("keeps its locks until %s, and is recorded as %s", async (event, result) => {
    const store = sqliteStore(join(folderWith(), "store.db"));
    const { before, hook, call } = await start({}, { store, lockTimeoutMs: 200 });
    await before(OUTSIDE, input, "1");
    await hook(event, "2", { session_id: "another" });
    expect(await store.activity()).toMatchObject([{ result: "running" }]);
    expect(await call(OUTSIDE)).toMatch("could not be verified");
    await hook(event, "1");
    expect((await store.activity()).at(-1)).toMatchObject({ result });
    expect(await call(OUTSIDE)).toBe("done");
  });

  test("of a subagent keeps its locks when the main agent stops", async () => {
    const { hook, call } = await start({}, { lockTimeoutMs: 50 });
    await hook("PreToolUse", "1", { tool_name: OUTSIDE, tool_input: input, agent_id: "sub" });
    await hook("Stop");
    expect(await call(OUTSIDE)).toMatch("could not be verified");
  });

  test("is decided again where the prompt outlasts its lease", async () => {
    const canUseTool = async (...request) => {
      expect(await world.call(OUTSIDE)).toBe("done");
      return allow(...request);
    };
    const world = Object.assign(await start({ leaseMs: 100, canUseTool }), { once: true });
    expect(await world.call(OUTSIDE, {}, { prompts: true })).toMatch(/^Held/);
    expect(world.ran).toHaveLength(1);
  });

  test("spends one approval on the hook and the prompt together", async () => {
    const { call, rail, requestFor } = await start({ canUseTool: allow });
    await rail.approve(await requestFor({ amount: 500 }), { by: "ann" });
    expect(await call(OUTSIDE, { amount: 500 }, { prompts: true })).toBe("done");
  });
});

describe("the hook before a call", () => {
  const DENIED = { permissionDecision: "deny" };

  test("denies rather than throws", async () => {
    const { before, guarded } = await start();
    const unreadable = {
      get order_id() {
        throw new Error("no");
      },
    };
    expect(await before(INSIDE, unreadable, "1")).toMatchObject(DENIED);
    expect(
      await before(OUTSIDE, { order_id: "A", amount: 5 }, "1", AbortSignal.abort()),
    ).toMatchObject(DENIED);
    expect(await before(undefined, {}, undefined)).toMatchObject(DENIED);
    expect(guarded.hooks.PreToolUse).toMatchObject([{ onFailure: "block" }]);
  });

  test("denies before the SDK would time it out", async () => {
    const { before, guarded, rail } = await start();
    vi.spyOn(rail, "execute").mockReturnValue(new Promise(() => {}));
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const answered = vi.fn();
    void before(OUTSIDE, {}, "1").then(answered);
    await vi.advanceTimersByTimeAsync(guarded.hooks.PreToolUse[0].timeout * 1000 - 1000);
    expect(answered.mock.calls).toMatchObject([[DENIED]]);
  });

  test("decides a tool that was not listed", async () => {
    const rail = await closingRail({ unruled: "block", tools: { Read: { kind: "read" } } });
    const [before] = guard(rail, [], { outside: ["Read"] }).hooks.PreToolUse[0].hooks;
    const on = (tool_name) => before({ tool_name, tool_input: {} }, tool_name, { signal });
    expect(await on("Read")).toEqual({});
    expect(await on("Bash")).toMatchObject({ hookSpecificOutput: DENIED });
  });
});

test("the context is that of the code that called `guard`", async () => {
  const { call } = await trustedContext({ role: "MARKER-guest" }, () =>
    start({ context: undefined }),
  );
  expect(await trustedContext({ role: "agent" }, () => call(INSIDE))).toMatch("not accepted");
});

test("it refuses to start on a gap", async () => {
  const { rail, refund } = await start();
  const lacking = { ...refund, inputSchema: { order_id: z.string() } };
  expect(() => guard(rail, [refund])).toThrow("Set `server`");
  expect(() => guard(rail, [lacking], { server: "billing" })).toThrow("`amount`");
  expect(() => guard(rail, [], { outside: [OUTSIDE] })).toThrow('prefix: "mcp__shop__"');
  const outside = [{ name: "refund", inputSchema: { properties: { order_id: {} } } }];
  expect(() => guard(rail, [], { outside })).toThrow("`amount`");
});
