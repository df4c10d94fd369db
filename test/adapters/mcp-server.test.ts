import { setTimeout as sleep } from "node:timers/promises";
import * as client2 from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTaskStore } from "@modelcontextprotocol/sdk/experimental/tasks/index.js";
import { InMemoryTransport as Transport1 } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer as Server1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { createMcpHandler, McpServer as Server2 } from "@modelcontextprotocol/server";
import { guard } from "actionrail/mcp-server";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { closingRail, gate } from "../support/executing.js";

const INFO = { name: "billing", version: "1" };
const SHAPE = { order_id: z.string().trim(), amount: z.number().default(20) };
const DONE = { content: [{ type: "text", text: "done" }], structuredContent: { ok: true } };
const refundRules = {
  policy: { expr: 'ctx.role != "MARKER-guest"', on_fail: "block" },
  args: {
    order_id: { type: "string" },
    amount: { policy: ["amount <= 200", { expr: "amount <= 1000", on_fail: "block" }] },
  },
};
const stopped = (words) => ({ isError: true, content: [{ text: expect.stringMatching(words) }] });
const [HELD, BLOCKED] = [stopped(/^Held/), stopped(/^Blocked/)];
const APPROVE = { action: "accept", content: { approve: true } };

function linked(Client, Transport, question) {
  return async (makeServer, { answer, authInfo }) => {
    const [near, far] = Transport.createLinkedPair();
    const send = near.send.bind(near);
    near.send = (message, options) => send(message, { ...options, authInfo });
    await makeServer().connect(far);
    const client = new Client(INFO, { capabilities: answer ? { elicitation: { form: {} } } : {} });
    if (answer) client.setRequestHandler(question, answer);
    await client.connect(near);
    return client;
  };
}

/** No socket is opened: the transport's `fetch` is the handler. */
function overHttp(options) {
  return async (makeServer, { answer, authInfo, rewrite = (body) => body }) => {
    const handler = createMcpHandler(makeServer);
    const fetch = (url, init) => {
      const body = init.body && JSON.stringify(rewrite(JSON.parse(init.body)));
      return handler.fetch(new Request(url, { ...init, body }), { authInfo });
    };
    const capabilities = answer ? { elicitation: { form: {} } } : {};
    const client = new client2.Client(INFO, { capabilities, ...options });
    if (answer) client.setRequestHandler("elicitation/create", answer);
    const url = new URL("http://localhost/mcp");
    await client.connect(new client2.StreamableHTTPClientTransport(url, { fetch }));
    return client;
  };
}

const v1 = { Server: Server1, connect: linked(Client1, Transport1, ElicitRequestSchema) };
const v2 = {
  Server: Server2,
  connect: linked(client2.Client, client2.InMemoryTransport, "elicitation/create"),
};
const modern = { Server: Server2, connect: overHttp({ versionNegotiation: { mode: "auto" } }) };
const stateless = { Server: Server2, connect: overHttp({}) };

async function start({ Server, connect }, options = {}, peer = {}) {
  const { rules = refundRules, sources, effect } = peer;
  const rail = await closingRail({ tools: { refund: rules } }, { sources });
  const execute = vi.spyOn(rail, "execute");
  const world = { rail, ran: [] };
  const makeServer = () => {
    world.server = new Server(INFO);
    const schemas = { inputSchema: SHAPE, outputSchema: { ok: z.boolean() } };
    world.tool = world.server.registerTool("refund", schemas, async (args, extra) => {
      await effect?.(extra);
      world.ran.push(args);
      return DONE;
    });
    return guard(rail, world.server, { context: { role: "agent" }, ...options });
  };
  const client = await connect(makeServer, peer);
  onTestFinished(() => client.close());
  return Object.assign(world, {
    client,
    call(args, { name = "refund", _meta, ...request } = {}) {
      const params = { name, arguments: { order_id: "A", ...args }, _meta };
      return client instanceof Client1
        ? client.callTool(params, undefined, request)
        : client.callTool(params, request);
    },
    lastRequest: async () => (await execute.mock.results.at(-1).value).approvalId,
  });
}

