import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { freePort } from "./process.js";

/** An HTTP server that can be killed and started again on its port. */
export async function startWeb(handle) {
  const port = await freePort();
  const server = createServer(handle);
  const start = () => once(server.listen(port, "127.0.0.1"), "listening");
  const kill = () => {
    server.close();
    server.closeAllConnections();
  };
  await start();
  return { url: `http://127.0.0.1:${port}`, port, start, kill, stop: kill };
}

/** An MCP server on the official SDK. `call` gives the result of its one tool, `find`. */
export async function startMcp(
  call,
  { annotations = { readOnlyHint: true }, intercept = () => false } = {},
) {
  const handler = createMcpHandler(() => {
    const server = new Server({ name: "test", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/list", () => ({
      tools: [{ name: "find", inputSchema: { type: "object" }, annotations }],
    }));
    server.setRequestHandler("tools/call", ({ params }) => call(params.arguments));
    return server;
  });
  return startWeb(async (request, response) => {
    const { method, headers } = request;
    const body = await buffer(request);
    if (intercept(request, response, body)) return;
    const answer = await handler.fetch(
      new Request(`http://${headers.host}/`, { method, headers, body }),
    );
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    for await (const chunk of answer.body ?? []) response.write(chunk);
    response.end();
  });
}

export function textResult(text) {
  return { content: [{ type: "text", text }] };
}
