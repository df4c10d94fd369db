// An MCP server on stdio, for both revisions of the protocol. It notes each effect in `effects`.
import { appendFileSync } from "node:fs";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const said = (text) => ({ content: [{ type: "text", text }] });
const effect = (what) => (appendFileSync("effects", `${JSON.stringify(what)}\n`), said("done"));

serveStdio(() => {
  const server = new McpServer({ name: "shop", version: "1" });
  const tool = (name, shape, run) =>
    server.registerTool(name, { inputSchema: z.object(shape) }, run);
  const refund = tool(
    "refund",
    { order: z.string(), amount: z.number().optional() },
    async (args) => (await sleep(30), effect(args)),
  );
  tool("work", {}, async (_, { mcpReq: { _meta, notify, signal } }) => {
    await notify({
      method: "notifications/progress",
      params: { progressToken: _meta.progressToken, progress: 1 },
    });
    await sleep(20_000, undefined, { signal }).catch(() => {});
    return effect(signal.aborted ? "cancelled" : "worked");
  });
  tool("pay", { order: z.string() }, async (args) => {
    effect("started");
    await sleep(2_500);
    return effect(args);
  });
  tool("grow", {}, () => (tool("added", {}, () => said("new")), said("grown")));
  tool("rename", {}, () => (refund.update({ name: "refund_v2" }), said("renamed")));
  tool("secret", {}, () => said(process.env.ACTIONRAIL_SECRET ?? "none"));
  tool("quit", {}, () => process.exit());
  server.registerResource("terms", "shop://terms", {}, (uri) => ({
    contents: [{ uri: uri.href, text: "30 days" }],
  }));
  server.registerPrompt("greet", {}, () => ({
    messages: [{ role: "user", content: said("hello").content[0] }],
  }));
  return server;
});
