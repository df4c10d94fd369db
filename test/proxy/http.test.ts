import { once } from "node:events";
import { request } from "node:http";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { gate } from "../support/executing.js";
import {
  httpServer,
  listeningProxy,
  proxyClient,
  proxyFolder,
  shopCommand,
} from "../support/proxy.js";

describe.each(["stdio", "HTTP"])("with --upstream and a client of 2026 over %s", (over) => {
  async function through(tools) {
    const { url, requests } = await httpServer(tools);
    const options = { over, revision: "2026" };
    const { cwd } = proxyFolder({ tools: {} });
    return { requests, ...(await proxyClient(cwd, ["--upstream", url], options)) };
  }

  test("Mcp-Param headers follow from the arguments alone", async () => {
    const header = (type, name) => type.meta({ "x-mcp-header": name }).optional();
    const schema = z.object({
      region: header(z.string(), "Region"),
      page: z.object({ size: header(z.int(), "Size"), all: header(z.boolean(), "All") }).optional(),
    });
    const { call, requests } = await through({ find: [schema, () => "found"] });
    for (const region of ["eu", "Zürich", " eu", "a\r\nb: c", "", "=?base64?ZXU=?="])
      expect(await call("find", { region, page: { size: 5, all: false } })).toBe("found");
    await call("find", { page: { size: 5 } }, { headers: { "Mcp-Param-Region": "us" } });
    expect(
      Object.entries(requests.at(-1).headers).filter(([name]) => /^mcp-param/.test(name)),
    ).toEqual([["mcp-param-size", "5"]]);
  });

  test("a header that a tool gains is sent once the client has listed it", async () => {
    const find = [z.object({ region: z.string() }), () => "found"];
    const { client, call } = await through({ find });
    find[0] = z.object({ region: z.string().meta({ "x-mcp-header": "Region" }) });
    await client.listTools();
    expect(await call("find", { region: "eu" })).toBe("found");
  });

  test("a log message reaches the client, and a cancellation the tool", async () => {
    const [stop, cancelled] = [new AbortController(), gate()];
    const work = async (_, { notify, signal }) => {
      signal.addEventListener("abort", cancelled.open);
      await notify({ method: "notifications/message", params: { level: "error", data: "hello" } });
      return cancelled.then(() => "cancelled");
    };
    const { client, call } = await through({ work: [z.object({}), work] });
    client.setNotificationHandler("notifications/message", ({ params }) => stop.abort(params.data));
    const _meta = { "io.modelcontextprotocol/logLevel": "debug" };
    await expect(call("work", {}, { signal: stop.signal }, { _meta })).rejects.toThrow("hello");
    await cancelled;
  });
});

// Other systems have only 127.0.0.1 set up.
test.runIf(process.platform === "linux").each(["127.0.0.2", "127.1", "LOCALHOST"])(
  "on %s, a foreign Host is refused and the proxy's own is not",
  async (host) => {
    const { cwd } = proxyFolder({ tools: {} });
    const url = await listeningProxy(cwd, ["--host", host, ...shopCommand]);
    const [response] = await once(
      request(url, { headers: { host: "other.example" } }).end(),
      "response",
    );
    const { call } = await proxyClient(cwd, [], { url });
    expect([response.resume().statusCode, await call("refund", { order: "a" })]).toEqual([
      403,
      "done",
    ]);
  },
);
