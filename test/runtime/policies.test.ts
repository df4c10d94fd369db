import { describe, expect, test } from "vitest";
import { guardOf, railOf, verdict } from "../support/rules.js";

const INVALID = "block: invalid_argument";
const HELD = "hold: policy_failed";

describe("a policy", () => {
  test("allows when true and holds when false, unless it says block", async () => {
    const policy = ["amount <= 200", { expr: "amount > 0", on_fail: "block" }];
    const decide = await guardOf({ args: { amount: { policy } } });
    expect(await decide({ amount: 200 })).toBe("allow");
    expect(await decide({ amount: 200.01 })).toBe(HELD);
    expect(await decide({ amount: 0 })).toBe("block: policy_failed");
  });

  test.each([
    undefined,
    null,
    "150",
    true,
    [5],
    {},
    NaN,
    Infinity,
    -Infinity,
    new Number(5),
    Symbol(),
    () => 5,
  ])("takes no %o for an amount", async (amount) => {
    const decide = await guardOf({ args: { amount: { policy: "amount <= 200" } } });
    expect(await decide({ amount })).toBe(INVALID);
  });

  test("compares a bigint exactly", async () => {
    const decide = await guardOf({ args: { wei: { policy: "wei <= 1000000000000000000" } } });
    expect(await decide({ wei: 10n ** 18n })).toBe("allow");
    expect(await decide({ wei: 10n ** 18n + 1n })).toBe(HELD);
  });

  test("reads an argument only when it is reached", async () => {
    const decide = await guardOf({
      policy: 'kind == "free" || amount < 5',
      args: { kind: {}, amount: {} },
    });
    expect(await decide({ kind: "free", amount: "any" })).toBe("allow");
    expect(await decide({ kind: "paid" })).toBe(INVALID);
  });

  test("never takes an argument for a context value", async () => {
    const decide = await guardOf({ policy: 'ctx.role != "guest"' });
    expect(await decide({}, { role: "agent" })).toBe("allow");
    for (const ctx of [{}, null, "agent", { role: 1 }]) {
      expect(await decide({ role: "agent", ctx: { role: "agent" } }, ctx)).toBe(
        "block: missing_context",
      );
    }
  });
});

describe("a decision", () => {
  test("runs all rules, in the order written, and block outranks hold", async () => {
    const rail = await railOf(`
tools:
  t:
    args:
      a: { policy: [a < 1, { expr: a < 2, on_fail: block }] }
      b: { policy: 1 / b > 0 }
    policy: "false"
`);
    const decision = rail.decide("t", { a: 5, b: 0 });
    expect(decision.outcome).toBe("block");
    expect(decision.reasons).toEqual([
      { code: "policy_failed", outcome: "hold", argument: "a", rule: "t/a/policy" },
      { code: "policy_failed", outcome: "block", argument: "a", rule: "t/a/policy-2" },
      {
        code: "evaluation_error",
        outcome: "block",
        argument: "b",
        rule: "t/b/policy",
        detail: "division by zero",
      },
      { code: "policy_failed", outcome: "hold", argument: null, rule: "t/policy" },
    ]);
  });

  test("cannot be changed through an earlier one", async () => {
    const rail = await railOf({ tools: { t: { args: { a: { policy: "a < 1" } } } } });
    const [held, allowed] = [rail.decide("t", { a: 5 }), rail.decide("t", { a: 0 })];
    expect(() => (held.reasons[0].outcome = "allow")).toThrow(TypeError);
    expect(() => (allowed.outcome = "block")).toThrow(TypeError);
    expect(() => held.reasons.pop()).toThrow(TypeError);
    expect(() => allowed.reasons.push(held.reasons[0])).toThrow(TypeError);
  });

  test("blocks arguments that are no object, even if every rule is optional", async () => {
    const decide = await guardOf({ args: { amount: { optional: true, policy: "amount <= 200" } } });
    const hidden = { amount: 999 };
    for (const args of [
      JSON.stringify(hidden),
      [hidden],
      new Map(Object.entries(hidden)),
      Promise.resolve(hidden),
      7,
    ]) {
      expect(await decide(args)).toBe(INVALID);
    }
    expect(await decide(undefined)).toBe("allow");
    expect(await decide(Object.assign(Object.create(null), hidden))).toBe(HELD);
  });

  test("never throws, whatever reading the input does", async () => {
    const tool = {
      args: { a: { policy: "a < ctx.max" } },
      write: { preview: "{a}", report_args: ["a"] },
    };
    const rail = await railOf({ tools: { t: tool } });
    const { proxy, revoke } = Proxy.revocable({}, {});
    revoke();
    const throwing = (thrown) =>
      Object.defineProperty({}, "a", {
        get: () => {
          throw thrown;
        },
      });
    const cyclic = {};
    cyclic.a = cyclic;
    for (const args of [
      proxy,
      throwing(new Error("MARKER")),
      throwing(proxy),
      { a: proxy },
      cyclic,
    ]) {
      const decision = rail.decide("t", args, { max: 5 });
      expect(decision.outcome).toBe("block");
      expect(JSON.stringify([decision, decision.preview, decision.modelMessage])).not.toContain(
        "MARKER",
      );
    }
    expect(rail.decide("t", { a: 1 }, proxy).outcome).toBe("block");
  });
});

