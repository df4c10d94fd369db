import { setImmediate } from "node:timers/promises";
import { ActionRuntime, functionSource } from "actionrail";
import { describe, expect, test, vi } from "vitest";
import { checkOf, guardOf, railOf, ruleSetOf, verdict } from "../support/rules.js";

const UNAVAILABLE = "block: source_unavailable";
const ask = (query, more) => ({ source: "db", query, ...more });
const ground = (...checks) => ({ ground: { checks } });

/** A Source that notes each request, and finds one row. */
function recording(rows = [{ n: 1 }]) {
  const requests = [];
  const db = ({ query, path, params }) => (requests.push({ text: query ?? path, params }), rows);
  return { requests, sources: { db } };
}

describe("the lookups of one decision", () => {
  test("are all under way before one is answered, and their reasons keep rule order", async () => {
    const waiting = [];
    const db = () => new Promise((answer) => waiting.push(answer));
    const tool = {
      let: { found: ask("SELECT 0") },
      policy: "size(found) > 0",
      args: {
        "ids[]": ground(ask("SELECT %(value)s")),
        a: { policy: false, ...ground(ask("SELECT 1")) },
      },
    };
    const rail = await railOf({ tools: { t: tool } }, { sources: { db } });
    const decision = rail.decide("t", { ids: ["x", "y"] });
    await vi.waitFor(() => expect(waiting).toHaveLength(4));
    for (const answer of waiting.reverse()) answer([]);
    expect((await decision).reasons.map(({ rule }) => rule)).toEqual([
      "t/policy",
      "t/ids[]/check",
      "t/a/policy",
      "t/a/check",
    ]);
  });

  test("are sent once if identical, and again for the next decision", async () => {
    const { requests, sources } = recording();
    const tool = {
      let: { found: ask("SELECT n FROM t WHERE k = %(id)s") },
      policy: "found[0].n == 1",
      args: {
        id: ground(ask("SELECT n FROM t WHERE k = :value")),
        "more[]": ground(ask("SELECT n FROM t WHERE k = %(value)s")),
      },
    };
    const decide = await guardOf(tool, { sources });
    expect(await decide({ id: "1", more: ["1", 1, 1] })).toBe("allow");
    await decide({ id: "1", more: ["1"] });
    expect(requests.map(({ params }) => params)).toEqual([{ id: "1" }, { id: 1 }, { id: "1" }]);
  });

  test("do not share an answer between two lists", async () => {
    const banned = ask("SELECT 1 WHERE k IN %(value)s", { expect: "absent" });
    const db = ({ params }) => (params.value.includes("bad") ? [{}] : []);
    const decide = await guardOf({ args: { "groups[]": ground(banned) } }, { sources: { db } });
    expect(await decide({ groups: [["a"], ["b"]] })).toBe("allow");
    expect(await decide({ groups: [["a"], ["bad"]] })).toBe("block: grounding_failed");
  });

  test("are each waited for by the rules that read them", async () => {
    const tool = {
      let: { one: ask("SELECT 1"), two: ask("SELECT 2") },
      policy: "one[0].n + two[0].n == 3",
      args: { id: ground(ask("SELECT 0", { match: [{ expr: "row.n < two[0].n" }] })) },
    };
    const db = async ({ query }) => {
      const n = Number(query.at(-1));
      for (let i = 0; i < n; i++) await setImmediate();
      return [{ n }];
    };
    expect(await (await guardOf(tool, { sources: { db } }))({ id: "x" })).toBe("allow");
  });

  test("are not sent for a false `when`, an absent optional argument or an unread `let`", async () => {
    const { requests, sources } = recording();
    const tool = {
      let: { first: ask("SELECT 1"), unread: ask("SELECT 2") },
      args: {
        a: ground(ask("SELECT 3", { when: "a > 5" }), ask("SELECT 4", { when: "first[0].n == a" })),
        b: { optional: true, ...ground(ask("SELECT 5")) },
      },
    };
    const decide = await guardOf(tool, { sources });
    expect(await decide({ a: 2 })).toBe("allow");
    expect(await decide({ a: 1 })).toBe("allow");
    expect(requests.map(({ text }) => text)).toEqual(["SELECT 1", "SELECT 1", "SELECT 4"]);
    expect(await decide({})).toBe("block: invalid_argument, invalid_argument");
  });

  test("are refused by name beyond 1,000, before any is sent", async () => {
    const { requests, sources } = recording();
    const rail = await railOf(
      { tools: { t: { args: { "ids[]": ground(ask("SELECT %(value)s")) } } } },
      { sources },
    );
    const ids = Array.from({ length: 1001 }, (_, i) => i);
    expect((await rail.decide("t", { ids })).reasons).toMatchObject([
      { outcome: "block", detail: expect.stringContaining("1,000 lookups") },
    ]);
    expect(requests).toEqual([]);
    expect(verdict(await rail.decide("t", { ids: ids.slice(1) }))).toBe("allow");
  });
});

