// One allowed call through each framework, with and without the guard. The model answers at once.
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { ActionRuntime } from "actionrail";
import { payServer, schema } from "../mcp-server.js";
import {
  command,
  compileRules,
  importRules,
  seededRandom,
  work,
  type Scenario,
  type Settings,
} from "../scenario.js";

const ROUND_MS = 200;
const WARM_UP_ROUNDS = 10;

/** Asks for a payment, and gives something that shows the tool's answer. */
type Turn = (args: { amount: number }) => Promise<unknown>;

const pay = ({ amount }: { amount: number }): string => `paid ${amount}`;
/** What a mock model of the AI SDK answers to ask for the payment. */
function generated(args: object): never {
  return {
    content: [{ type: "tool-call", toolCallId: "1", toolName: "pay", input: JSON.stringify(args) }],
    usage: { inputTokens: {}, outputTokens: {} },
    warnings: [],
    finishReason: { unified: "tool-calls" },
  } as never;
}

function scenario(
  about: string,
  start: (rail: ActionRuntime | undefined) => Promise<Turn>,
): Scenario {
  const contender = (guarded: boolean) => async (settings: Settings) => {
    const turn = await start(guarded ? new ActionRuntime(await importRules(settings)) : undefined);
    const random = seededRandom();
    const round = async (): Promise<number> => {
      const started = performance.now();
      let turns = 0;
      for (; performance.now() - started < ROUND_MS; turns++) {
        const args = { amount: 1 + random(200) };
        if (!JSON.stringify(await turn(args)).includes(`"${pay(args)}"`))
          throw new Error("Wrong answer.");
      }
      return ((performance.now() - started) * 1e6) / turns;
    };
    // A call is slow enough that V8 needs seconds of them to optimize its code.
    for (let i = 0; i < WARM_UP_ROUNDS; i++) await round();
    return round;
  };
  const rules = {
    tools: { pay: { lock: ["amount"], args: { amount: { policy: "0 < amount <= 200" } } } },
  };
  return {
    about,
    rounds: 9,
    prepare: () => Promise.resolve({ settings: { module: compileRules("adapter", rules) } }),
    contenders: { guarded: contender(true), unguarded: contender(false) },
  };
}

async function calling(transport: object): Promise<Turn> {
  const client = new (await import("@modelcontextprotocol/client")).Client({
    name: "bench",
    version: "1",
  });
  await client.connect(transport as never);
  return (args) => client.callTool({ name: "pay", arguments: args });
}

export const adapterScenarios = {
  "adapter-ai": scenario("a step of the Vercel AI SDK", async (rail) => {
    const [sdk, { MockLanguageModelV4 }, { guard, toolApproval }] = await Promise.all([
      import("ai"),
      import("ai/test"),
      import("actionrail/ai"),
    ]);
    const plain = { pay: sdk.tool({ inputSchema: schema, execute: pay }) };
    const settings = rail ? { tools: await guard(rail, plain), toolApproval } : { tools: plain };
    return async (args) => {
      const model = new MockLanguageModelV4({ doGenerate: generated(args) });
      return (await sdk.generateText({ ...settings, model, prompt: "Pay." })).toolResults;
    };
  }),
  "adapter-openai": scenario("a run of OpenAI Agents", async (rail) => {
    const [sdk, { ScriptedModel, functionCall }, { guard }] = await Promise.all([
      import("@openai/agents"),
      import("@openai/agents/testing"),
      import("actionrail/openai-agents"),
    ]);
    sdk.setTracingDisabled(true);
    const plain = [sdk.tool({ name: "pay", description: "", parameters: schema, execute: pay })];
    const tools = rail ? guard(rail, plain) : plain;
    return async (args) => {
      const model = new ScriptedModel([[functionCall("pay", args, { callId: "1" })]]);
      return (
        await sdk.run(
          new sdk.Agent({ name: "Pay", model, tools, toolUseBehavior: "stop_on_first_tool" }),
          "Pay.",
        )
      ).finalOutput;
    };
  }),
  "adapter-langchain": scenario("a ToolNode of LangGraph", async (rail) => {
    const [{ tool, AIMessage }, { ToolNode }, { guard }] = await Promise.all([
      import("langchain"),
      import("@langchain/langgraph/prebuilt"),
      import("actionrail/langchain"),
    ]);
    const plain = [tool(pay, { name: "pay", schema })];
    const node = new ToolNode(rail ? guard(rail, plain) : plain);
    return (args) =>
      node.invoke([new AIMessage({ content: "", tool_calls: [{ id: "1", name: "pay", args }] })]);
  }),
  "adapter-mastra": scenario("a step of Mastra", async (rail) => {
    const [{ Agent }, { createTool }, { MockLanguageModelV3 }, { guard }] = await Promise.all([
      import("@mastra/core/agent"),
      import("@mastra/core/tools"),
      import("ai/test"),
      import("actionrail/mastra"),
    ]);
    const plain = {
      pay: createTool({
        id: "pay",
        description: "",
        inputSchema: schema,
        execute: (args) => Promise.resolve(pay(args)),
      }),
    };
    const tools = rail ? guard(rail, plain) : plain;
    return async (args) => {
      const model = new MockLanguageModelV3({ doGenerate: generated(args) }) as never;
      const agent = new Agent({
        id: "pay",
        name: "Pay",
        instructions: "Pay.",
        model,
        tools: tools as never,
      });
      return (await agent.generate("Pay.", { maxSteps: 1 })).toolResults;
    };
  }),
  "adapter-claude": scenario(
    "the hook and the handler of the Claude Agent SDK, without the SDK",
    async (rail) => {
      const handler = (args: { amount: number }) =>
        Promise.resolve({ content: [{ type: "text", text: pay(args) }] });
      if (!rail) return handler;
      const { guard } = await import("actionrail/claude-agent");
      const { tools, hooks } = guard(
        rail,
        [{ name: "pay", description: "", inputSchema: schema.shape, handler }],
        { server: "bench" },
      );
      const { signal } = new AbortController();
      return async (args) => {
        const input = {
          hook_event_name: "PreToolUse",
          session_id: "1",
          tool_use_id: "1",
          tool_name: "mcp__bench__pay",
          tool_input: args,
        };
        await hooks.PreToolUse[0]?.hooks[0]?.(input, "1", { signal });
        return tools[0]?.handler(args);
      };
    },
  ),
  "adapter-mcp": scenario("a call to an MCP server in the same process", async (rail) => {
    const [{ InMemoryTransport }, { guard }] = await Promise.all([
      import("@modelcontextprotocol/server"),
      import("actionrail/mcp-server"),
    ]);
    const [ours, theirs] = InMemoryTransport.createLinkedPair();
    await (rail ? guard(rail, payServer(pay)) : payServer(pay)).connect(theirs);
    return calling(ours);
  }),
  proxy: scenario(
    "a call to an MCP server over stdio; the proxy records it in SQLite",
    async (rail) => {
      const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
      const server = [
        "--import",
        "tsx",
        fileURLToPath(new URL("../mcp-server.ts", import.meta.url)),
        "serve",
      ];
      if (rail) rmSync(`${work}.actionrail`, { recursive: true, force: true });
      const args = rail
        ? [command, "proxy", "adapter.yaml", "--", process.execPath, ...server]
        : server;
      return calling(new StdioClientTransport({ command: process.execPath, args, cwd: work }));
    },
  ),
};
