import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { ownId } from "../../cli/proxy/peer.js";
import { SharedUpstream } from "../../cli/proxy/shared-upstream.js";
import { gate } from "../support/executing.js";
import {
  httpServer,
  listeningProxy,
  proxyClient,
  proxyFolder,
  shopCommand,
} from "../support/proxy.js";
import { serve, startCli } from "../support/scratch.js";

const order = { ground: { checks: [{ source: "ledger", path: "/{value}", expect: "absent" }] } };
const rules = { tools: { refund: { args: { order } } } };

/** A server whose refund takes until `finish` is opened, and a proxy before it. */
async function slowRefunds(...more) {
  const [started, finish, paid] = [gate(), gate(), []];
  const refund = async (args) => (started.open(), await finish, paid.push(args), "done");
  const upstream = await httpServer({ refund: [z.object({ order: z.string() }), refund] });
  const ledger = await serve(() => [200, paid]);
  const { cwd } = proxyFolder(rules);
  const flags = ["--source", `ledger=${ledger.url}`, "--upstream", upstream.url, ...more];
  return { started, finish, paid, upstream, cwd, flags, url: await listeningProxy(cwd, flags) };
}

test.each([
  ["its session is ended", "HTTP", "2025", ({ client }) => client.transport.terminateSession()],
  ["its client hangs up", "HTTP", "2026", ({ client }) => client.close()],
  ["its client closes stdio", "stdio", "2025", ({ client }) => void client.close()],
  ["it is cancelled", "HTTP", "2025", ({ stop }) => stop.abort()],
  ["it is cancelled", "stdio", "2026", ({ stop }) => stop.abort()],
  ["the connection drops", "HTTP", "2025", ({ server }) => server.closeAllConnections()],
  ["the connection drops", "HTTP", "2026", ({ server }) => server.closeAllConnections()],
])("a running call keeps its lock when %s (%s, %s)", async (_, over, revision, end) => {
  const { started, finish, paid, upstream, cwd, flags, url } = await slowRefunds("--linger", "3");
  const first = await proxyClient(cwd, flags, { revision, url: over === "HTTP" ? url : undefined });
  const [second, stop] = [await proxyClient(cwd, flags, { url }), new AbortController()];

  first.call("refund", { order: "a" }, { signal: stop.signal }).catch(() => {});
  await started;
  await end({ client: first.client, server: upstream.server, stop });
  await sleep(200);
  const again = second.call("refund", { order: "a" });
  await sleep(500);
  finish.open();
  expect([await again, paid]).toEqual([expect.stringContaining("not accepted"), [{ order: "a" }]]);
});

test("a client hears of a dropped connection at once, although the lock lingers", async () => {
  const { started, upstream, cwd, url } = await slowRefunds();
  const running = (await proxyClient(cwd, [], { url })).call("refund", { order: "a" });
  await started;
  upstream.server.closeAllConnections();
  await expect(running).rejects.toThrow("did not answer");
});

test("under --mode monitor, a retry does not wait for a call that was cut off", async () => {
  const { started, finish, upstream, cwd, url } = await slowRefunds("--mode", "monitor");
  const { call } = await proxyClient(cwd, [], { url });
  const first = call("refund", { order: "a" });
  await started;
  upstream.server.closeAllConnections();
  await expect(first).rejects.toThrow("did not answer");
  finish.open();
  expect(await call("refund", { order: "a" }, { timeout: 5_000 })).toBe("done");
});

test("a call that never reached the server frees its lock at once", async () => {
  const { finish, upstream, cwd, url } = await slowRefunds();
  const { call } = await proxyClient(cwd, [], { url, revision: "2026" });
  upstream.server.close().closeAllConnections();
  await sleep(200);
  await expect(call("refund", { order: "a" })).rejects.toThrow("did not answer");
  await once(upstream.server.listen(new URL(upstream.url).port, "127.0.0.1"), "listening");
  finish.open();
  expect(await call("refund", { order: "a" })).toBe("done");
});

const lockedPay = {
  tools: { pay: { lock: ["order"], args: { order: { policy: "order != ''" } } } },
};

test.each([
  ["stdio", "2025"],
  ["HTTP", "2025"],
  ["HTTP", "2026"],
])("SIGTERM lets a command finish a call that holds a lock (%s, %s)", async (over, revision) => {
  const { cwd, effects } = proxyFolder(lockedPay);
  const url = over === "HTTP" ? await listeningProxy(cwd, shopCommand) : undefined;
  const { client, call } = await proxyClient(cwd, shopCommand, { url, revision });
  const ended = call("pay", { order: "a" }).catch(() => {});
  await vi.waitFor(() => expect(effects()).toEqual(["started"]), { timeout: 10_000 });
  if (url) expect(await url.stop()).toBe(0);
  else await (process.kill(client.transport.pid), ended);
  expect(effects()).toEqual(["started", { order: "a" }]);
});

test("the answer to another request of the same id cannot pass for a call's", async () => {
  const child = startCli(["proxy", "rules.yaml", ...shopCommand], proxyFolder({ tools: {} }));
  const clientInfo = { name: "test", version: "1" };
  for (const [method, params] of [
    ["initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo }],
    ["tools/call", { name: "refund", arguments: { order: "a" } }],
  ])
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`);
  const results = [];
  for await (const line of createInterface({ input: child.stdout }))
    if (results.push(JSON.parse(line).result) === 2) break;
  expect(results).toMatchObject([
    { serverInfo: { name: "shop" } },
    { content: [{ text: "done" }] },
  ]);
});

test("the id of a question to the client does not give away that of the next call", () => {
  const [seen, next] = [ownId(), ownId()];
  expect([...next].filter((character, i) => character !== seen[i]).length).toBeGreaterThan(10);
});

test("a shared server's late answer is heard for as long as the lock lingers", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const server = { start() {}, send: vi.fn() };
  const channel = new SharedUpstream(() => server, 300_000).channel();
  channel.onmessage = vi.fn();
  await channel.send({ id: 1, method: "tools/call" });
  await channel.close();
  vi.advanceTimersByTime(299_000);
  server.onmessage({ id: server.send.mock.calls[0][0].id, result: {} });
  expect(channel.onmessage).toHaveBeenCalledWith({ id: 1, result: {} });
});
