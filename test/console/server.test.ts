import { createHmac } from "node:crypto";
import { Readable } from "node:stream";
import { request } from "undici";
import { expect, test, vi } from "vitest";
import { cli, folderWith, jsonLines, serve } from "../support/scratch.js";
import { onEachStore, sqlitePlace } from "../support/stores.js";
import { diagnosticsOf } from "../support/rules.js";
import { HOSTILE, MARKER, startAgent, startConsole } from "./running.js";

const READS = [
  "me",
  "approvals",
  "activity",
  "activity/timeline",
  "activity/names",
  "activity/export/csv",
  "activity/export/jsonl",
  "coverage",
  "agents",
].map((path) => `/api/${path}`);
const KEY = "a key of exactly 24 byte";
const PATIENT = { timeout: 20_000 };

test("everything under /api/ needs a sign-in, which the printed link gives", async () => {
  const { link, ask, origin, stop } = await startConsole(sqlitePlace());
  expect(origin).toMatch(/^http:\/\/127\.0\.0\.1:/);
  for (const token of [null, "ar_wrong"]) {
    for (const path of [...READS, "/api/", "/api/nothing", "/%61pi/activity"])
      expect([path, (await ask(path, { token })).status]).toEqual([path, 401]);
    expect((await ask("/api/approvals/x/approve", { token, body: {} })).status).toBe(401);
  }
  const cookie = (await fetch(link, { redirect: "manual" })).headers.get("set-cookie");
  expect(cookie).toMatch(/HttpOnly; SameSite=Strict/);
  expect(
    (await ask("/api/activity", { token: null, headers: { cookie: cookie.split(";")[0] } })).status,
  ).toBe(200);
  expect((await ask("/signin?token=ar_wrong")).headers.has("set-cookie")).toBe(false);
  expect((await ask("/")).headers.get("content-security-policy")).toMatch(
    /^default-src 'none'; script-src 'self';/,
  );
  expect(await stop()).toBe(0);
});

test("a foreign Host or Origin is refused, even with a token", async () => {
  const { link, origin } = await startConsole(sqlitePlace());
  const authorization = `Bearer ${new URL(link).searchParams.get("token")}`;
  const statusWith = async (headers) =>
    (await request(`${origin}/api/me`, { headers: { authorization, ...headers } })).statusCode;
  const { port } = new URL(origin);
  for (const headers of [
    { host: `evil.example:${port}` },
    { origin: "https://evil.example" },
    { origin: "null" },
    { origin: "http://127.0.0.1:1" },
  ])
    expect([headers, await statusWith(headers)]).toEqual([headers, 403]);
  expect(await statusWith({ host: `localhost:${port}`, origin: `http://localhost:${port}` })).toBe(
    200,
  );
});

test("bad input names its cause", async () => {
  const { json, origin } = await startConsole(sqlitePlace());
  for (const [query, cause] of [
    ["outcome=maybe", "outcome"],
    ["from=today", "from"],
    ["limit=0", "limit"],
    ["agnet=a", "agnet"],
    ["tool=%00", "tool"],
  ])
    expect((await json(`/api/activity?${query}`)).error).toContain(cause);
  expect((await json("/api/tools", { body: { name: "x".repeat(200_000) } })).error).toContain(
    "100 kB",
  );
  for (const [flags, cause] of [
    [["--port", new URL(origin).port], "address already in use"],
    [["--notify", "slack"], "http(s) URL"],
  ])
    expect(await cli(["console", ...flags], { cwd: folderWith() })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(cause),
    });
});

test("a chunked body is read, up to the limit", async () => {
  const { link, origin } = await startConsole(sqlitePlace());
  const statusWith = async (token) => {
    const body = Readable.from([JSON.stringify({ token })]);
    const headers = { "content-type": "application/json" };
    return (await request(`${origin}/signin`, { method: "POST", headers, body })).statusCode;
  };
  expect(await statusWith(new URL(link).searchParams.get("token"))).toBe(200);
  expect(await statusWith("x".repeat(200_000))).toBe(413);
});

test.each([
  "",
  "whsec_",
  "whsec_====",
  `whsec_${btoa(KEY.slice(1))}`,
  `whsec_${"a!".repeat(40)}`,
  "hunter2",
])("the webhook secret %j is a usage error", { timeout: 10_000 }, async (secret) => {
  const { code, stdout, stderr } = await cli(
    ["console", "--port", "0", "--notify", (await serve(() => [200, "ok"])).url],
    { cwd: folderWith(), env: { ACTIONRAIL_NOTIFY_SECRET: secret } },
  );
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toContain("ACTIONRAIL_NOTIFY_SECRET");
  expect(stderr).not.toContain("hunter2");
});

test("a note that would not be read settles nothing", async () => {
  const place = sqlitePlace();
  const [{ ask, json }, { refund }] = [await startConsole(place), await startAgent(place)];
  const path = `/api/approvals/${(await refund(500)).approvalId}/reject`;
  const as = (type) => ({ method: "POST", headers: { "content-type": type } });
  const form = as("application/x-www-form-urlencoded");
  for (const init of [form, as("text/plain"), as("")])
    expect((await ask(path, { ...init, body: { note: "why" } })).status).toBe(415);
  expect((await ask(`${path}?note=why`, form)).status).toBe(400);
  expect((await json("/api/approvals")).total).toBe(1);
  expect((await ask(path, form)).status).toBe(200);
});

test("a queue that is cut short gives its total", async () => {
  const place = sqlitePlace();
  const [{ json }, { refund }] = [await startConsole(place), await startAgent(place)];
  for (let i = 0; i < 203; i++) await refund(500 + i);
  const { total, pending } = await json("/api/approvals");
  expect([total, pending.length]).toEqual([203, 200]);
});