describe.each([
  ["version 1", v1],
  ["version 2", v2],
  ["version 2 on revision 2026-07-28", modern],
])("%s", (_, sdk) => {
  test("runs an allowed call on its parsed arguments, and lists the tool as it was", async () => {
    const { call, ran, client } = await start(sdk);
    expect(await call({ order_id: " A " })).toMatchObject(DONE);
    expect(ran).toEqual([{ order_id: "A", amount: 20 }]);
    const plain = await sdk.connect(() => {
      const server = new sdk.Server(INFO);
      server.registerTool(
        "refund",
        { inputSchema: SHAPE, outputSchema: { ok: z.boolean() } },
        () => DONE,
      );
      return server;
    }, {});
    onTestFinished(() => plain.close());
    expect((await client.listTools()).tools).toEqual((await plain.listTools()).tools);
  });

  test("blocks with our message, though the tool has an output schema", async () => {
    const { call, ran } = await start(sdk);
    expect(await call({ amount: 5000 })).toMatchObject(BLOCKED);
    expect(ran).toEqual([]);
  });

  test("runs an approved call once, and no other", async () => {
    const { call, ran, rail, lastRequest } = await start(sdk);
    expect(await call({ amount: 500 })).toMatchObject(HELD);
    await rail.approve(await lastRequest(), { by: "ann" });
    expect(await call({ amount: 501 })).toMatchObject(HELD);
    await Promise.all([call({ amount: 500 }), call({ amount: 500 })]);
    expect(ran).toEqual([{ order_id: "A", amount: 500 }]);
  });

  test("keeps a rejection, though the rule would now allow", async () => {
    let rows = [];
    const rules = {
      args: { order_id: { ground: { checks: [{ source: "db", on_fail: "hold" }] } } },
    };
    const { call, rail, lastRequest } = await start(
      sdk,
      {},
      { rules, sources: { db: () => rows } },
    );
    expect(await call()).toMatchObject(HELD);
    await rail.reject(await lastRequest(), { by: "ann", note: "MARKER" });
    rows = [{}];
    const result = await call();
    expect(result).toMatchObject(stopped(/rejected/));
    expect(JSON.stringify(result)).not.toContain("MARKER");
  });

  test("runs one of two parallel duplicates", async () => {
    const rules = { args: { order_id: { ground: { checks: [{ source: "db" }] } } } };
    const sources = { db: () => (world.ran.length > 0 ? [] : [{}]) };
    const world = await start(sdk, {}, { rules, sources, effect: () => sleep(30) });
    await Promise.all([world.call(), world.call()]);
    expect(world.ran).toHaveLength(1);
  });

  test("takes context from authInfo, not from _meta, and does not repeat it", async () => {
    const context = (auth) => ({ role: auth.clientId });
    const as = (clientId) =>
      start(sdk, { context }, { authInfo: { token: "", clientId, scopes: [] } });
    expect(await (await as("agent")).call()).toMatchObject(DONE);
    const _meta = { role: "agent", authInfo: { clientId: "agent" } };
    const result = await (await as("MARKER-guest")).call({}, { _meta });
    expect(result).toMatchObject(BLOCKED);
    expect(JSON.stringify(result)).not.toContain("MARKER");
  });

  test("blocks without the error of a context function", async () => {
    const { call } = await start(sdk, { context: () => Promise.reject(new Error("MARKER")) });
    expect(await call()).toMatchObject(stopped(/^Blocked.* could not be checked\.$/));
  });

  test("waits for a reviewer, but not beyond the caller's timeout", async () => {
    const { call, ran, rail } = await start(sdk, { waitMs: 20_000 });
    const requestFor = async (amount) =>
      (await rail.execute("refund", { order_id: "A", amount }, { role: "agent" }, () => {}))
        .approvalId;
    const waiting = call({ amount: 300 });
    await expect(call({ amount: 500 }, { timeout: 300 })).rejects.toThrow(/timed out/);
    await sleep(50);
    await rail.approve(await requestFor(500), { by: "ann" });
    await rail.approve(await requestFor(300), { by: "ann" });
    expect(await waiting).toMatchObject(DONE);
    await sleep(500);
    expect(ran).toEqual([{ order_id: "A", amount: 300 }]);
  });

  test.each([
    [APPROVE, DONE],
    [{ action: "decline" }, stopped(/rejected/)],
    [{ action: "cancel" }, HELD],
  ])("settles a hold by elicitation: %j", async (reply, result) => {
    const { call, ran } = await start(sdk, { elicit: true }, { answer: () => reply });
    expect(await call({ amount: 500 })).toMatchObject(result);
    expect(ran).toHaveLength(result === DONE ? 1 : 0);
  });

  test("asks only where both the server and the client allow it", async () => {
    const unwilling = await start(sdk, {}, { answer: () => APPROVE });
    expect(await unwilling.call({ amount: 500 })).toMatchObject(HELD);
    const unable = await start(sdk, { elicit: true });
    expect(await unable.call({ amount: 500 })).toMatchObject(HELD);
  });

  test("does not run a call whose user approves after it was cancelled", async () => {
    const [late, caller] = [gate(), new AbortController()];
    const answer = () => (caller.abort(), late);
    const { call, ran } = await start(sdk, { elicit: true }, { answer });
    const calling = call({ amount: 500 }, { signal: caller.signal }).catch(() => "cancelled");
    await vi.waitFor(() => expect(caller.signal.aborted).toBe(true));
    await sleep(50);
    late.open(APPROVE);
    expect(await calling).toBe("cancelled");
    await sleep(100);
    expect(ran).toEqual([]);
  });
});

