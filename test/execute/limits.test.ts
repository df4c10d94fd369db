import { expect, test } from "vitest";
import { closingRail, summary } from "../support/executing.js";
import { codesOf, moduleOf } from "../support/rules.js";
import { cli, folderWith, jsonLines } from "../support/scratch.js";
import { onEachStore } from "../support/stores.js";
import { typeErrors } from "../support/type-check.js";

const HOUR = 3_600_000;
const daily = { sum: "amount", per: "ctx.user", window: "24h", max: 0.3 };
const limited = (...limits) => ({ tools: { pay: { args: { amount: {}, to: {} }, limits } } });

test.each([
  [{ window: "1h", max: 1 }, "invalid_value"],
  [{ ...daily, count: true }, "conflicting_keys"],
  [{ ...daily, window: "soon" }, "invalid_value"],
  [{ ...daily, window: "-1h" }, "invalid_value"],
  [{ ...daily, max: -1 }, "invalid_value"],
  [{ ...daily, sum: "amont" }, "unknown_name"],
  [{ ...daily, sum: '"a"' }, "type_mismatch"],
  [{ ...daily, per: "[to]" }, "type_mismatch"],
])("the limit %j does not compile", (limit, code) => {
  expect(codesOf(limited(limit))).toEqual([code]);
});

test("limits and locks give a module that passes strict tsc, and `decide` applies neither", async () => {
  const tool = {
    let: { total: "amount * 2" },
    args: { amount: {}, "to[].id": {} },
    lock: ["to[].id", "ctx.org.id"],
    limits: [
      { ...daily, sum: "total", per: ["ctx.user", "to[0].id"] },
      { count: true, window: "1m", max: 0 },
    ],
  };
  const rules = { unruled: "block", tools: { pay: tool } };
  expect(typeErrors({ "limits.ts": await moduleOf(rules) })).toEqual([]);
  const { stdout } = await cli(["decide", "r.yaml"], {
    cwd: folderWith({ "r.yaml": JSON.stringify(rules) }),
    input: '{"tool":"pay"}',
  });
  expect(jsonLines(stdout)).toMatchObject([{ outcome: "allow", covered: true }]);
});

onEachStore((fresh) => {
  async function paying(rules, place, options) {
    const clock = { now: Date.now() };
    const rail = await closingRail(rules, {
      store: (place ?? (await fresh())).open(),
      now: () => new Date(clock.now),
      ...options,
    });
    const execute = (amount, user = "ana", to = "x", tool = () => {}) =>
      rail.execute("pay", { amount, to }, { user }, tool);
    return Object.assign(async (...call) => summary(await execute(...call)), {
      rail,
      clock,
      execute,
    });
  }

  test("a sum is exact, for each value of `per`, and a negative amount gives nothing back", async () => {
    const pay = await paying(limited(daily));
    expect([
      await pay(0.1),
      await pay(-5),
      await pay(0.21),
      await pay(0.2),
      await pay(0.01),
      await pay(0.3, "Ana"),
    ]).toEqual(["ran", "ran", "held", "ran", "held", "ran"]);
    expect([await pay("0.1", "bo"), await pay(0.1, null)]).toEqual([
      "blocked: invalid_argument",
      "blocked: missing_context",
    ]);
  });

  test("a policy and a limit on a `let` value both apply", async () => {
    const tool = {
      let: { total: "amount * 2" },
      args: { amount: { policy: { expr: "amount > 0", on_fail: "block" } } },
      limits: [{ sum: "total", window: "1h", max: 10 }],
    };
    const pay = await paying({ tools: { pay: tool } });
    expect([await pay(0), await pay(5), await pay(1)]).toEqual([
      "blocked: policy_failed",
      "ran",
      "held",
    ]);
  });

  test("the window slides", async () => {
    const pay = await paying(limited({ count: true, window: "2h", max: 2, on_fail: "block" }));
    const after = (ms) => ((pay.clock.now += ms), pay(1));
    const stopped = "blocked: limit_exceeded";
    expect([
      await after(0),
      await after(HOUR),
      await after(HOUR - 1),
      await after(1),
      await after(0),
      await after(HOUR),
    ]).toEqual(["ran", "ran", stopped, "ran", stopped, "ran"]);
  });

  test("another spelling of an argument gets no total of its own", async () => {
    const pay = await paying(limited({ ...daily, per: "to" }));
    expect([
      await pay(0.3, "ana", "bo@x"),
      await pay(0.1, "eve", " BO@X"),
      await pay(0.1, "ana", "cy@x"),
    ]).toEqual(["ran", "held", "ran"]);
  });

  test("a call counts if its tool throws or it was approved, and not if another limit stopped it", async () => {
    const pay = await paying(
      limited({ ...daily, max: 100, on_fail: "block" }, { ...daily, window: "1h", max: 10 }),
    );
    await expect(pay(10, "ana", "x", () => Promise.reject(new RangeError()))).rejects.toThrow(
      RangeError,
    );
    const { approvalId, decision } = await pay.execute(90);
    expect(decision.reasons).toEqual([
      { code: "limit_exceeded", outcome: "hold", argument: "amount", rule: "pay/limit-2" },
    ]);
    expect(decision.modelMessage).not.toMatch(/\d/);
    await pay.rail.approve(approvalId, { by: "rita" });
    expect([await pay(90), await pay(0.01)]).toEqual([
      "ran",
      "blocked: limit_exceeded, limit_exceeded",
    ]);
  });

  test("a total survives a restart with another max, and counts calls in monitor mode", async () => {
    const place = await fresh();
    const before = await paying(limited(daily), place, { mode: "monitor" });
    expect((await before.execute(0.5)).decision.outcome).toBe("hold");
    await before.rail.close();
    const pay = await paying(
      limited({ count: true, window: "1h", max: 9 }, { ...daily, max: 0.6 }),
      place,
    );
    expect([await pay(0.2), await pay(0.1)]).toEqual(["held", "ran"]);
  });
});
