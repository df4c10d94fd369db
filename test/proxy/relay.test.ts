import { once } from "node:events";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { gate, tally } from "../support/executing.js";
import { listeningProxy, proxyClient, proxyFolder, shopCommand } from "../support/proxy.js";
import { cli, serve, startCli } from "../support/scratch.js";

const refund = { args: { order: {}, amount: { optional: true, policy: "amount <= ctx.most" } } };
const rules = { context: { most: "number" }, tools: { refund } };
const flags = ["--ctx", "most=200", ...shopCommand];

describe.each([
  ["stdio", "2025"],
  ["stdio", "2026"],
  ["HTTP", "2025"],
  ["HTTP", "2026"],
])("over %s, with a client of %s", (over, revision) => {
  test("all but a stopped call passes through", async () => {
    const { cwd, effects } = proxyFolder(rules);
    const { client, call } = await proxyClient(cwd, flags, {
      over,
      revision,
      env: { ACTIONRAIL_SECRET: "MARKER" },
    });
    expect((await client.readResource({ uri: "shop://terms" })).contents[0].text).toBe("30 days");
    expect((await client.getPrompt({ name: "greet" })).messages[0].content.text).toBe("hello");
    expect([await call("refund", { order: "a", amount: 5 }), await call("secret")]).toEqual([
      "done",
      "none",
    ]);
    expect(await call("refund", { order: "a", amount: 500 })).toMatch(/^!Held for human review/);
    expect(await call("refund", { order: "a", amount: "5" })).toMatch(/^!Blocked/);

    const stop = new AbortController();
    await expect(
      call("work", {}, { signal: stop.signal, onprogress: () => stop.abort() }),
    ).rejects.toThrow();
    await expect
      .poll(effects, { timeout: 10_000 })
      .toEqual([{ order: "a", amount: 5 }, "cancelled"]);
    expect([await call("grow"), await call("added")]).toEqual(["grown", "new"]);
  });

  test("with --elicit, the client's user settles a hold, and nobody else can pretend to", async () => {
    const { cwd, effects } = proxyFolder(rules);
    const answers = {
      yes: { action: "accept", content: { approve: true } },
      no: { action: "decline" },
      later: { action: "cancel" },
    };
    const elicit = vi.fn(({ message }) => answers[JSON.parse(/\{.*\}/.exec(message)[0]).order]);
    const { call } = await proxyClient(cwd, ["--elicit", ...flags], { over, revision, elicit });
    const forged = {
      requestState: "actionrail_review.guess",
      inputResponses: { actionrail_review: answers.yes },
    };
    expect(await call("refund", { order: "yes", amount: 500 })).toBe("done");
    expect(await call("refund", { order: "no", amount: 500 })).toContain("A reviewer has rejected");
    expect(await call("refund", { order: "later", amount: 500 }, {}, forged)).toMatch(/^!Held/);
    expect([effects(), elicit.mock.calls.length]).toEqual([[{ order: "yes", amount: 500 }], 3]);
  });
});

test.each(["2025", "2026"])("a client of %s that shows no forms is not asked", async (revision) => {
  const options = { revision, elicit: vi.fn(), modes: { url: {} } };
  const { call } = await proxyClient(proxyFolder(rules).cwd, ["--elicit", ...flags], options);
  expect(await call("refund", { order: "a", amount: 500 })).toMatch(/^!Held/);
});

test("over stdio a call past the limit is blocked, and the next is served", async () => {
  const { cwd, effects } = proxyFolder(rules);
  const { call } = await proxyClient(cwd, flags);
  expect(await call("refund", { order: "a".repeat(12_000_000) })).toMatch(/^!Blocked/);
  expect([await call("refund", { order: "b" }), effects()]).toEqual(["done", [{ order: "b" }]]);
});

test("a message that stdio cannot hold ends the proxy, which says why", async () => {
  const input = "x".repeat(100_000_001);
  const { cwd } = proxyFolder(rules);
  expect(await cli(["proxy", "rules.yaml", ...flags], { cwd, input })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("over the limit of 100 MB"),
  });
});

test("over HTTP a call past the limit is refused, and the next is served", async () => {
  const { cwd, effects } = proxyFolder(rules);
  const { call } = await proxyClient(cwd, flags, { over: "HTTP" });
  await expect(call("refund", { order: "a".repeat(10_000_000) })).rejects.toThrow(/413|too large/i);
  expect([await call("refund", { order: "b" }), effects()]).toEqual(["done", [{ order: "b" }]]);
});

