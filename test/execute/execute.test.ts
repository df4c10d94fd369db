import { setTimeout as sleep } from "node:timers/promises";
import { ActionRuntime, Decimal, trustedContext } from "actionrail";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { AsyncLocalStorage } from "../../runtime/execute/async-context.js";
import { closingRail, gate, summary } from "../support/executing.js";
import { ruleSetOf } from "../support/rules.js";
import { onEachStore, sqlitePlace } from "../support/stores.js";

const pay = {
  args: { amount: { policy: ["amount <= 200", { expr: "amount > 0", on_fail: "block" }] } },
  policy: 'ctx.user != ""',
};
const rules = { tools: { pay } };
const ana = { user: "ana" };
const by = { by: "rita" };
const ok = () => "done";

describe("the tool", () => {
  test("runs only for an allowed call, and what it throws is thrown on", async () => {
    const [rail, tool] = [await closingRail(rules), vi.fn(async ({ amount }) => amount * 2)];
    expect(await rail.execute("pay", { amount: 5 }, ana, tool)).toMatchObject({
      status: "ran",
      value: 10,
      decision: { outcome: "allow" },
    });
    expect(await rail.execute("pay", { amount: 500 }, ana, tool)).toMatchObject({
      status: "held",
      approvalId: expect.any(String),
    });
    expect(summary(await rail.execute("pay", { amount: -5 }, ana, tool))).toBe(
      "blocked: policy_failed",
    );
    expect(tool).toHaveBeenCalledOnce();
    await expect(
      rail.execute("pay", { amount: 5 }, ana, () => Promise.reject(new RangeError())),
    ).rejects.toThrow(RangeError);
  });

  test("gets the values that were checked, whatever happens to the originals", async () => {
    const rail = await closingRail(rules);
    const amounts = [5, 9999];
    const args = {
      get amount() {
        return amounts.shift();
      },
      deep: [{ at: new Date(0) }],
      ["__proto__"]: { admin: true },
    };
    const executing = rail.execute("pay", args, ana, (given) => given);
    args.deep[0].at.setTime(1);
    const { value } = await executing;
    expect([value.amount, value.deep, value.admin]).toEqual([5, [{ at: new Date(0) }], undefined]);
  });

  test("gets a long number as a number, at any depth", async () => {
    const fee = new Decimal("0.100000000000000000001", 0.1);
    const rail = await closingRail(rules);
    const { value } = await rail.execute("pay", { amount: 5, fees: [fee] }, ana, JSON.stringify);
    expect(value).toBe('{"amount":5,"fees":["0.100000000000000000001"]}');
  });

  test.each(["enforce", "monitor"])(
    "does not run under a name that only turns into one in %s mode",
    async (mode) => {
      const rail = await closingRail(rules, { mode: { pay: mode } });
      expect(summary(await rail.execute(["pay"], { amount: 5 }, ana, ok))).toBe(
        "blocked: unknown_tool",
      );
    },
  );

  test("runs on an approval that is first seen as the wait ends", async () => {
    const rail = await closingRail(rules);
    const options = { waitMs: 150, onHold: (id) => rail.approve(id, by) };
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const result = rail.execute("pay", { amount: 500 }, ana, ok, options);
    await vi.advanceTimersByTimeAsync(150);
    expect(summary(await result)).toBe("ran");
  });

  test("runs once for a caller that would have waited", async () => {
    const [rail, tool] = [await closingRail(rules), vi.fn(ok)];
    await rail.execute("pay", { amount: 5 }, ana, tool, { waitMs: 1000 });
    expect(tool).toHaveBeenCalledOnce();
  });

  test("does not run on arguments that cannot be copied, or are over 10 MB", async () => {
    const [rail, cyclic] = [await closingRail(rules), { amount: 5 }];
    cyclic.self = cyclic;
    for (const args of [
      cyclic,
      { amount: 5, blob: new Blob(["x"]) },
      { amount: 5, note: "x".repeat(10_000_001) },
      { amount: 5, note: "\u0001".repeat(1_700_000) },
      { amount: 5, notes: Array(1_000_000).fill("12345678") },
    ]) {
      expect(summary(await rail.execute("pay", args, ana, ok))).toBe("blocked: invalid_argument");
    }
  });
});

