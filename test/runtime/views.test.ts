import { inspect } from "node:util";
import { describe, expect, test } from "vitest";
import { railOf } from "../support/rules.js";

const rules = `
tools:
  pay:
    let:
      account: { source: db, query: "SELECT owner, balance FROM accounts WHERE id = %(from)s" }
    args:
      amount:
        policy:
          - { expr: amount <= 7531, message: Ask a manager. }
          - { expr: "amount <= account[0].balance", on_fail: block, message: The balance is too low. }
      from:
        ground:
          checks:
            - source: db
              query: SELECT owner, balance FROM accounts WHERE id = %(value)s
              match: [{ column: owner, ctx: user }]
              message: Use one of the customer's accounts.
    write:
      preview: Pay {amount} {{net}} from {from} to {to.name} in {to.country}
      report_args: [amount, to.country]
`;

const accounts = {
  "MARKER-mine": [{ owner: "MARKER-me", balance: 86420 }],
  "MARKER-theirs": [{ owner: "MARKER-them", balance: 86420 }],
  "MARKER-poor-stranger": [{ owner: "MARKER-them", balance: 0 }],
  "MARKER-null": [{ owner: "MARKER-me", balance: "MARKER-text" }],
  "MARKER-none": [],
};

async function pay(changes, ctx = { user: "MARKER-me" }) {
  const db = ({ params }) =>
    accounts[params.from] ?? Promise.reject(new Error(`MARKER-driver ${params.from}`));
  const rail = await railOf(rules, { sources: { db } });
  return rail.decide(
    "pay",
    { amount: 12.5, from: "MARKER-mine", to: { name: "MARKER-name", country: "DE" }, ...changes },
    ctx,
  );
}

test("each audience gets its own view", async () => {
  const decision = await pay({ amount: 8000 });
  expect(decision.preview).toBe("Pay 8000 {net} from MARKER-mine to MARKER-name in DE");
  expect(decision.modelMessage).toBe(
    "Held for human review, and not carried out yet: Pay [redacted] {net} from [redacted] to [redacted] in [redacted]\n" +
      'The argument "amount" needs approval. Ask a manager. Trying again does not help until a reviewer has decided.',
  );
  expect(decision.report).toEqual({
    tool: "pay",
    outcome: "hold",
    covered: true,
    preview: "Pay 8000 {net} from [redacted] to [redacted] in DE",
    args: { amount: 8000, "to.country": "DE" },
    reasons: [
      { code: "policy_failed", outcome: "hold", argument: "amount", rule: "pay/amount/policy" },
    ],
  });
  expect(JSON.parse(JSON.stringify(decision))).toEqual(decision.report);
  expect(inspect(decision)).toBe(inspect(decision.report));
});

test.each([
  ["allowed", {}],
  ["held", { amount: 8000 }],
  ["over the balance", { amount: 99999 }],
  ["a stranger's", { from: "MARKER-theirs" }],
  ["unknown", { from: "MARKER-none" }],
  ["ill-typed data", { from: "MARKER-null" }],
  ["a failing Source", { from: "MARKER-down" }],
  ["ill-typed arguments", { from: { "MARKER-key": "MARKER-value" }, to: "MARKER-to" }],
  ["ill-typed context", {}, { user: ["MARKER-me"] }],
])("no value, stored field or threshold leaves the process: %s", async (_, changes, ctx) => {
  const decision = await pay(changes, ctx);
  const exports = [
    JSON.stringify(decision),
    JSON.stringify({ ...decision }),
    JSON.stringify(structuredClone(decision)),
    inspect(decision, { depth: null, showHidden: true, customInspect: false }),
    decision.modelMessage,
  ];
  expect(exports.join()).not.toMatch(/MARKER|86420|7531/);
  expect(decision.modelMessage).not.toMatch(/\d|DE/);
});

describe("the model", () => {
  test("cannot tell a missing record from a stranger's, nor probe a stranger's balance", async () => {
    const decisions = await Promise.all(
      ["MARKER-none", "MARKER-theirs", "MARKER-poor-stranger"].map((from) => pay({ from })),
    );
    expect([...new Set(decisions.map(({ modelMessage }) => modelMessage.split("\n")[1]))]).toEqual([
      'The argument "from" was not accepted. Use one of the customer\'s accounts. Trying the same call again will not help.',
    ]);
  });

  test("cannot probe a stranger's balance where a policy is what refuses the call", async () => {
    const t = {
      let: { account: { source: "db" } },
      policy: [
        { expr: "amount <= account[0].balance", message: "The balance is too low." },
        { expr: "owner == ctx.user", message: "Use your own account." },
      ],
      args: { amount: {}, owner: {} },
    };
    const rail = await railOf({ tools: { t } }, { sources: { db: () => [{ balance: 5 }] } });
    const told = async (amount) =>
      (await rail.decide("t", { amount, owner: "them" }, { user: "me" })).modelMessage;
    expect(await told(6)).toBe(await told(5));
  });

  test("hears of the rule that decided, and whether another try can help", async () => {
    expect((await pay({ amount: 99999 })).modelMessage).toMatch(
      /The balance is too low\. Trying the same call again will not help/,
    );
    expect((await pay({ amount: "5" })).modelMessage).toMatch(
      /"amount" is incomplete or not valid\. Correct it and try again/,
    );
    expect((await pay({ from: "MARKER-down" })).modelMessage).toMatch(
      /could not be verified just now\. Trying again later may help/,
    );
  });
});

test("`report_args` opens an argument and its parts, and none with a like name", async () => {
  const write = { preview: "{to.name} {id[]} {token} {paid[]}", report_args: ["to", "id"] };
  const rail = await railOf({ tools: { t: { policy: true, write } } });
  const args = { to: { name: "bo" }, id: [1], token: "MARKER", paid: ["MARKER"] };
  expect(rail.decide("t", args).report.preview).toBe("bo [1] [redacted] [redacted]");
});

test("a decision never shows the values of an earlier call", async () => {
  const t = { args: { a: { policy: "a < 5" } }, write: { preview: "{a}" } };
  const rail = await railOf({ tools: { t } });
  expect([1, 2, 8, 9].map((a) => rail.decide("t", { a }).preview)).toEqual(["1", "2", "8", "9"]);
});

test("a value is shown as it is, never read as a placeholder", async () => {
  const decision = await pay({ amount: "{from} $& {to.name}" });
  expect(decision.report.preview).toBe(
    "Pay {from} $& {to.name} {net} from [redacted] to [redacted] in DE",
  );
});

test("the views show the arguments as they were when decided", async () => {
  const rail = await railOf({
    tools: { t: { policy: true, write: { preview: "{a} {b} {c[].d}", report_args: ["a", "c"] } } },
  });
  const args = { a: 2n ** 64n, c: [{ d: 1 }] };
  const decision = rail.decide("t", args);
  Object.assign(args, { a: "later", b: "later" });
  expect(decision.preview).toBe("18446744073709551616 [missing] [1]");
  expect(JSON.stringify(decision.report.args)).toBe('{"a":"18446744073709551616","c":[{"d":1}]}');
});