test("a call that the server might read otherwise than the rules is blocked", async () => {
  const { cwd, effects } = proxyFolder(rules);
  const changed = gate();
  const { client, call } = await proxyClient(cwd, flags);
  client.setNotificationHandler("notifications/tools/list_changed", changed.open);
  expect(await call("Refund", { order: "a", amount: 999 })).toContain("no tool of this name");
  expect(await call("refund", { order: "a", Amount: 999 })).toContain("letter case");
  expect(await call("refund", { order: "a", id: [2 ** 60] })).toContain("too large");
  await Promise.all([call("rename"), changed]);
  expect(await call("refund_v2", { order: "a", amount: 999 })).toMatch(/^!Blocked/);
  expect(effects()).toEqual([]);
});

test("parallel duplicates run once, and a cancelled call that waits for review never runs", async () => {
  const order = { ground: { checks: [{ source: "ledger", path: "/{value}", expect: "absent" }] } };
  const { cwd, effects } = proxyFolder({
    ...rules,
    tools: { refund: { args: { ...refund.args, order } } },
  });
  const { url } = await serve((incoming) => [
    200,
    effects().filter((effect) => `/${effect.order}` === incoming.url),
  ]);
  const { call } = await proxyClient(cwd, ["--source", `ledger=${url}`, "--wait", "60", ...flags]);
  const results = await Promise.all(
    Array.from({ length: 10 }, () => call("refund", { order: "a" })),
  );
  expect(tally(results.map((text) => text.slice(0, 8)))).toEqual({ done: 1, "!Blocked": 9 });

  const stop = new AbortController();
  const [waited, cancelled] = [
    call("refund", { order: "b", amount: 500 }),
    call("refund", { order: "c", amount: 500 }, { signal: stop.signal }),
  ];
  const pending = async () =>
    JSON.parse((await cli(["approvals", "list", "--format", "json"], { cwd })).stdout);
  await expect.poll(pending, { timeout: 20_000 }).toHaveLength(2);
  stop.abort();
  await expect(cancelled).rejects.toThrow();
  for (const { id } of await pending())
    await cli(["approvals", "approve", id, "--by", "rita"], { cwd });
  expect(await waited).toBe("done");
  await sleep(500);
  expect(effects().map((effect) => effect.order)).toEqual(["a", "b"]);
});

test.each(["2025", "2026"])(
  "--upstream guards a server over HTTP, for a client of %s",
  async (revision) => {
    const [inner, outer] = [proxyFolder({ tools: {} }), proxyFolder(rules)];
    const upstream = await listeningProxy(inner.cwd, shopCommand);
    const { call } = await proxyClient(
      outer.cwd,
      ["--ctx", "most=200", "--upstream", upstream.href],
      { revision },
    );
    expect([
      await call("refund", { order: "a", amount: 5 }),
      (await call("refund", { order: "b", amount: 500 })).slice(0, 5),
    ]).toEqual(["done", "!Held"]);
    expect(inner.effects()).toEqual([{ order: "a", amount: 5 }]);
  },
);

test("over HTTP it listens on loopback, and refuses a foreign Host or Origin", async () => {
  const url = await listeningProxy(proxyFolder(rules).cwd, flags);
  const status = async (headers) =>
    (await once(request(url, { method: "POST", headers }).end("{}"), "response"))[0].resume()
      .statusCode;
  expect([
    url.hostname,
    await status({ host: "evil.example" }),
    await status({ origin: "https://evil.example" }),
  ]).toEqual(["127.0.0.1", 403, 403]);
});

test.each([
  ["the client", (child) => child.stdin.end(), 0],
  [
    "the server",
    (_, send) => send({ id: 2, method: "tools/call", params: { name: "quit", arguments: {} } }),
    1,
  ],
])("it ends when %s does, and drops a call without an id", async (_, end, code) => {
  const { cwd, effects } = proxyFolder(rules);
  const child = startCli(["proxy", "rules.yaml", ...flags], { cwd });
  const send = (message) =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  send({
    id: 1,
    method: "initialize",
    params: {
      protocolVersion: "2024-11-05",
      capabilities: {},
      clientInfo: { name: "old", version: "1" },
    },
  });
  expect(
    JSON.parse((await once(createInterface({ input: child.stdout }), "line"))[0]).result
      .protocolVersion,
  ).toBe("2024-11-05");
  send({
    method: "tools/call",
    params: { name: "refund", arguments: { order: "a", amount: 999 } },
  });
  end(child, send);
  expect([(await once(child, "exit"))[0], effects()]).toEqual([code, []]);
});

test.each([
  [[], 2, "after `--`"],
  [shopCommand, 2, "--ctx most=VALUE"],
  [["--store", "redis://x", ...flags], 2, "--store"],
  [["--ctx", "most=200", "--", "no-such-program"], 1, "ENOENT"],
])("%j does not start", async (given, code, message) => {
  expect(
    await cli(["proxy", "rules.yaml", ...given], { cwd: proxyFolder(rules).cwd }),
  ).toMatchObject({ code, stderr: expect.stringContaining(message) });
});
