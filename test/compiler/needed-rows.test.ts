// What a 404 means to a `let` lookup.
import { expect, test } from "vitest";
import { railOf, verdict } from "../support/rules.js";

const missing = { rows: [], form: "missing" };
const foreign = { rows: [{ owner: "them" }] };

async function decide(policy, answer) {
  const t = {
    let: {
      r: { source: "api", path: "/orders/{args.id}", select: "." },
      mine: "r.exists(x, x.owner == ctx.user)",
    },
    args: { id: { type: "string" }, n: { type: "number" } },
    policy,
  };
  const api = { lookup: async () => answer, close: async () => {} };
  const rail = await railOf({ tools: { t } }, { sources: { api } });
  return rail.decide("t", { id: "a", n: 1 }, { user: "me" });
}

test.each([
  "size(r) == 1 && r[0].owner == ctx.user",
  "mine",
  "mine == true",
  "r != [] && r[0].owner == ctx.user",
  "n > 5 ? mine && n < 9 : mine",
  "ctx.user in r.map(x, x.owner)",
  "!(size(r.filter(x, x.owner == ctx.user)) < 1)",
  "0 < r.count(x, x.owner == ctx.user)",
  ["r.all(x, x.owner == ctx.user)", { expr: "size(r) > 0 && mine", on_fail: "block" }],
])("%j needs a row, so a missing record reads like someone else's", async (policy) => {
  const [absent, theirs] = [await decide(policy, missing), await decide(policy, foreign)];
  expect(verdict(absent)).toMatch(/^(?:hold|block): policy_failed$/);
  expect(absent.modelMessage).toBe(theirs.modelMessage);
});

test.each([
  "size(r) == 0",
  "size(r) <= 1",
  "!mine",
  "mine || n > 0",
  "mine == false",
  "mine == (n > 5)",
  "r == []",
  "size(r) < n",
  "n > 5 ? mine : !mine",
  "r.all(x, x.owner == ctx.user)",
  "ctx.user not in r.map(x, x.owner)",
  // It fails now, but an approval would let it through on an absence that nothing proves.
  "size(r) == 0 && n > 5",
  ["mine", "!mine"],
])("%j could pass without one, so a 404 is an error", async (policy) => {
  expect(verdict(await decide(policy, missing))).toMatch(/^block: .*source_unavailable/);
});
