import { join } from "node:path";
import { fromJsonSchema } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { sqliteStore } from "../../runtime/store/index.js";
import { httpServer, proxyClient, proxyFolder, shopCommand } from "../support/proxy.js";

test("a key in another case is blocked wherever the schema or the rules name it", async () => {
  const properties = { force: { type: "boolean" } };
  const tool = (schema) => [fromJsonSchema({ type: "object", ...schema }), () => "done"];
  const { url } = await httpServer({
    nested: tool({ properties: { options: { type: "object", properties } } }),
    composed: tool({ properties, anyOf: [{ type: "object" }] }),
    open: tool({ anyOf: [{ type: "object" }] }),
    bare: tool({ properties: { items: {} } }),
  });
  const force = { type: "boolean", optional: true, policy: "value == false" };
  const { cwd } = proxyFolder({
    tools: { open: { args: { force } }, bare: { args: { "items[].force": force } } },
  });
  const { call } = await proxyClient(cwd, ["--upstream", url]);
  const calls = (args) =>
    Promise.all([
      call("nested", { options: args }),
      call("composed", args),
      call("open", args),
      call("bare", { items: [args] }),
    ]);
  expect(await calls({ force: false })).toEqual(Array(4).fill("done"));
  expect(await calls({ Force: true })).toEqual(
    Array(4).fill(expect.stringContaining("letter case")),
  );
});

test.each([
  ["enforce", "not_run", []],
  ["monitor", "returned", [{ order: "a" }]],
])("in %s mode, what the proxy objects to is on record", async (mode, result, ran) => {
  const amount = { optional: true, policy: "amount <= 200" };
  const { cwd, effects } = proxyFolder({ tools: { refund: { args: { amount } } } });
  const { client, call } = await proxyClient(cwd, [
    "--mode",
    mode,
    "--store",
    "sqlite:store.db",
    ...shopCommand,
  ]);
  const unlisted = await call("Refund", { order: "MARKER" }).catch(({ message }) => message);
  expect(unlisted).toMatch(mode === "monitor" ? /Refund not found/ : /no tool of this name/);
  await call("refund", { order: "a", Amount: "MARKER" });
  // The number has been rounded, so nothing else about the call may let it through.
  expect(await call("refund", { order: "b", Amount: 2 ** 60 })).toContain("too large");
  await client.close();

  const store = sqliteStore(join(cwd, "store.db"));
  onTestFinished(() => store.close());
  const activity = (await store.activity()).reverse();
  expect(
    activity.map(({ report, result }) => [
      report.tool,
      report.outcome,
      report.reasons.at(-1).code,
      result,
    ]),
  ).toEqual([
    ["Refund", "block", "unknown_tool", result],
    ["refund", "block", "invalid_argument", result],
    ["refund", "block", "invalid_argument", "not_run"],
  ]);
  expect(JSON.stringify(activity)).not.toContain("MARKER");
  expect(effects()).toEqual(ran);
});