describe("trusted context", () => {
  test("is each request's own, across awaits, unless one is passed", async () => {
    const rail = await closingRail({
      tools: { t: { policy: { expr: "ctx.user == who", on_fail: "block" }, args: { who: {} } } },
    });
    const guarded = rail.wrap("t", ok);
    const request = (user, delay) =>
      trustedContext({ user }, async () => {
        await sleep(delay);
        return [
          summary(await guarded({ who: "ana" })),
          rail.decide("t", { who: "ana" }).outcome,
          summary(await guarded({ who: "x" }, { user: "x" })),
        ];
      });
    expect(await Promise.all([request("ana", 10), request("bo", 0)])).toEqual([
      ["ran", "allow", "ran"],
      ["blocked: policy_failed", "block", "ran"],
    ]);
    expect(summary(await guarded({ who: "ana" }))).toBe("blocked: missing_context");
    expect(() => rail.wrap("other", ok)).toThrow("no tool `other`");
  });

  test("ends with its request on a platform without async context", () => {
    const current = new AsyncLocalStorage();
    expect(current.run(ana, () => current.getStore())).toBe(ana);
    expect(() => current.run(ana, () => JSON.parse(""))).toThrow(SyntaxError);
    expect(current.getStore()).toBeUndefined();
  });

  test("binds an approval though no rule reads it", async () => {
    const rail = await closingRail({ tools: { pay: { args: pay.args } } });
    const payAs = (user) => rail.execute("pay", { amount: 500 }, { user }, ok);
    await rail.approve((await payAs("ana")).approvalId, by);
    expect([summary(await payAs("eve")), summary(await payAs("ana"))]).toEqual(["held", "ran"]);
  });

  test("binds an approval by its declared keys, or else by all", async () => {
    class Session {
      requestId = crypto.randomUUID();
      get user() {
        return "ana";
      }
    }
    for (const [file, second] of [
      [{ context: { user: "string" }, ...rules }, "ran"],
      [rules, "held"],
    ]) {
      const rail = await closingRail(file);
      await rail.approve(
        (await rail.execute("pay", { amount: 500 }, new Session(), ok)).approvalId,
        by,
      );
      expect(summary(await rail.execute("pay", { amount: 500 }, new Session(), ok))).toBe(second);
    }
  });
});

test.each([
  [new Date(0), new Date(1)],
  [["a", "b"], ["a,stringb"]],
])("an approval of %j does not run %j", async (approved, other) => {
  const rail = await closingRail(rules);
  const payTo = (to) => rail.execute("pay", { amount: 500, to }, ana, ok);
  await rail.approve((await payTo(approved)).approvalId, by);
  expect([summary(await payTo(other)), summary(await payTo(approved))]).toEqual(["held", "ran"]);
});

test("settings that would mislead are refused at the start", async () => {
  const limited = await ruleSetOf({
    tools: { t: { limits: [{ count: true, window: "1h", max: 1 }] } },
  });
  expect(() => new ActionRuntime(limited)).toThrow("need a `store`");
  await expect(closingRail(rules, { mode: { pay: "watch" } })).rejects.toThrow("`mode`");
});

test("a listener for holds that fails ends neither the wait nor the process", async () => {
  const rail = await closingRail(rules);
  const onHold = async (id) => {
    await rail.approve(id, by);
    throw new Error("the chat is down");
  };
  const waiting = rail.execute("pay", { amount: 500 }, ana, ok, { waitMs: 20_000, onHold });
  expect(summary(await waiting)).toBe("ran");
});

test.each(["60000", NaN, 0, -1, Infinity])("an `approvalTtlMs` of %o is refused", async (ms) => {
  for (const store of [undefined, sqlitePlace().open()])
    await expect(closingRail(rules, { store, approvalTtlMs: ms })).rejects.toThrow(
      "`approvalTtlMs`",
    );
});

test.each(["500", NaN, 0, -1, null])("a `lockTimeoutMs` of %o is refused", async (ms) => {
  await expect(closingRail(rules, { lockTimeoutMs: ms })).rejects.toThrow("`lockTimeoutMs`");
});

