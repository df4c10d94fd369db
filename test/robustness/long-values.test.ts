import { join } from "node:path";
import { host } from "actionrail/runtime/address";
import { sqliteStore } from "actionrail/store";
import { expect, test } from "vitest";
import { closingRail, summary } from "../support/executing.js";
import { folderWith } from "../support/scratch.js";

test("host() refuses a long host however it is led in, and takes a long path", () => {
  const long = "é".repeat(5_000);
  for (const start of [
    "http://",
    "http:",
    "http:/\t/",
    "\nhttp:\\\\",
    "ssh://",
    "http://a.example:x",
  ])
    expect(() => host(`${start}${long}@${long}.example/`), start).toThrow();
  expect(host(`https://a.example/${long}?${long}`)).toBe("a.example");
});

test("the limit on a call goes by its JSON, and a list past it is not read to its end", async () => {
  const rail = await closingRail({ tools: { t: {} } });
  const run = async (list) => summary(await rail.execute("t", { list }, {}, () => {}));
  expect(await run(Array(1_500_000).fill(1))).toBe("ran");
  expect(await run(new Set(["x".repeat(11_000_000)]))).toBe("blocked: invalid_argument");
  expect(await run(Array(700_000).fill(2 ** 52))).toBe("blocked: invalid_argument");
  let shared = [1];
  for (let i = 0; i < 60; i++) shared = [shared, shared];
  expect(await run(shared)).toBe("blocked: invalid_argument");
});

test("the store keeps the start of a long exported value, and says that it is cut", async () => {
  const store = sqliteStore(join(folderWith(), "store.db"));
  const write = { preview: "Send {text} {ids} {to}", report_args: ["text", "ids", "to"] };
  const rail = await closingRail({ tools: { t: { policy: false, write } } }, { store });
  const args = { text: "x".repeat(1_000_000), ids: Array(50_000).fill(1), to: ["ana"] };
  await rail.execute("t", args, {}, () => {});
  for (const [{ report }] of [await store.approvals(), await store.activity()]) {
    expect(JSON.stringify(report).length).toBeLessThan(31_000);
    expect(report).toMatchObject({
      preview: expect.stringMatching(/^\[cut: .*\] Send xxx/),
      args: {
        text: `[cut: the first 10000 of 1000000 characters] ${"x".repeat(10_000)}`,
        ids: expect.stringMatching(/^\[cut: .*\] \[1,1,/),
        to: ["ana"],
      },
    });
  }
});