describe("a path", () => {
  test("applies to every element, and a later bad one outranks an earlier hold", async () => {
    const decide = await guardOf({ args: { "flights[].seats": { policy: "value <= 2 + index" } } });
    expect(await decide({ flights: [{ seats: 2 }, { seats: 3 }] })).toBe("allow");
    expect(await decide({ flights: [{ seats: 3 }, { seats: 4 }] })).toBe(HELD);
    expect(await decide({ flights: [{ seats: 3 }, { seats: "1" }] })).toBe(
      "block: policy_failed, invalid_argument",
    );
    for (const flights of [[], "x", [null], [[]], new Array(2), { 0: { seats: 1 }, length: 1 }]) {
      expect(await decide({ flights })).toBe(INVALID);
    }
  });

  test("reaches into lists of lists", async () => {
    const decide = await guardOf({ args: { "legs[].stops[]": { policy: 'value != "X"' } } });
    expect(await decide({ legs: [{ stops: ["A"] }, { stops: ["B", "C"] }] })).toBe("allow");
    expect(await decide({ legs: [{ stops: ["A"] }, { stops: ["B", "X"] }] })).toBe(HELD);
  });

  test("is skipped when optional and left out, but not when malformed", async () => {
    const decide = await guardOf({
      args: {
        "address.country": { optional: true, policy: 'value == "DE"' },
        "ids[]": { optional: true, policy: "value > 0" },
      },
    });
    for (const args of [{}, { address: null, ids: null }, { address: {}, ids: [] }])
      expect(await decide(args)).toBe("allow");
    expect(await decide({ address: { country: "FR" } })).toBe(HELD);
    for (const args of [{ address: "FR" }, { ids: [null] }, { ids: 0 }])
      expect(await decide(args)).toBe(INVALID);
  });

  test("that is optional leaves the rules on its list alone", async () => {
    const decide = await guardOf({
      args: { items: { policy: "size(items) > 0" }, "items[]": { optional: true } },
    });
    expect([await decide({ items: [] }), await decide({})]).toEqual([HELD, INVALID]);
  });

  test("is required inside an optional object that is there", async () => {
    const decide = await guardOf({
      args: { address: { optional: true }, "address.country": { policy: 'value == "DE"' } },
    });
    expect(await decide({})).toBe("allow");
    expect(await decide({ address: {} })).toBe(INVALID);
  });
});

describe("a tool without a rule", () => {
  const files = {
    "tools.json": [{ name: "ruled" }, { name: "listed" }, { name: "reads" }, { name: "other" }],
  };
  const tools = {
    ruled: { policy: true },
    listed: { kind: "consequential" },
    reads: { kind: "read" },
  };
  const outcomes = (rail, names) =>
    names.map((name) => rail.decide(name, {})).map((one) => `${verdict(one)} ${one.covered}`);

  test("passes through, uncovered", async () => {
    const rail = await railOf({ tools });
    expect(outcomes(rail, ["ruled", "listed", "new", "__proto__"])).toEqual([
      "allow true",
      "allow false",
      "allow false",
      "allow false",
    ]);
  });

  test("gets `unruled`, unless it is listed as a read", async () => {
    const rail = await railOf({ definitions: "tools.json", unruled: "hold", tools }, { files });
    expect(outcomes(rail, ["listed", "other", "reads"])).toEqual([
      "hold false",
      "hold false",
      "allow false",
    ]);
  });

  test("is blocked if the definitions lack it", async () => {
    const rail = await railOf({ definitions: "tools.json", tools }, { files });
    expect(outcomes(rail, ["Ruled", "ruled ", "constructor"])).toEqual(
      Array(3).fill("block: unknown_tool false"),
    );
  });

  test("cannot be reached by a name that only turns into a ruled one", async () => {
    const rail = await railOf({ tools: { pay: { policy: false } } });
    expect(verdict(rail.decide(["pay"], {}))).toBe("block: unknown_tool");
  });
});
