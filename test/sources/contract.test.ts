// What every Source promises, in good times and under faults.
import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect, promisify } from "node:util";
import { connect } from "actionrail/sources";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { backends, oddId } from "../support/backends.js";
import { railOf, verdict } from "../support/rules.js";
import { root } from "../support/scratch.js";
import { startRelay } from "../support/servers/relay.js";
import { FAILED, UNAVAILABLE } from "../support/source-guard.js";

for (const [name, backend] of Object.entries(backends)) {
  describe.skipIf(!backend.installed)(name, () => {
    let server;
    beforeAll(async () => void (server = await backend.start()));
    afterAll(() => server?.stop());

    /** A guard for one question. Whatever it decides must be free of stored values and credentials. */
    async function asking(question, check = {}, { url = server.url, ...settings } = {}) {
      const sources = connect({
        sources: { db: { ...backend.declare({ ...server, url }, question), ...settings } },
      });
      const ground = { checks: [{ source: "db", ...backend.lookups[question], ...check }] };
      const errors = [];
      const rail = await railOf(
        { tools: { t: { args: { id: { ground } } } } },
        { sources, onSourceError: ({ message }) => errors.push(message) },
      );
      onTestFinished(() => rail.close());
      const decide = async (id, ctx) => {
        const decision = await rail.decide("t", { id }, ctx);
        expect(inspect([decision, decision.modelMessage, errors], { depth: null })).not.toContain(
          "MARKER",
        );
        return verdict(decision);
      };
      return Object.assign(decide, { errors, rail });
    }

    const anyRows = { match: [{ rows: "gte", value: 0 }] };

    test("finds a record by a bound value, and by nothing else", async () => {
      const decide = await asking("byId", { match: [{ column: "owner", ctx: "user" }] });
      expect(await decide("ORD-1", { user: "MARKER-ana" })).toBe("allow");
      expect(await decide(oddId, { user: "MARKER-odd" })).toBe("allow");
      for (const id of [
        "ORD-2",
        "ord-1",
        "ORD-1 ",
        "' OR '1'='1",
        "%",
        "ORD-1&value=ORD-1",
        0,
        false,
      ]) {
        expect(await decide(id, { user: "MARKER-ana" })).toBe(FAILED);
      }
    });

    test("keeps every digit, instant, boolean and NULL", async () => {
      const match = [
        { expr: "row.big == 9007199254740993 && row.big != 9007199254740992" },
        { expr: "row.total - 50.06 == 50.04" },
        { expr: 'row.at == timestamp("2026-03-01T21:00:00.123456+09:00")' },
        { column: "paid", value: true },
        { column: "note", value: null },
      ];
      expect(await (await asking("byId", { match }))("ORD-1")).toBe("allow");
    });

    test("gives each of many callers its own answer", async () => {
      const decide = await asking("byId", {
        match: [{ rows: "eq", value: 1 }, { expr: "row.id == value" }],
      });
      const ids = Array.from(
        { length: 300 },
        (_, i) => ["ORD-1", "ORD-2", oddId, `none-${i}`, "ord-2"][i % 5],
      );
      for (const round of [ids, ids]) {
        expect(await Promise.all(round.map((id) => decide(id)))).toEqual(
          ids.map((_, i) => (i % 5 < 3 ? "allow" : FAILED)),
        );
      }
    });

    test("takes 10,000 rows, and refuses more by name", async () => {
      const decide = await asking("many", { match: [{ rows: "eq", value: 10_000 }] });
      expect([await decide(10_001), await decide(500_000), await decide(10_000)]).toEqual([
        UNAVAILABLE,
        UNAVAILABLE,
        "allow",
      ]);
      expect(decide.errors).toEqual(Array(2).fill(expect.stringContaining("10,000 rows")));
    });

    test("takes just under 10 MB, and refuses more by name", async () => {
      const decide = await asking("huge", anyRows, { timeout: 30 });
      expect([await decide(10_100_000), await decide(40_000_000), await decide(9_900_000)]).toEqual(
        [UNAVAILABLE, UNAVAILABLE, "allow"],
      );
      expect(decide.errors).toEqual(Array(2).fill(expect.stringContaining("10 MB")));
    });

    test("gives up on a slow lookup, and fails no other for it", async () => {
      const decide = await asking("slow", {}, { timeout: 3 });
      expect(await decide("ORD-1")).toBe("allow");
      const ids = ["ORD-1", "slow", ...Array(40).fill("ORD-2")];
      expect(await Promise.all(ids.map((id) => decide(id)))).toEqual(
        ids.map((id) => (id === "slow" ? UNAVAILABLE : "allow")),
      );
      expect(decide.errors).toEqual(["no complete answer within the limit of 3000 ms"]);
    });

    test("counts the wait for an exhausted pool against the deadline, and recovers", async () => {
      const decide = await asking("slow", anyRows, { timeout: 1, max_connections: 1 });
      expect(await Promise.all(Array.from({ length: 80 }, () => decide("slow")))).toEqual(
        Array(80).fill(UNAVAILABLE),
      );
      await expect.poll(() => decide("ORD-1"), { timeout: 20_000 }).toBe("allow");
    });

    test("blocks once it is closed", async () => {
      const decide = await asking("byId", { expect: "absent" });
      expect(await decide("none")).toBe("allow");
      await decide.rail.close();
      expect(await decide("none")).toBe(UNAVAILABLE);
    });

    test("keeps its process alive for a lookup, and no longer", async () => {
      const script = `
        import { connect } from "actionrail/sources";
        const { db } = connect({ sources: { db: ${JSON.stringify({ ...backend.declare(server, "slow"), timeout: 3 })} } });
        const ask = (id) => db.lookup({ ...${JSON.stringify(backend.lookups.slow)}, params: ["value"] }, [id]);
        console.log(await ask("slow").catch(({ name }) => name), (await ask("ORD-1")).rows.length);`;
      const { stdout } = await promisify(execFile)(
        process.execPath,
        ["--input-type=module", "-e", script],
        { cwd: root, timeout: 20_000 },
      );
      expect(stdout).toBe("SourceError 1\n");
    });

    // A file has no server to kill, and no network.
    if (name === "SQLite") return;

    test("blocks while its server is killed mid-lookup, and recovers by itself", async () => {
      const decide = await asking("slow", anyRows, { timeout: 30 });
      expect(await Promise.all([decide("ORD-1"), decide("ORD-2")])).toEqual(["allow", "allow"]);
      const interrupted = decide("slow");
      await sleep(300);
      await server.kill();
      expect([await interrupted, await decide("none")]).toEqual([UNAVAILABLE, UNAVAILABLE]);
      await server.start();
      expect(await decide("ORD-1")).toBe("allow");
      expect(decide.errors.join()).not.toContain("within the limit");
    });

    test("blocks on a silent network, connected or not, and recovers by itself", async () => {
      const relay = await startRelay(server.port);
      onTestFinished(relay.stop);
      const decide = await asking(
        "byId",
        { expect: "absent" },
        { url: relay.redirect(server.url), timeout: 1 },
      );
      await expect.poll(() => decide("none"), { timeout: 20_000 }).toBe("allow");
      relay.silent = true;
      expect([await decide("none"), await decide("none")]).toEqual([UNAVAILABLE, UNAVAILABLE]);
      relay.silent = false;
      await expect.poll(() => decide("none"), { timeout: 20_000 }).toBe("allow");
    });
  });
}
