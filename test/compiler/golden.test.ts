import { describe, expect, test } from "vitest";
import { importModule } from "../robustness/load.js";
import { moduleOf, verdict } from "../support/rules.js";
import { read } from "../support/scratch.js";
import { typeErrors } from "../support/type-check.js";

const golden = (name) => moduleOf(read(`test/fixtures/golden/${name}.yaml`));
const now = () => new Date("2026-03-31T00:00:00Z");

test.each(["policies", "lookups"])(
  "%s.yaml gives its golden module, which passes strict tsc",
  async (name) => {
    const source = await golden(name);
    await expect(source).toMatchFileSnapshot(`../fixtures/golden/${name}.ts`);
    expect(typeErrors({ [`${name}.ts`]: source })).toEqual([]);
    expect(source).not.toMatch(/\bany\b|@ts-|eslint-| as (?!\w+ from)/);
  },
);

test("the golden policies run, without waiting", async () => {
  const { guardBookTrip } = await importModule(await golden("policies"));
  const flights = [0.1, 0.2].map((price) => ({ date: "2026-05-01", price }));
  const book = (args, limit = 0.3) =>
    verdict(guardBookTrip({ flights, ...args }, { role: "agent", limit }, { now }));
  expect(book({})).toBe("allow");
  expect(book({}, 0.29)).toBe("block: policy_failed");
  expect(book({ address: { country: "de" }, note: "x".repeat(21) })).toBe(
    "hold: policy_failed, policy_failed",
  );
  expect(book({ flights: [{ date: "2026-03-31T12:00:00Z", price: 0 }] })).toBe(
    "hold: policy_failed",
  );
});

test("the golden lookups run", async () => {
  const { guardIssueRefund } = await importModule(await golden("lookups"));
  const billing = () => [
    { customer_id: "c", total: 100.1, refunded: 50.06, sold_at: "2026-03-02" },
  ];
  const refund = async (amount, sources = { billing, ledger: () => [{}] }) =>
    verdict(
      await guardIssueRefund(
        { order_id: "o", amount, skus: ["s"] },
        { customer_id: "c" },
        sources,
        { now },
      ),
    );
  expect(await refund(10)).toBe("allow");
  expect(await refund(50.04)).toBe("hold: grounding_failed");
  expect(await refund(50.05)).toBe("block: grounding_failed, policy_failed");
  expect(await refund(11, { billing })).toBe("block: source_unavailable");
});

test("a module from an incompatible release is refused at load", async () => {
  const source = (await golden("policies")).replace(/requireContract\(\d+\)/, "requireContract(0)");
  await expect(importModule(source.replaceAll("rt.policy(", "rt.gone("))).rejects.toThrow(
    "run actionrail compile",
  );
});

test("a module imports only the helpers that its rules use", async () => {
  const importsOf = async (policy) =>
    (await moduleOf({ tools: { t: { args: { a: { policy } } } } })).match(/(?<=from ")[^"]+/g);
  expect(await importsOf("a <= 200")).toEqual(["actionrail/runtime"]);
  expect(await importsOf('a.matches("x")')).toEqual([
    "actionrail/runtime",
    "actionrail/runtime/pattern",
  ]);
});

describe("an edit changes only its own lines", () => {
  const rules = read("examples/refunds/refunds.yaml");
  const files = { "tools.json": read("examples/refunds/tools.json") };
  const linesOnlyIn = (a, b) =>
    a
      .split("\n")
      .filter((line) => !b.split("\n").includes(line))
      .map((line) => line.trim());

  test("a threshold", async () => {
    const [before, after] = await Promise.all(
      [rules, rules.replace("200", "250")].map((text) => moduleOf(text, files)),
    );
    expect(linesOnlyIn(after, before)).toEqual([
      "// Hold unless amount <= 250",
      "if (!rt.lte(amount, 250)) call.fail(rules.amountPolicy);",
      expect.stringMatching(/^version: /),
    ]);
  });

  test("another tool above it", async () => {
    const more = rules.replace("tools:\n", 'tools:\n  get_order: { policy: order_id != "" }\n');
    const [before, after] = await Promise.all([rules, more].map((text) => moduleOf(text, files)));
    expect(linesOnlyIn(before, after)).toEqual([expect.stringMatching(/^tools: \[/)]);
  });

  test("the order of tools whose names spell one identifier", async () => {
    const guards = async (names) => {
      const source = await moduleOf({ tools: Object.fromEntries(names.map((name) => [name, {}])) });
      return source.match(/(?<=export function )\w+/g);
    };
    const names = ["get_user", "get-user", "退款", "付款"];
    expect(await guards(names.toReversed())).toEqual((await guards(names)).toReversed());
  });

  test("comments, blank lines and line endings", async () => {
    const saved = `# Refunds\n\n${rules}`.replaceAll("\n", "\r\n");
    expect(await moduleOf(saved, files)).toBe(await moduleOf(rules, files));
  });
});
