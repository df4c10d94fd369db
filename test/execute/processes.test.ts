// Real processes on one store.
import { fork } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { closingRail, summary, tally } from "../support/executing.js";
import { folderWith, jsonLines, root } from "../support/scratch.js";
import { onEachStore } from "../support/stores.js";

const rulesWith = (most) => ({
  tools: {
    refund: {
      args: { order: { ground: { checks: [{ source: "refunds", expect: "absent" }] } } },
      write: { report_args: ["order"] },
    },
    pay: {
      args: { amount: { policy: `amount <= ${most}` } },
      limits: [{ sum: "amount", per: "ctx.user", window: "1h", max: 1000, on_fail: "block" }],
    },
  },
});

const ana = { user: "MARKER-ana" };
const times = (count, call) =>
  Array.from({ length: count }, (_, i) => (typeof call === "function" ? call(i) : call));

onEachStore(
  (fresh, kind) => {
    async function setUp() {
      const [place, effects] = [await fresh(), join(folderWith({ effects: "" }), "effects")];
      async function start(settings) {
        const child = fork(
          join(root, "test/support/worker.js"),
          [JSON.stringify({ rules: rulesWith(200), store: place.spec, effects, ...settings })],
          { execArgv: [] },
        );
        const exited = once(child, "exit");
        onTestFinished(() => (child.kill("SIGKILL"), exited));
        const answer = () =>
          Promise.race([
            once(child, "message").then(([message]) => message),
            exited.then(() => "died"),
          ]);
        expect(await answer()).toBe("ready");
        return Object.assign((calls) => (child.send(calls), answer()), {
          kill: () => (child.kill("SIGKILL"), exited),
        });
      }
      const store = place.open();
      onTestFinished(() => store.close());
      const together = async (workers, calls) =>
        (await Promise.all(workers.map((run) => run(calls)))).flat();
      return {
        place,
        store,
        start,
        together,
        effectsFile: effects,
        effects: () => jsonLines(readFileSync(effects, "utf8")),
      };
    }

    test(
      "four of them refund an order once, never pass a limit, and spend an approval once",
      { timeout: 120_000 },
      async () => {
        const { place, store, start, together, effects } = await setUp();
        const workers = await Promise.all(times(4, () => start()));

        const refunds = await together(workers, times(50, ["refund", { order: "ORD-1" }, ana]));
        expect(tally(refunds.map(summary))).toEqual({ ran: 1, "blocked: grounding_failed": 199 });
        expect(effects()).toHaveLength(1);

        const payments = await together(
          workers,
          times(50, ["pay", { amount: 30.3, note: "MARKER-note" }, ana]),
        );
        expect(tally(payments.map(summary))).toEqual({ ran: 33, "blocked: limit_exceeded": 167 });

        const call = ["pay", { amount: 250 }, { user: "MARKER-bo" }];
        const requests = new Set(
          (await together(workers, times(5, call))).map(({ approvalId }) => approvalId),
        );
        expect(requests.size).toBe(1);
        const reviewer = await closingRail(rulesWith(200), {
          store,
          sources: { refunds: () => [] },
        });
        await reviewer.approve([...requests][0], { by: "rita" });
        const others = [
          ["pay", { amount: 251 }, call[2]],
          ["pay", call[1], { user: "MARKER-eve" }],
        ];
        expect(tally((await together(workers, others)).map(summary))).toEqual({ held: 8 });
        const repeats = await together(workers, times(5, call));
        expect(tally(repeats.map(summary))).toEqual({ ran: 1, held: 19 });

        await reviewer.approve(repeats.find(({ approvalId }) => approvalId).approvalId, {
          by: "rita",
        });
        expect((await (await start({ rules: rulesWith(100) }))([call])).map(summary)).toEqual([
          "held",
        ]);
        expect(effects()).toHaveLength(35);
        expect((await place.bytes()).includes("MARKER-")).toBe(false);
      },
    );

    test(
      "one that is killed at any step loses no record of an effect, and wedges nothing",
      { timeout: 120_000 },
      async () => {
        const { store, start, effects } = await setUp();
        const steps = ["lookup", "recorded", "tool started", "effect made"];
        const [survivor, ...doomed] = await Promise.all(
          [undefined, ...steps].map((dieAt) => start({ dieAt })),
        );
        const refund = (order) => ["refund", { order }, ana];
        expect(await Promise.all(steps.map((step, i) => doomed[i]([refund(step)])))).toEqual(
          times(4, "died"),
        );
        expect((await survivor(steps.map(refund))).map(summary)).toEqual([
          "ran",
          "ran",
          "ran",
          "blocked: grounding_failed",
        ]);
        const unknown = (await store.activity()).filter(({ result }) => result === "unknown");
        expect(unknown.map(({ report }) => report.args.order).sort()).toEqual(
          steps.slice(1).sort(),
        );

        // And at moments that no step names, such as inside a transaction.
        const orders = times(120, (i) => refund(`ORD-${i}`));
        const victims = await Promise.all(times(4, () => start()));
        await Promise.all(
          victims.map((run, i) => Promise.all([run(orders), sleep(40 + 110 * i).then(run.kill)])),
        );
        expect(Object.keys(tally((await survivor(orders)).map(summary))).join()).not.toMatch(
          /lock_timeout|unavailable/,
        );
        expect(Object.values(tally(effects().map(({ order }) => order)))).toEqual(times(124, 1));
        await expect
          .poll(
            async () =>
              (await store.activity({ limit: 999 })).some(({ result }) => result === "running"),
            { timeout: 10_000 },
          )
          .toBe(false);
        const recorded = (await store.activity({ limit: 999 })).filter(
          ({ result }) => result === "returned" || result === "unknown",
        );
        expect(recorded.map(({ report }) => report.args.order)).toEqual(
          expect.arrayContaining(effects().map(({ order }) => order)),
        );
      },
    );

    // Behind a pooler only the heartbeat shows that a process lives, and a frozen one has none.
    if (kind === "PgBouncer") return;

    test("one that is alive keeps its locks, even with its event loop blocked past the lease", async () => {
      const { start, effects, effectsFile } = await setUp();
      const [slow, rival] = await Promise.all([start({ freezeMs: 6000 }), start()]);
      const call = ["refund", { order: "ORD-1" }, ana];
      const first = slow([call]);
      await expect.poll(() => existsSync(`${effectsFile}.frozen`), { timeout: 10_000 }).toBe(true);
      expect([...(await rival([call])), ...(await first)].map(summary)).toEqual([
        "blocked: grounding_failed",
        "ran",
      ]);
      expect(effects()).toHaveLength(1);
    });
  },
  ["SQLite", "PostgreSQL", "PgBouncer"],
);
