import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { verdict } from "../support/rules.js";
import { cli, folderWith, jsonLines, serve, sqliteFile, startCli } from "../support/scratch.js";

const policies = `
tools:
  t:
    args: { amount: { policy: amount <= 200 } }
    write: { preview: "Pay {amount}" }
  timed: { policy: now < timestamp(ctx.until) }
`;
const grounded = (check) =>
  `tools: { t: { args: { id: { ground: { checks: [{ source: db, ${check} }] } } } } }`;
const pay = (amount) => `{"tool":"t","args":{"amount":${amount}}}`;

function decide(rules, input, ...flags) {
  return cli(["decide", "rules.yaml", ...flags], {
    cwd: folderWith({ "rules.yaml": rules }),
    input,
  });
}

test("writes one decision for each call, with every view", async () => {
  const { code, stdout } = await decide(policies, `\ufeff${pay(5)}\r\n\r\n{"id":7,"tool":"other"}`);
  expect(code).toBe(0);
  expect(jsonLines(stdout)).toEqual([
    {
      tool: "t",
      outcome: "allow",
      covered: true,
      reasons: [],
      preview: "Pay 5",
      modelMessage: "Allowed: Pay [redacted]",
      report: {
        tool: "t",
        outcome: "allow",
        covered: true,
        preview: "Pay [redacted]",
        args: {},
        reasons: [],
      },
    },
    expect.objectContaining({ tool: "other", outcome: "allow", covered: false }),
  ]);
});

test("reads numbers with all their digits", async () => {
  const amounts = [
    "200.00000000000001",
    "199.999999999999999999",
    "2e2",
    "1e308",
    "-1e999",
    "1e-999",
  ];
  const { stdout } = await decide(policies, amounts.map(pay).join("\n"));
  expect(jsonLines(stdout).map(({ outcome }) => outcome)).toEqual([
    "hold",
    "allow",
    "allow",
    "hold",
    "block",
    "block",
  ]);
});

test("blocks an unreadable line without quoting it, and goes on", async () => {
  const unreadable = [
    "MARKER",
    '["MARKER"]',
    '{"tool":["t"]}',
    '{"tool":"t","args":{"amount":900,"amount":5}}',
    '{"tool":"t","args":"{\\"amount\\":5}"}',
    '{"tool":"t","args":{"amount":5},"ctx":{},"context":{}}',
    '{"tool":"t","args":{"amount":5,"note":"\xff"}}',
    "[".repeat(200_000),
    `{"tool":"t","args":{"amount":5,"note":"${"x".repeat(10_000_000)}"}}`,
  ];
  const { code, stdout } = await decide(
    policies,
    Buffer.from([...unreadable, pay(5)].join("\n"), "latin1"),
  );
  expect(code).toBe(0);
  expect(jsonLines(stdout).map(verdict)).toEqual([
    ...unreadable.map(() => "block: invalid_argument"),
    "allow",
  ]);
  expect(jsonLines(stdout).at(-2).reasons[0].detail).toContain("10 MB");
  expect(stdout).not.toContain("MARKER");
});

test("takes `context` for `ctx`, and a fixed clock", async () => {
  const input = ["2026-01-02", "2026-01-01"]
    .map((until) => JSON.stringify({ tool: "timed", context: { until } }))
    .join("\n");
  const { stdout } = await decide(policies, input, "--now", "2026-01-01T12:00:00Z");
  expect(jsonLines(stdout).map(({ outcome }) => outcome)).toEqual(["allow", "hold"]);
});

test("answers each line before the next arrives, and ends quietly when its reader does", async () => {
  const child = startCli(["decide", "rules.yaml"], { cwd: folderWith({ "rules.yaml": policies }) });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  for (const [amount, outcome] of [
    [5, "allow"],
    [500, "hold"],
  ]) {
    child.stdin.write(`${pay(amount)}\n`);
    expect(JSON.parse((await lines.next()).value).outcome).toBe(outcome);
  }
  child.stdout.destroy();
  child.stdin.end(`${pay(5)}\n`);
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("keeps the order of the calls, however their lookups finish", async () => {
  const { url } = await serve(async ({ url }) => {
    const id = Number(url.slice(1));
    await sleep((100 - id) % 7);
    return [200, id % 3 === 0 ? [{}] : []];
  });
  const ids = Array.from({ length: 100 }, (_, id) => id);
  const input = ids.map((id) => JSON.stringify({ tool: "t", args: { id } })).join("\n");
  const { stdout } = await decide(grounded('path: "/{value}"'), input, "--source", `db=${url}`);
  expect(jsonLines(stdout).map(({ outcome }) => outcome === "allow")).toEqual(
    ids.map((id) => id % 3 === 0),
  );
});

test("says once why a Source fails, in words that hold no value", async () => {
  const rules = grounded(`query: "SELECT json_extract('{}', %(value)s)"`);
  const call = '{"tool":"t","args":{"id":"MARKER"}}\n';
  const { code, stdout, stderr } = await decide(
    rules,
    call + call,
    "--source",
    `db=sqlite:${sqliteFile("CREATE TABLE t (a)")}`,
  );
  expect(code).toBe(0);
  expect(stderr).toBe("warning: the Source `db` failed: the database answered: SQL logic error\n");
  expect(stdout).not.toContain("MARKER");
});

test.each([
  [[]],
  [["--source", "db"]],
  [["--source", "db=ftp://user:MARKER@host"]],
  [["--source", "db=sqlite:x", "--now", "today"]],
])("%j is wrong usage", async (flags) => {
  const { code, stdout, stderr } = await decide(grounded("query: SELECT :value"), "", ...flags);
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(/^error: /);
  expect(stderr).not.toContain("MARKER");
});

test("decides nothing with rules that do not compile", async () => {
  expect(await decide("tools: { t: { policy: nope } }", pay(5))).toMatchObject({
    code: 1,
    stdout: "",
  });
});

test("the rule file is actionrail.yaml by default", async () => {
  const cwd = folderWith({ "actionrail.yaml": "tools: { t: { policy: false } }" });
  const { stdout } = await cli(["decide"], { cwd, input: '{"tool": "t", "args": {}}' });
  expect(JSON.parse(stdout).outcome).toBe("hold");
});
