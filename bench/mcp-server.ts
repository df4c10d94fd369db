// The server behind the proxy, and in the MCP adapter's scenario.
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

export const schema = z.object({ amount: z.number() });

export function payServer(pay: (args: { amount: number }) => string): McpServer {
  const server = new McpServer({ name: "pay", version: "1" });
  server.registerTool("pay", { inputSchema: schema }, (args) => ({
    content: [{ type: "text", text: pay(args) }],
  }));
  return server;
}

if (process.argv[2] === "serve")
  await payServer(({ amount }) => `paid ${amount}`).connect(new StdioServerTransport());
