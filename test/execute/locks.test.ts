import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { inProcess } from "../../runtime/execute/in-process.js";
import { closingRail, gate, summary, tally } from "../support/executing.js";
import { onEachStore } from "../support/stores.js";
import { running } from "./running.js";

const asking = (query) => ({ ground: { checks: [{ source: "db", query }] } });
const byId = { args: { id: asking("SELECT 1 WHERE k = :value") } };
const sources = { db: () => [{}] };
const ok = () => {};

describe("a call waits for another", () => {
  /** Whether the second call has to wait while the first one's tool runs. */
  async function waits(tool, first, second, files) {
    const file = { tools: { t: tool }, ...(files && { definitions: "tools.json" }) };
    const rail = await closingRail(file, { sources, files, lockTimeoutMs: 30 });
    const finish = await running(rail, "t", first.args ?? first, first.ctx);
    const result = summary(await rail.execute("t", second.args ?? second, second.ctx, ok));
    await finish();
    return { ran: false, "blocked: lock_timeout": true }[result] ?? result;
  }

  test.each([
    ["ORD-a", "ord-A", true],
    ["ORD-a", " ÖRD-á  ", true],
    [12, "+012.0", true],
    [12n, "1.2e1", true],
    ["a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "{A0EEBC999C0B4EF8BB6D6BB9BD380A11}", true],
    [10n ** 32n, `0${10n ** 32n}`, true],
    [12, "12".padStart(32, "0"), true],
    ["STRAẞE", "straße", true],
    ["2027-03-02T10:00:00Z", "2027-03-02 11:00+01", true],
    ["2027-03-02T10:00:00Z", "2027-03-02T10:00:01Z", false],
    ["ORD-1", "ORD-2", false],
    ["9007199254740993", "9007199254740992", false],
  ])("on the ids %o and %o: %s", async (first, second, expected) => {
    expect(await waits(byId, { id: first }, { id: second })).toBe(expected);
  });

  test("that shares one element of a list, or the value of a `let` lookup", async () => {
    const tool = {
      let: { found: { source: "db", query: "SELECT 1 WHERE k IN %(legs[].to)s" } },
      policy: "size(found) > 0",
      args: { "items[].sku": asking("SELECT 1 WHERE k = :value"), legs: {} },
    };
    const call = (skus, to) => ({ items: skus.map((sku) => ({ sku })), legs: [{ to }] });
    expect(await waits(tool, call(["a", "b"], "x"), call(["c", "b"], "y"))).toBe(true);
    expect(await waits(tool, call(["a"], "x"), call(["c"], "x"))).toBe(true);
    expect(await waits(tool, call(["a"], "x"), call(["c"], "y"))).toBe(false);
  });

  test("but not for a shared enum, boolean, range bound or context value beside a key", async () => {
    const properties = {
      id: { type: "string" },
      kind: { enum: ["a"] },
      flag: {},
      amount: { type: "number" },
    };
    const files = { "tools.json": [{ name: "t", inputSchema: { properties } }] };
    const tool = {
      args: {
        id: asking(
          "SELECT 1 WHERE k = :id AND kind = :kind AND f = :flag AND n >= :amount AND u = :ctx.user",
        ),
      },
    };
    const call = (id) => ({ args: { id, kind: "a", flag: true, amount: 5 }, ctx: { user: "u" } });
    expect(await waits(tool, call("1"), call("2"), files)).toBe(false);
  });

  test("on the context where a lookup binds no other key, and always where it binds none", async () => {
    const call = (user, amount) => ({ args: { amount }, ctx: { user } });
    const balance = {
      args: { amount: asking("SELECT 1 WHERE u = :ctx.user AND balance >= :value") },
    };
    expect([
      await waits(balance, call("u", 1), call("u", 2)),
      await waits(balance, call("u", 1), call("v", 1)),
    ]).toEqual([true, false]);
    expect(
      await waits(
        { args: { amount: asking("SELECT 1 WHERE reserves >= :value") } },
        call("u", 1),
        call("v", 2),
      ),
    ).toBe(true);
  });

  test.each([":value::numeric", "CAST(:value AS numeric)", "(:value)", "round(:value, 2)"])(
    "on the context beside the bound %s",
    async (bound) => {
      const call = (user, amount) => ({ args: { amount }, ctx: { user } });
      const amount = asking(`SELECT 1 WHERE u = :ctx.user AND balance >= ${bound}`);
      expect([
        await waits({ args: { amount } }, call("u", 1), call("u", 2)),
        await waits({ args: { amount } }, call("u", 1), call("v", 2)),
      ]).toEqual([true, false]);
    },
  );

  test("on the context, where the amount comes by way of a CTE", async () => {
    const call = (amount) => ({ args: { amount }, ctx: { user: "u" } });
    const amount = asking(
      "WITH p AS (SELECT :value AS n) SELECT 1 FROM a, p WHERE u = :ctx.user AND balance >= p.n",
    );
    expect(await waits({ args: { amount } }, call(1), call(2))).toBe(true);
  });

  test.each([
    "SELECT balance, round(:value, 2) AS wanted FROM a WHERE u = :ctx.user",
    "SELECT may_spend(:value, :ctx.user) AS ok",
  ])("on the context, where the amount is handed to a function: %s", async (query) => {
    const call = (amount) => ({ args: { amount }, ctx: { user: "u" } });
    expect(await waits({ args: { amount: asking(query) } }, call(1), call(2))).toBe(true);
  });

  test("on a value that may be a key, although the context names one too", async () => {
    const id = asking("SELECT 1 WHERE u = :ctx.user AND balance_of(:value) > 0");
    const call = (user) => ({ args: { id: "a" }, ctx: { user } });
    expect(await waits({ args: { id } }, call("u"), call("v"))).toBe(true);
  });

  test("where all that a lookup binds turns out to be a boolean", async () => {
    const tool = { args: { flag: {}, n: asking("SELECT 1 WHERE f = :flag AND left >= :value") } };
    expect(await waits(tool, { flag: true, n: 1 }, { flag: true, n: 2 })).toBe(true);
  });

  test("also where another element leaves that boolean out", async () => {
    const tool = {
      args: { "items[].gift": { optional: true, ...asking("SELECT 1 WHERE f = :value") } },
    };
    const call = { items: [{ gift: true }, {}] };
    expect(await waits(tool, call, call)).toBe(true);
  });

  test("or is blocked, where `lock` names a value that could not be locked", async () => {
    const tool = { args: { n: { policy: "n > 0" }, id: {} }, lock: ["id", "ctx.user"] };
    const call = (id, user) => ({ args: { id, n: 1 }, ctx: { user } });
    expect([
      await waits(tool, call(1n, "u"), call([[1]], "v")),
      await waits(tool, call("a", "u"), call(undefined, "v")),
      await waits(tool, call("a", "u"), call({ $eq: "a" }, "v")),
      await waits(tool, call("a", "u"), call("b", { id: "u" })),
    ]).toEqual([true, false, "blocked: invalid_argument", "blocked: missing_context"]);
  });

  test("on what `lock` names, and on nothing else", async () => {
    const tool = { ...byId, lock: ["ctx.user"] };
    const call = (id, user) => ({ args: { id }, ctx: { user } });
    expect([
      await waits(tool, call("a", "u"), call("b", "u")),
      await waits(tool, call("a", "u"), call("a", "v")),
    ]).toEqual([true, false]);
    expect(await waits(tool, call("a", "u"), call("b"))).toBe("blocked: missing_context");
    expect(await waits({ ...byId, lock: [] }, { id: "a" }, { id: "a" })).toBe(false);
  });
});

test.each([
  [2, 20_000, "ran"],
  [Infinity, 50, "blocked: lock_timeout"],
])(
  "a lock that the store refuses %d times, in %d ms: %s",
  async (times, lockTimeoutMs, expected) => {
    const lock = async () => times-- <= 0;
    const store = { ...inProcess, attach: (agent) => ({ ...inProcess.attach(agent), lock }) };
    const rail = await closingRail({ tools: { t: byId } }, { sources, store, lockTimeoutMs });
    const tool = () => expect(times).toBe(-1);
    expect(summary(await rail.execute("t", { id: "a" }, {}, tool))).toBe(expected);
  },
);

onEachStore(
  (fresh) => {
    const pair = { args: { from: byId.args.id, to: byId.args.id } };
    const start = async (options) =>
      closingRail(
        { tools: { t: byId, pair } },
        { sources, store: (await fresh()).open(), ...options },
      );

    /** A tool that notes how many of its kind run at one time. */
    function overlapping() {
      const tool = async () => {
        tool.most = Math.max(tool.most, ++tool.running);
        await sleep(2);
        tool.running--;
      };
      return Object.assign(tool, { running: 0, most: 0 });
    }

    test("calls that want the same locks in opposite orders all run, one by one", async () => {
      const [rail, tool] = [await start(), overlapping()];
      const calls = Array.from({ length: 30 }, (_, i) =>
        rail.execute("pair", i % 2 ? { from: "a", to: "b" } : { from: "b", to: "a" }, {}, tool),
      );
      expect([tally((await Promise.all(calls)).map(summary)), tool.most]).toEqual([{ ran: 30 }, 1]);
    });

    test("a tool can make guarded calls on its own record, which take turns among themselves", async () => {
      const [rail, inner] = [await start(), overlapping()];
      let waiting;
      const outer = async () => {
        await sleep(10);
        return Promise.all(
          [
            ["t", { id: "a" }],
            ["t", { id: "A" }],
            ["pair", { from: "a", to: "b" }],
          ].map((call) => rail.execute(...call, {}, inner)),
        );
      };
      const [{ value }] = await Promise.all([
        rail.execute("t", { id: "a" }, {}, outer),
        (waiting = rail.execute("pair", { from: "b", to: "a" }, {}, inner)),
      ]);
      expect([[...value, await waiting].map(summary), inner.most]).toEqual([
        Array(4).fill("ran"),
        1,
      ]);
    });

    test("a lock lasts until a call that the tool left running has finished", async () => {
      const [rail, started, finish] = [await start({ lockTimeoutMs: 200 }), gate(), gate()];
      let left;
      await rail.execute(
        "t",
        { id: "a" },
        {},
        () => (
          (left = rail.execute("t", { id: "a" }, {}, () => (started.open(), finish))),
          started
        ),
      );
      expect(summary(await rail.execute("t", { id: "a" }, {}, ok))).toBe("blocked: lock_timeout");
      finish.open();
      await left;
      expect(summary(await rail.execute("t", { id: "a" }, {}, ok))).toBe("ran");
    });

    test("a call that a tool makes after it has ended waits like any other", async () => {
      const rail = await start({ lockTimeoutMs: 200 });
      const [started, finish] = [gate(), gate()];
      let late;
      await rail.execute("t", { id: "a" }, {}, () => {
        late = started.then(() => rail.execute("t", { id: "a" }, {}, ok));
      });
      const other = rail.execute("t", { id: "a" }, {}, () => (started.open(), finish));
      const result = await late;
      finish.open();
      expect([result, await other].map(summary)).toEqual(["blocked: lock_timeout", "ran"]);
    });

    test("a monitored tool that got no lock lends none to its own calls", async () => {
      const rail = await start({ lockTimeoutMs: 200, mode: { pair: "monitor" } });
      const finish = await running(rail, "pair", { from: "a", to: "a" });
      const { value } = await rail.execute("pair", { from: "a", to: "a" }, {}, () =>
        rail.execute("t", { id: "a" }, {}, ok),
      );
      await finish();
      expect(summary(value)).toBe("blocked: lock_timeout");
    });

    test("two tools that each want the other's record are parted by the deadline", async () => {
      const [rail, both] = [await start({ lockTimeoutMs: 400 }), [gate(), gate()]];
      const cross = (i, id, other) =>
        rail.execute(
          "t",
          { id },
          {},
          async () => (
            both[i].open(),
            await both[1 - i],
            summary(await rail.execute("t", { id: other }, {}, ok))
          ),
        );
      const results = await Promise.all([cross(0, "a", "b"), cross(1, "b", "a")]);
      expect(results.map(({ value }) => value)).toContain("blocked: lock_timeout");
      expect(summary(await rail.execute("pair", { from: "a", to: "b" }, {}, ok))).toBe("ran");
    });

    test("a tool that throws, and a waiter that is aborted, leave no lock behind", async () => {
      const [rail, started, finish, stop, late] = [
        await start(),
        gate(),
        gate(),
        new AbortController(),
        vi.fn(),
      ];
      const throwing = rail.execute(
        "t",
        { id: "a" },
        {},
        () => (started.open(), finish.then(() => Promise.reject(new RangeError()))),
      );
      await started;
      const aborted = rail.execute("t", { id: "a" }, {}, late, { signal: stop.signal });
      stop.abort(new SyntaxError());
      await expect(aborted).rejects.toThrow(SyntaxError);
      finish.open();
      await expect(throwing).rejects.toThrow(RangeError);
      expect([summary(await rail.execute("t", { id: "a" }, {}, ok)), late.mock.calls]).toEqual([
        "ran",
        [],
      ]);
    });
  },
  ["in the process", "SQLite", "PostgreSQL"],
);