test("a failed `let` fails only the rules that reach it", async () => {
  const tool = {
    let: { order: ask("SELECT 1"), total: "order[0].total", ratio: "1 / amount" },
    args: { amount: { policy: ["amount < 5 || amount <= total", "amount == 0 || ratio > 0"] } },
  };
  const decide = await guardOf(tool, { sources: { db: () => Promise.reject(new Error()) } });
  expect(await decide({ amount: 0 })).toBe("allow");
  expect(await decide({ amount: 9 })).toBe(UNAVAILABLE);
});

test("a listener hears of a decision that waits for a Source, and does not change it", async () => {
  const onDecision = vi.fn();
  const decide = await checkOf({}, () => [], { onDecision });
  expect(await decide({ id: "x" })).toBe("block: grounding_failed");
  expect(onDecision.mock.calls).toMatchObject([[{ outcome: "block" }, { runs: false }]]);
});

test("a tool with lookups blocks arguments that are no object, or cannot be read", async () => {
  const tool = { args: { id: { optional: true, ...ground(ask("SELECT %(value)s")) } } };
  const decide = await guardOf(tool, recording([]));
  const { proxy, revoke } = Proxy.revocable({}, {});
  revoke();
  for (const args of ['{"id": 1}', [{ id: 1 }], new Map([["id", 1]]), proxy])
    expect(await decide(args)).toBe("block: invalid_argument");
});

describe("an answer", () => {
  const answering = (answer) => ({ lookup: () => answer, close: async () => {} });
  const verdictOn = async (check, answer) => (await checkOf(check, answering(answer)))({ id: "x" });

  test("whose keys matched loosely must pass both as it is and with the exact rows", async () => {
    const loose = { rows: [{ n: 1 }], exactRows: [] };
    expect(await verdictOn({}, loose)).toBe("block: grounding_failed");
    expect(await verdictOn({ expect: "absent" }, loose)).toBe("block: grounding_failed");
    expect(await verdictOn({}, { rows: [{ n: 1 }, { n: 2 }], exactRows: [{ n: 1 }] })).toBe(
      "allow",
    );
  });

  test("that is a 404 fails like a stranger's record, and proves no absence", async () => {
    const missing = { rows: [], form: "missing" };
    expect(await verdictOn({}, missing)).toBe("block: grounding_failed");
    expect(await verdictOn({ expect: "absent" }, missing)).toBe(UNAVAILABLE);
  });

  test("that is one object is read, but not counted", async () => {
    const envelope = { rows: [{ n: 1 }], form: "object" };
    expect(await verdictOn({ match: [{ column: "n", value: 1 }] }, envelope)).toBe("allow");
    expect(await verdictOn({ match: [{ rows: "lte", value: 1 }] }, envelope)).toBe(UNAVAILABLE);
  });
});

test("a named check takes local keys, and adds local matches to its own", async () => {
  const checks = { own: ask("SELECT %(value)s", { match: [{ column: "owner", ctx: "user" }] }) };
  const local = { use: "own", on_fail: "hold", match: [{ column: "open", value: true }] };
  const db = ({ params }) => [{ owner: "u", open: params.value === "open" }];
  const rail = await railOf(
    { checks, tools: { t: { args: { id: ground(local) } } } },
    { sources: { db } },
  );
  expect(verdict(await rail.decide("t", { id: "open" }, { user: "u" }))).toBe("allow");
  expect(verdict(await rail.decide("t", { id: "shut" }, { user: "u" }))).toBe(
    "hold: grounding_failed",
  );
  expect((await rail.decide("t", { id: "open" }, { user: "v" })).reasons).toMatchObject([
    { rule: "t/id/own" },
  ]);
});

test("each named check sends its own query", async () => {
  const checks = { known: ask("SELECT 1"), paid: ask("SELECT 2") };
  const tools = { t: { args: { id: ground({ use: "known" }, { use: "paid" }) } } };
  const db = ({ query }) => (query === "SELECT 1" ? [{}] : []);
  const rail = await railOf({ checks, tools }, { sources: { db } });
  expect((await rail.decide("t", { id: "x" })).reasons).toMatchObject([{ rule: "t/id/paid" }]);
});