test("a `lockTimeoutMs` of Infinity waits without spinning", async () => {
  const file = { tools: { t: { args: { id: { policy: "id > 0" } }, lock: ["id"] } } };
  const [rail, finish] = [await closingRail(file, { lockTimeoutMs: Infinity }), gate()];
  const timers = vi.spyOn(globalThis, "setTimeout");
  onTestFinished(() => timers.mockRestore());
  const calls = [() => finish, ok].map((tool) => rail.execute("t", { id: 1 }, {}, tool));
  await sleep(100);
  finish.open();
  expect((await Promise.all(calls)).map(summary)).toEqual(["ran", "ran"]);
  expect(timers.mock.calls.length).toBeLessThan(5);
});

onEachStore(
  (fresh) => {
    const start = async (file = rules, options = {}) =>
      closingRail(file, { store: (await fresh()).open(), ...options });

    test("an approval runs the identical call once, and no other", async () => {
      const [rail, tool] = [await start({ tools: { pay, other: pay } }), vi.fn(ok)];
      const args = { amount: 500, to: { name: "bo", ids: [1] } };
      const { approvalId } = await rail.execute("pay", args, ana, tool);
      expect((await rail.execute("pay", args, ana, tool)).approvalId).toBe(approvalId);
      await rail.approve(approvalId, by);
      for (const other of [
        ["pay", { ...args, amount: 501 }, ana],
        ["pay", { ...args, to: { name: "bo", ids: ["1"] } }, ana],
        ["pay", { ...args, more: null }, ana],
        ["pay", args, { user: "eve" }],
        ["other", args, ana],
      ]) {
        expect(summary(await rail.execute(...other, tool))).toBe("held");
      }
      const reordered = { to: { ids: [1], name: "bo" }, amount: 500, more: undefined };
      const results = await Promise.all(
        Array.from({ length: 20 }, () => rail.execute("pay", reordered, ana, tool)),
      );
      expect(results.filter(({ status }) => status === "ran")).toMatchObject([
        { decision: { outcome: "allow" } },
      ]);
      expect(tool).toHaveBeenCalledOnce();
      await expect(rail.approve(approvalId, by)).rejects.toThrow("is spent");
    });

    test("a request that a newer one has replaced cannot be approved", async () => {
      const clock = { now: "2026-01-01" };
      const rail = await start(
        { tools: { t: { policy: [false, 'now < timestamp("2026-01-01T00:01:00Z")'] } } },
        { now: () => new Date(clock.now) },
      );
      const { approvalId } = await rail.execute("t", {}, ana, ok);
      clock.now = "2026-01-01T00:02:00Z";
      expect((await rail.execute("t", {}, ana, ok)).approvalId).not.toBe(approvalId);
      await expect(rail.approve(approvalId, by)).rejects.toThrow("is withdrawn");
    });

    test("an approval that has expired runs nothing", async () => {
      const clock = { now: Date.now() };
      const rail = await start(rules, { approvalTtlMs: 1000, now: () => new Date(clock.now) });
      await rail.approve((await rail.execute("pay", { amount: 500 }, ana, ok)).approvalId, by);
      clock.now += 1000;
      expect(summary(await rail.execute("pay", { amount: 500 }, ana, ok))).toBe("held");
    });

    test("a rejection still stands when an older request for its call is forgotten", async () => {
      const clock = { now: Date.now() };
      const rail = await start(rules, { approvalTtlMs: 1000, now: () => new Date(clock.now) });
      const payAfter = (ms, amount) => (
        (clock.now += ms),
        rail.execute("pay", { amount }, ana, ok)
      );
      // The first request outlives the second, which is kept until both have expired.
      const [first] = [await payAfter(0, 600), await payAfter(0, 500)];
      clock.now += 500;
      await rail.approve(first.approvalId, by);
      await rail.reject((await payAfter(500, 500)).approvalId, by);
      await payAfter(500, 700);
      expect(summary(await payAfter(0, 500))).toBe("blocked: policy_failed, rejected");
    });

    test("a request cannot be approved once its call has run without it", async () => {
      const clock = { now: "2026-01-01" };
      const rail = await start(
        { tools: { t: { policy: 'now > timestamp("2026-01-01T00:01:00Z")' } } },
        { now: () => new Date(clock.now) },
      );
      const { approvalId } = await rail.execute("t", {}, ana, ok);
      clock.now = "2026-01-01T00:02:00Z";
      expect(summary(await rail.execute("t", {}, ana, ok))).toBe("ran");
      await expect(rail.approve(approvalId, by)).rejects.toThrow("is withdrawn");
    });

    test("a request is settled once, by someone with a name", async () => {
      const rail = await start();
      const { approvalId } = await rail.execute("pay", { amount: 500 }, ana, ok);
      await expect(rail.approve(approvalId, {})).rejects.toThrow("`by`");
      await expect(rail.approve("no\0such", by)).rejects.toThrow("is unknown");
      const settled = await Promise.allSettled([
        rail.approve(approvalId, by),
        rail.reject(approvalId, by),
      ]);
      expect(settled.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    });

    test("the model can tell pending, rejected, blocked and unavailable apart", async () => {
      const ground = { checks: [{ source: "db", when: "id == 1" }] };
      const rail = await start(
        { tools: { pay: { args: { ...pay.args, id: { ground } } } } },
        { sources: { db: () => Promise.reject(new Error()) } },
      );
      const told = async (amount, id = 0) =>
        (await rail.execute("pay", { amount, id }, ana, ok)).decision.modelMessage;
      expect(await told(500)).toMatch(/^Held for human review[^]*until a reviewer has decided/);
      await rail.reject((await rail.execute("pay", { amount: 500, id: 0 }, ana, ok)).approvalId, {
        by: "MARKER",
        note: "MARKER",
      });
      expect(await told(500)).toBe(
        "Blocked, and not carried out: pay\nA reviewer has rejected this call. Trying the same call again will not help.",
      );
      expect(await told(-1)).toMatch(/^Blocked[^]*was not accepted/);
      expect(await told(5, 1)).toMatch(/^Blocked[^]*Trying again later may help/);
    });

    test.each([
      ["approve", "ran"],
      ["reject", "blocked: rejected"],
    ])("a caller can wait for someone to %s", async (verb, expected) => {
      const rail = await start();
      const onHold = (id) => setTimeout(() => rail[verb](id, by), 20);
      const result = await rail.execute("pay", { amount: 500 }, ana, ok, {
        waitMs: 20_000,
        onHold,
      });
      expect(summary(result).replace("policy_failed, ", "")).toBe(expected);
    });

    test("a call that was given up never runs later", async () => {
      const [rail, tool, stop, held] = [await start(), vi.fn(), new AbortController(), gate()];
      const timedOut = await rail.execute("pay", { amount: 500 }, ana, tool, { waitMs: 50 });
      const aborted = rail.execute("pay", { amount: 600 }, ana, tool, {
        waitMs: 20_000,
        signal: stop.signal,
        onHold: held.open,
      });
      const approvalId = await held;
      stop.abort(new RangeError());
      await expect(aborted).rejects.toThrow(RangeError);
      await Promise.all([timedOut.approvalId, approvalId].map((id) => rail.approve(id, by)));
      await expect(
        rail.execute("pay", { amount: 5 }, ana, tool, { signal: stop.signal }),
      ).rejects.toThrow(RangeError);
      await sleep(500);
      expect(tool).not.toHaveBeenCalled();
    });

    test("monitor mode runs the tool, tells what would have happened, and asks nobody", async () => {
      const onDecision = vi.fn(() => Promise.reject(new Error("the listener is broken")));
      const rail = await start(
        { tools: { pay, other: pay } },
        { mode: { pay: "monitor" }, onDecision },
      );
      const results = [
        await rail.execute("pay", { amount: 500 }, ana, ok),
        await rail.execute("pay", {}, ana, ok),
        await rail.execute("other", {}, ana, ok),
      ];
      expect(
        results.map(({ status, decision, approvalId }) => [status, decision.outcome, approvalId]),
      ).toEqual([
        ["ran", "hold", undefined],
        ["ran", "block", undefined],
        ["blocked", "block", undefined],
      ]);
      const how = ["monitor", "monitor", "enforce"].map((mode) => ({
        mode,
        runs: mode === "monitor",
      }));
      expect(onDecision.mock.calls).toEqual(
        results.map(({ decision }, i) => [decision.report, how[i]]),
      );
    });

    test("a tool without a rule can be held, and approved", async () => {
      const rail = await start({ unruled: "hold", tools: {} });
      await rail.approve((await rail.execute("new\0tool", {}, ana, ok)).approvalId, by);
      expect(summary(await rail.execute("new\0tool", {}, ana, ok))).toBe("ran");
    });
  },
  ["in the process", "SQLite", "PostgreSQL"],
);
