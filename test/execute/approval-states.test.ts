// Random histories of calls, reviews, changing facts and passing time, against a plain model.
import { ActionRuntime } from "actionrail";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { tally } from "../support/executing.js";
import { ruleSetOf } from "../support/rules.js";
import { onEachStore } from "../support/stores.js";

const TTL = 1000;

const rulesWith = (message) => ({
  tools: {
    t: {
      let: { facts: { source: "db" } },
      policy: [
        { expr: "!facts[0].a", message },
        "!facts[0].b",
        { expr: "!facts[0].blocks", on_fail: "block" },
      ],
    },
  },
});

const step = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.record({
      kind: fc.constant("call"),
      call: fc.nat(1),
      version: fc.constantFrom(0, 0, 0, 1),
    }),
  },
  {
    weight: 4,
    arbitrary: fc.record({
      kind: fc.constantFrom("approve", "approve", "reject"),
      back: fc.constantFrom(1, 1, 1, 2, 3),
    }),
  },
  {
    weight: 2,
    arbitrary: fc.record({
      kind: fc.constant("facts"),
      a: fc.boolean(),
      b: fc.boolean(),
      blocks: fc.constantFrom(false, false, true),
    }),
  },
  {
    weight: 1,
    arbitrary: fc.record({ kind: fc.constant("wait"), ms: fc.constantFrom(TTL / 2, TTL - 1, TTL) }),
  },
);

/** What a call must lead to, with the request that it is held under. */
function modelCall(requests, { call, version }, facts, now) {
  const open = requests.findLast(
    (one) => one.call === call && one.until > now && one.state !== "closed",
  );
  const holds = ["a", "b"].filter((name) => facts[name]);
  if (open?.state === "rejected") return ["rejected"];
  if (facts.blocks) return ["blocked"];
  const covers = open?.version === version && holds.every((name) => open.holds.includes(name));
  if (holds.length > 0 && covers && open.state === "pending") return ["held again", open];
  if (open) open.state = "closed";
  if (holds.length === 0) return ["allowed"];
  if (covers) return ["approved"];
  requests.push({ call, version, holds, state: "pending", until: now + TTL });
  return ["held anew", requests.at(-1)];
}

onEachStore(
  (fresh, kind) => {
    test("approvals follow their model", async () => {
      let [now, facts, history] = [Date.now(), {}, 0];
      const options = {
        sources: { db: () => [facts] },
        now: () => new Date(now),
        approvalTtlMs: TTL,
        store: (await fresh()).open(),
      };
      const rails = [];
      // Only a store outlives a change of the rules.
      for (const message of kind === "in the process" ? ["one"] : ["one", "two"])
        rails.push(new ActionRuntime(await ruleSetOf(rulesWith(message)), options));
      onTestFinished(() => rails[0].close());
      const seen = [];

      const property = fc.property(
        fc.array(step, { minLength: 15, maxLength: 30 }),
        async (steps) => {
          const requests = [];
          [facts, history] = [{ a: true, b: false, blocks: false }, history + 1];
          for (const one of steps) {
            if (one.kind === "wait") now += one.ms;
            else if (one.kind === "facts") facts = one;
            else if (one.kind === "call") {
              const version = one.version % rails.length;
              const [expected, request] = modelCall(requests, { ...one, version }, facts, now);
              let ran = false;
              const { status, approvalId, decision } = await rails[version].execute(
                "t",
                { history, call: one.call },
                {},
                () => (ran = true),
              );
              seen.push(expected);
              expect([
                ran,
                status === "held",
                decision.reasons.some(({ code }) => code === "rejected"),
              ]).toEqual([
                expected === "allowed" || expected === "approved",
                request !== undefined,
                expected === "rejected",
              ]);
              if (request)
                expect(requests.filter(({ id }) => id === approvalId)).toEqual(
                  expected === "held again" ? [request] : [],
                );
              if (request) request.id = approvalId;
            } else if (requests.length >= one.back) {
              const request = requests.at(-one.back);
              const settled = await rails[0][one.kind](request.id, { by: "rita" }).then(
                () => true,
                () => false,
              );
              expect(settled).toBe(request.state === "pending" && request.until > now);
              if (settled)
                Object.assign(request, {
                  state: one.kind === "approve" ? "approved" : "rejected",
                  until: now + TTL,
                });
            }
          }
        },
      );
      await fc.assert(property, { seed: 5, numRuns: kind === "in the process" ? 500 : 60 });
      expect(Object.values(tally(seen)).filter((count) => count >= 10)).toHaveLength(6);
    });
  },
  ["in the process", "SQLite", "PostgreSQL"],
);