describe("a placeholder", () => {
  test("takes every form of name", async () => {
    const { requests, sources } = recording();
    const query =
      "SELECT %(value.date)s, :flights[].code, %(seats[index])s, %(args.note)s, %(ctx.org.id)s, :tenant, %(index)s WHERE d IN %(ids)s AND e IN (%(legs[].to)s)";
    const args = {
      "flights[]": ground(ask(query, { expect: "absent" })),
      seats: {},
      note: {},
      ids: {},
      legs: {},
    };
    const decide = await guardOf({ args }, { sources });
    await decide(
      {
        flights: [{ date: "d", code: "c" }],
        seats: [2],
        note: "n",
        ids: [1, 2],
        legs: [{ to: "A" }, { to: "B" }],
        tenant: "forged",
      },
      { org: { id: 7 }, tenant: "ours" },
    );
    expect(requests[0].params).toEqual({
      "value.date": "d",
      "flights[].code": "c",
      "seats[index]": 2,
      "args.note": "n",
      "ctx.org.id": 7,
      tenant: "ours",
      index: 0,
      ids: [1, 2],
      "legs[].to": ["A", "B"],
    });
  });

  test.each([undefined, null, {}, ["a"], NaN, 2 ** 53, "a\0b", "\ud800", new Date(0)])(
    "refuses %o",
    async (id) => {
      const { requests, sources } = recording([]);
      const decide = await checkOf(
        { query: "SELECT 1 WHERE k = %(value)s", expect: "absent" },
        sources.db,
      );
      expect(await decide({ id })).toBe("block: invalid_argument");
      expect(requests).toEqual([]);
    },
  );

  test("after IN takes only a non-empty list of plain values", async () => {
    const decide = await checkOf(
      { query: "SELECT 1 WHERE k IN %(value)s", expect: "absent" },
      () => [],
    );
    expect(await decide({ id: ["a"] })).toBe("allow");
    for (const id of [[], "a", [["a"]], ["a", null], Array(10_001).fill(1)])
      expect(await decide({ id })).toBe("block: invalid_argument");
  });

  test("that SQL orders by takes no text that a database would coerce", async () => {
    const decide = await checkOf({ query: "SELECT 1 WHERE balance >= %(value)s" }, () => [{}]);
    for (const id of [5, "2026-01-01"]) expect(await decide({ id })).toBe("allow");
    for (const id of ["5", "abc", true])
      expect(await decide({ id })).toBe("block: invalid_argument");
  });

  test("in a path is never empty, and never steps to another path", async () => {
    const decide = await checkOf({ path: "/orders/{value}" }, () => [{}]);
    for (const id of ["a..b", "...", ".a", 1.5]) expect(await decide({ id })).toBe("allow");
    for (const id of ["", ".", "..", "../a", "a/..", "a\\.\\b", "..;a"])
      expect(await decide({ id }), id).toBe("block: invalid_argument");
  });

  test("in a path reaches a function already encoded", async () => {
    const { requests, sources } = recording();
    await (
      await checkOf({ path: "/a/{value}?b={value}" }, sources.db)
    )({ id: "$& /#" });
    expect(requests[0].text).toBe("/a/%24%26%20%2F%23?b=%24%26%20%2F%23");
  });
});

describe("a function Source", () => {
  test.each([
    [undefined],
    [null],
    [{ rows: [] }],
    [""],
    [Buffer.alloc(0)],
    [[null]],
    [[undefined]],
    [new Array(1)],
    [[1]],
    [Array(10_001).fill({})],
  ])("gives no answer by returning other than rows (%#)", async (returned) => {
    for (const expected of ["row", "absent"]) {
      expect(await (await checkOf({ expect: expected }, async () => returned))({ id: "x" })).toBe(
        UNAVAILABLE,
      );
    }
  });

  test("is given up, and told so, at its deadline", async () => {
    let aborted;
    const db = functionSource(({ signal }) => ((aborted = signal), new Promise(() => {})), {
      timeoutMs: 20,
    });
    expect(await (await checkOf({ expect: "absent" }, db))({ id: "x" })).toBe(UNAVAILABLE);
    expect(aborted.aborted).toBe(true);
  });

  test("is asked again after a failure, never after a mismatch", async () => {
    const failing = (times) => vi.fn(() => (times-- > 0 ? Promise.reject(new Error()) : []));
    const [flaky, down] = [failing(2), failing(9)];
    expect(await (await checkOf({ retries: 3 }, flaky))({ id: "x" })).toBe(
      "block: grounding_failed",
    );
    expect(await (await checkOf({ retries: 1 }, down))({ id: "x" })).toBe(UNAVAILABLE);
    expect([flaky.mock.calls.length, down.mock.calls.length]).toEqual([3, 2]);
  });

  test("tells only `onSourceError` why it failed, and survives that callback", async () => {
    const cause = new Error("MARKER");
    const onSourceError = vi.fn(() => Promise.reject(new Error("the logger is broken")));
    const decide = await checkOf(
      {},
      () => {
        throw cause;
      },
      { onSourceError },
    );
    expect(await decide({ id: "x" })).toBe(UNAVAILABLE);
    expect(onSourceError).toHaveBeenCalledExactlyOnceWith(expect.objectContaining({ cause }), {
      tool: "t",
      source: "db",
    });
  });
});

test("a runtime does not start without the Sources that its rules ask", async () => {
  const rules = await ruleSetOf({
    tools: { t: { args: { id: ground({ source: "db" }, { source: "toString" }) } } },
  });
  expect(() => new ActionRuntime(rules, { sources: { db: "postgres://…" } })).toThrow(
    "missing from `sources`: db, toString",
  );
  expect(() => new ActionRuntime({ default: rules })).toThrow("default export");
});