describe("on revision 2026-07-28", () => {
  const adding = (more) => (body) =>
    body.method === "tools/call"
      ? { ...body, params: { ...more(body.params), ...body.params } }
      : body;

  test.each([undefined, "actionrail_review.made-up"])(
    "an answer on a first call counts for nothing, with the state %s",
    async (requestState) => {
      const rewrite = adding(() => ({
        requestState,
        inputResponses: { actionrail_review: APPROVE },
      }));
      const answer = () => ({ action: "cancel" });
      const { call, ran } = await start(modern, { elicit: true }, { answer, rewrite });
      expect(await call({ amount: 500 })).toMatchObject(HELD);
      expect(ran).toEqual([]);
    },
  );

  test("an answer cannot be replayed, and the tool does not see it", async () => {
    let first;
    const rewrite = adding(({ requestState, inputResponses }) =>
      requestState ? (first ??= { requestState, inputResponses }) : first,
    );
    const answer = vi.fn(() => ({ action: "cancel" })).mockReturnValueOnce(APPROVE);
    const seen = [];
    const effect = ({ mcpReq }) => seen.push([mcpReq.requestState(), mcpReq.inputResponses]);
    const { call } = await start(modern, { elicit: true }, { answer, rewrite, effect });
    expect(await call({ amount: 500 })).toMatchObject(DONE);
    expect(await call({ amount: 500 })).toMatchObject(HELD);
    expect(await call({ amount: 900 })).toMatchObject(HELD);
    expect(seen).toEqual([[undefined, undefined]]);
  });
});

test("a call neither waits nor asks where its cancellation could not be heard", async () => {
  const options = { waitMs: 20_000, elicit: true };
  const { call } = await start(stateless, options, { answer: () => APPROVE });
  expect(await call({ amount: 500 }, { timeout: 5_000 })).toMatchObject(HELD);
});

describe.each([
  ["version 1", v1, (shape) => shape],
  ["version 2", v2, z.object],
])("the tools of %s", (_, sdk, schemaOf) => {
  test("must fit the rules at the start", async () => {
    const rail = await closingRail({ tools: { refund: refundRules } });
    const serverWith = (name, inputSchema) => {
      const server = new sdk.Server(INFO);
      server.registerTool(name, { inputSchema }, () => DONE);
      return server;
    };
    expect(() => guard(rail, serverWith("shop_refund", SHAPE))).toThrow('prefix: "shop_"');
    expect(() => guard(rail, serverWith("refund", { order_id: z.string() }))).toThrow("`amount`");
    expect(() => guard(rail, serverWith("refund", undefined))).toThrow("`amount`");
    const server = guard(rail, serverWith("shop_refund", SHAPE), { prefix: "shop_" });
    expect(() => guard(rail, server, { prefix: "shop_" })).toThrow("already guarded");
    expect(() => guard(rail, server.server)).toThrow("Expected an McpServer");
  });

  test("stay guarded when replaced or registered later", async () => {
    const { call, tool, server } = await start(sdk);
    const later = vi.fn(() => DONE);
    tool.update({ callback: later });
    expect(await call({ amount: 5000 })).toMatchObject(BLOCKED);
    tool.remove();
    server.registerTool("refund", { inputSchema: SHAPE }, later);
    expect(await call({ amount: 5000 })).toMatchObject(BLOCKED);
    expect(later).not.toHaveBeenCalled();
    expect(await call()).toMatchObject(DONE);
  });

  test("are held against the rules when they come later", async () => {
    const rail = await closingRail({ tools: { refund: refundRules } });
    const server = guard(rail, new sdk.Server(INFO), { without: ["refund"] });
    server.registerTool("ping", {}, () => DONE);
    const inputSchema = { order_id: z.string() };
    expect(() => server.registerTool("refund", { inputSchema }, () => DONE)).toThrow("`amount`");
  });

  test("get only the request where they have no schema", async () => {
    const { call, server } = await start(sdk);
    const ping = vi.fn(() => DONE);
    server.registerTool("ping", {}, ping);
    expect(await call({}, { name: "ping" })).toMatchObject(DONE);
    const [[extra, ...rest]] = ping.mock.calls;
    expect([(extra.mcpReq ?? extra).signal, ...rest]).toEqual([expect.any(AbortSignal)]);
  });

  test("cannot shed their rules by a change", async () => {
    const { call, tool } = await start(sdk);
    expect(() => tool.update({ paramsSchema: schemaOf({ order_id: z.string() }) })).toThrow(
      "`amount`",
    );
    tool.update({ paramsSchema: schemaOf(SHAPE) });
    expect(await call()).toMatchObject(DONE);
    expect(() => tool.update({ name: "pay" })).toThrow("`refund`");
    expect(await call({ amount: 5000 }, { name: "pay" })).toMatchObject(BLOCKED);
  });
});

test("a task tool of version 1 refuses to start under rules, and is decided all the same", async () => {
  const rail = await closingRail({ tools: { refund: refundRules } });
  const server = new Server1(INFO, { taskStore: new InMemoryTaskStore() });
  const createTask = vi.fn();
  const config = { inputSchema: SHAPE, execution: { taskSupport: "optional" } };
  server.experimental.tasks.registerToolTask("refund", config, { createTask });
  expect(() => guard(rail, server)).toThrow("cannot be stopped");
  const client = await v1.connect(() => guard(rail, server, { without: ["refund"] }), {});
  onTestFinished(() => client.close());
  const params = { name: "refund", arguments: { order_id: "A", amount: 5000 } };
  expect(await client.callTool(params)).toMatchObject(BLOCKED);
  expect(createTask).not.toHaveBeenCalled();
});
