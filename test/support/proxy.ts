import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { getRequestListener } from "@hono/node-server";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { onTestFinished } from "vitest";
import { cliPath, folderWith, jsonLines, root, serve, startCli } from "./scratch.js";

export const shopCommand = ["--", process.execPath, join(root, "test/support/shop-server.js")];

export function proxyFolder(rules, files = {}) {
  const cwd = folderWith({ "rules.yaml": JSON.stringify(rules), effects: "", ...files });
  return { cwd, effects: () => jsonLines(readFileSync(join(cwd, "effects"), "utf8")) };
}

/** An MCP server over HTTP. Each tool is its schema and a function that gives its text. */
export function httpServer(tools) {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: "web", version: "1" }, { capabilities: { logging: {} } });
    for (const [name, [inputSchema, run]] of Object.entries(tools))
      server.registerTool(name, { inputSchema }, async (args, { mcpReq }) => ({
        content: [{ type: "text", text: await run(args, mcpReq) }],
      }));
    return server;
  });
  return serve(
    getRequestListener((request) => handler.fetch(request), { overrideGlobalObjects: false }),
  );
}

/** The proxy as an HTTP server. It gives its URL, with a `stop` that gives the exit code. */
export async function listeningProxy(cwd, flags, env) {
  const child = startCli(["proxy", "rules.yaml", "--port", "0", ...flags], { cwd, env });
  const exited = once(child, "exit");
  const stop = async () => (child.kill(), (await exited)[0]);
  onTestFinished(stop);
  for await (const line of createInterface({ input: child.stderr })) {
    if (line.startsWith("Listening on "))
      return (child.stderr.resume(), Object.assign(new URL(line.split(" ")[2]), { stop }));
  }
  throw new Error("The proxy did not start.");
}

/** The official client, connected through the proxy. `elicit` answers the proxy's questions. `url` is a proxy that runs already. */
export async function proxyClient(
  cwd,
  flags,
  { over = "stdio", revision = "2025", elicit, modes = {}, env, url } = {},
) {
  const versionNegotiation = { mode: revision === "2025" ? "legacy" : { pin: "2026-07-28" } };
  const client = new Client(
    { name: "test", version: "1" },
    { versionNegotiation, capabilities: elicit ? { elicitation: modes } : {} },
  );
  if (elicit) client.setRequestHandler("elicitation/create", ({ params }) => elicit(params));
  const command = {
    command: process.execPath,
    args: [cliPath, "proxy", "rules.yaml", ...flags],
    cwd,
    env,
    stderr: "ignore",
  };
  await client.connect(
    over === "stdio" && !url
      ? new StdioClientTransport(command)
      : new StreamableHTTPClientTransport(url ?? (await listeningProxy(cwd, flags, env))),
  );
  onTestFinished(() => client.close());
  /** The result's text, with `!` before an error's. */
  const call = async (name, args = {}, options, more) => {
    const { isError, content } = await client.callTool({ name, arguments: args, ...more }, options);
    return (isError ? "!" : "") + content[0].text;
  };
  return { client, call };
}