onEachStore((fresh) => {
  test("of two reviewers one settles a call, under their name, and a viewer cannot", async () => {
    const place = await fresh();
    const [{ ask, json, tokens }, { refund, effects }] = [
      await startConsole(place),
      await startAgent(place),
    ];
    const issue = async (name, role) =>
      (await tokens("create", name, "--role", role)).stdout.trim();
    const keys = {
      rita: await issue("rita", "reviewer"),
      omar: await issue("omar", "reviewer"),
      vic: await issue("vic", "viewer"),
    };
    const { approvalId } = await refund(500);
    const answer = async (name, verb) =>
      (
        await ask(`/api/approvals/${approvalId}/${verb}`, {
          token: keys[name],
          body: { note: "Seen" },
        })
      ).status;

    expect(await answer("vic", "approve")).toBe(403);
    const statuses = await Promise.all([answer("rita", "approve"), answer("omar", "reject")]);
    expect(statuses.toSorted()).toEqual([200, 409]);
    await refund(500);
    const approved = statuses[0] === 200;
    expect(effects).toEqual(approved ? [500] : []);
    expect((await json("/api/approvals", { token: keys.vic })).settled).toMatchObject([
      { by: approved ? "rita" : "omar", note: "Seen" },
    ]);

    expect(await tokens("create", "vic")).toMatchObject({ code: 1 });
    await tokens("revoke", "vic");
    expect((await ask("/api/activity", { token: keys.vic })).status).toBe(401);
    expect((await tokens("list")).stdout).toMatch(/omar\n.*rita\n$/);
    expect((await place.bytes()).includes(keys.rita)).toBe(false);
  });

  test("a webhook is signed, stays text, and is tried until it arrives, across a restart", async () => {
    const [place, posts] = [await fresh(), []];
    let status = 500;
    const { url } = await serve(async (request) => {
      posts.push({
        status,
        headers: request.headers,
        body: (await request.setEncoding("utf8").toArray()).join(""),
      });
      return [status, "ok"];
    });
    const start = () =>
      startConsole(place, ["--notify", "${env:HOOK}"], {
        HOOK: url,
        ACTIONRAIL_NOTIFY_SECRET: `whsec_${btoa(KEY)}`,
      });
    const [first, { refund }] = [await start(), await startAgent(place)];
    const { approvalId } = await refund(500, { memo: HOSTILE });
    await vi.waitFor(() => expect(posts).toHaveLength(1), PATIENT);
    await first.stop();
    status = 200;
    await Promise.all([start(), start()]);
    await vi.waitFor(() => expect(posts.at(-1).status).toBe(200), PATIENT);
    const next = await refund(600);
    await vi.waitFor(
      () => expect(posts.at(-1).headers["webhook-id"]).toBe(next.approvalId),
      PATIENT,
    );

    const arrived = posts.filter((post) => post.status === 200);
    expect(arrived.map(({ headers }) => headers["webhook-id"])).toEqual([
      approvalId,
      next.approvalId,
    ]);
    const [{ headers, body }] = arrived;
    const signed = `${approvalId}.${headers["webhook-timestamp"]}.${body}`;
    expect(headers["webhook-signature"]).toBe(
      `v1,${createHmac("sha256", KEY).update(signed).digest("base64")}`,
    );
    const { text, blocks, data } = JSON.parse(body);
    expect(data.report.args).toEqual({ amount: 500, memo: HOSTILE });
    expect(blocks[0].text).toMatchObject({
      type: "plain_text",
      text: expect.stringContaining("&lt;!channel&gt; \\u{202e}"),
    });
    expect(JSON.stringify([text, blocks])).not.toContain("<!");
    expect(body).not.toMatch(new RegExp(`${MARKER}|\u202e`));
  });
});

test("no page has a private value, and an export keeps a model's text as text", async () => {
  const place = sqlitePlace();
  const [{ ask }, { refund }] = [await startConsole(place), await startAgent(place)];
  for (const amount of [20, -1, 500]) await refund(amount, { memo: HOSTILE });
  const text = async (path) => (await ask(path)).text();
  const { calls } = JSON.parse(await text("/api/activity"));
  for (const path of [...READS, ...calls.map(({ id }) => `/api/activity/${id}`)])
    expect(await text(path)).not.toContain(MARKER);

  const csv = (await text("/api/activity/export/csv?outcome=hold")).split("\r\n");
  expect(csv).toHaveLength(3);
  expect(csv[1]).toContain(
    `,"'=1+1;'@SUM(A1) <img src=x onerror=""alert(1)""> <!channel> \\u{202e}gnp.exe\\u{200b}\\u{a}""x"": refund 500 on [redacted]",`,
  );
  const lines = await text("/api/activity/export/jsonl");
  expect(lines).not.toContain("\u202e");
  expect(jsonLines(lines).map(({ report }) => report.args)).toEqual(
    [500, -1, 20].map((amount) => ({ amount, memo: HOSTILE })),
  );
});

test("a registered tool gives definitions and a starter rule that compile together", async () => {
  const { ask, json } = await startConsole(sqlitePlace());
  await ask("/api/tools", {
    body: { agent: "pay", name: "send: money", arguments: ["amount", "payee_id"] },
  });
  const { yaml } = await json("/api/coverage/starter?agent=pay&name=send:+money");
  const files = { "tools.json": await json("/api/coverage/definitions?agent=pay") };
  expect(yaml).toContain("payee_id");
  expect(
    diagnosticsOf(`definitions: tools.json\ntools:\n${yaml.replace(/^( *)# /gm, "$1")}`, files),
  ).toEqual([]);
  await ask("/api/tools", { method: "DELETE", body: { agent: "pay", name: "send: money" } });
  expect(await json("/api/coverage")).toEqual([]);
});
