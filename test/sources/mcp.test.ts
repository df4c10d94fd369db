import { mcp } from "actionrail/mcp";
import { connect } from "actionrail/sources";
import { ActionRuntime } from "actionrail";
import { describe, expect, onTestFinished, test } from "vitest";
import { ruleSetOf, verdict } from "../support/rules.js";
import { serve } from "../support/scratch.js";
import { startMcp, textResult } from "../support/servers/web.js";
import { closing, FAILED, UNAVAILABLE, verdicts } from "../support/source-guard.js";

async function serving(call, settings) {
  const server = await startMcp(call, settings);
  onTestFinished(server.stop);
  return server.url;
}

async function on(result, check, options, settings) {
  const url = await serving(() => result, settings);
  return (
    await verdicts(
      closing(mcp(url, { tool: "find", arguments: { id: "{value}" }, ...options })),
      check,
      ["a"],
    )
  )[0];
}

const absent = { expect: "absent" };
const owned = (value) => ({ match: [{ column: "owner", value }] });

test("a declared Source fills its arguments from the call, as data", async () => {
  const [received, tokens] = [[], new Set()];
  const intercept = ({ headers }) => void tokens.add(headers.authorization);
  const endpoint = await serving(
    (args) => (
      received.push(args),
      { content: [], structuredContent: { customer: { owner: "u" } } }
    ),
    { intercept },
  );
  const crm = {
    adapter: "mcp",
    endpoint,
    headers: { Authorization: "Bearer ${env:TOKEN}" },
    tool: "find",
    arguments: {
      id: "{value}",
      filter: { names: ["id:{value}", "{ctx.user}"] },
      limit: 5,
      json: '{"a": 1}',
    },
    select: "customer",
    timeout: 10,
    require_read_only: true,
  };
  const ground = { checks: [{ source: "crm", match: [{ column: "owner", ctx: "user" }] }] };
  const rules = await ruleSetOf({ sources: { crm }, tools: { t: { args: { id: { ground } } } } });
  const rail = new ActionRuntime(rules, { sources: connect(rules, { env: { TOKEN: "t" } }) });
  onTestFinished(() => rail.close());
  expect(verdict(await rail.decide("t", { id: 7 }, { user: "u" }))).toBe("allow");
  expect(verdict(await rail.decide("t", { id: '"{ctx.user}' }, { user: "v" }))).toBe(FAILED);
  expect(received).toEqual([
    { id: 7, filter: { names: ["id:7", "u"] }, limit: 5, json: '{"a": 1}' },
    { id: '"{ctx.user}', filter: { names: ['id:"{ctx.user}', "v"] }, limit: 5, json: '{"a": 1}' },
  ]);
  expect([...tokens]).toEqual(["Bearer t"]);
});

test("structured output comes before text, unless it is that text with its numbers rounded", async () => {
  expect(
    await on(
      { ...textResult('{"owner": "text"}'), structuredContent: { owner: "data" } },
      owned("data"),
    ),
  ).toBe("allow");
  const structuredContent = { owner: 2 ** 53 };
  expect(await on({ content: [], structuredContent }, owned("9007199254740993"))).toBe(FAILED);
  expect(
    await on(
      { ...textResult('{"owner": 9007199254740993}'), structuredContent },
      owned("9007199254740993"),
    ),
  ).toBe("allow");
});

describe.each([
  ["JSON", "application/json", (message) => message],
  ["a JSON batch", "application/json; charset=utf-8", (message) => `[${message}]`],
  [
    "an event stream",
    "text/event-stream",
    (message) =>
      `: hello\r\nid: 1\r\ndata:\r\n\r\n` +
      `event: other\ndata: ${message.replace(/"result".*/, '"result":{"structuredContent":{}}}')}\n\n` +
      `data: {"jsonrpc":"2.0","id":999,"result":{"structuredContent":{}}}\n\n` +
      `event: message\r\ndata: ${message.replace(",", ",\r\ndata: ")}\r\n\r\n`,
  ],
])("an answer in %s", (_, type, frame) => {
  /** Byte by byte, and a stream is left open. */
  function answering(fields, match, encoding = "utf8") {
    const intercept = (_, response, body) => {
      const { id, method } = JSON.parse(body);
      if (method !== "tools/call") return false;
      const message = `{"jsonrpc":"2.0","id":${id},"result":{"resultType":"complete",${fields}}}`;
      response.writeHead(200, { "content-type": type });
      for (const byte of Buffer.from(frame(message), encoding)) response.write(Buffer.of(byte));
      return type === "text/event-stream" || response.end();
    };
    return on(undefined, { match: [{ column: "a", ...match }] }, {}, { intercept });
  }
  const data = (json, text = "Found.") =>
    `"content":${JSON.stringify(textResult(text).content)},"structuredContent":${json}`;

  test("keeps its digits", async () => {
    const [almost, id] = ['{"a":99.999999999999999999}', '{"a":9007199254740993}'];
    const enough = { op: "gte", value: 100 };
    expect(await answering(data('{"a":100}'), enough)).toBe("allow");
    expect(await answering(data(almost), enough)).toBe(FAILED);
    expect(await answering(data(almost, '{"a":100}'), enough)).toBe(FAILED);
    expect(await answering(data('{"a":100}', almost), enough)).toBe(FAILED);
    expect(await answering(data(id), { value: "9007199254740993" })).toBe("allow");
    expect(await answering(data(id), { value: "9007199254740992" })).toBe(FAILED);
  });

  test("has no key with two values", async () => {
    const ok = { value: "ok" };
    expect(await answering(data('{"a":"frozen","a":"ok"}'), ok)).toBe(UNAVAILABLE);
    expect(await answering(`"isError":true,"isError":false,${data('{"a":"ok"}')}`, ok)).toBe(
      UNAVAILABLE,
    );
  });

  test("is UTF-8", async () => {
    const [json, other] = ['{"a":"Jörg"}', { op: "ne", value: "Jörg" }];
    for (const fields of [data(json), JSON.stringify(textResult(json)).slice(1, -1)]) {
      expect(await answering(fields, other)).toBe(FAILED);
      expect(await answering(fields, other, "latin1")).toBe(UNAVAILABLE);
    }
  });
});

test.each([
  [{ ...textResult("[]"), isError: true }],
  [textResult("Nothing found.")],
  [{ content: [] }],
  [{ content: [...textResult("[]").content, ...textResult("[{}]").content] }],
  [{ content: [], structuredContent: { result: [] } }],
])("%j is not zero rows", async (result) => {
  expect(await on(result, absent)).toBe(UNAVAILABLE);
});

test("a page with a cursor is not all the rows", async () => {
  const page = (nextCursor) => ({ content: [], structuredContent: { items: [], nextCursor } });
  expect([
    await on(page("2"), absent, { select: "items" }),
    await on(page(null), absent, { select: "items" }),
  ]).toEqual([UNAVAILABLE, "allow"]);
});

test("a tool that does not say that it only reads is not called, unless that is waived", async () => {
  let calls = 0;
  const url = await serving(() => (calls++, textResult("[]")), { annotations: {} });
  const ask = (options) => verdicts(closing(mcp(url, { tool: "find", ...options })), absent, ["a"]);
  expect([await ask({}), await ask({ tool: "other", requireReadOnly: false }), calls]).toEqual([
    [UNAVAILABLE],
    [UNAVAILABLE],
    0,
  ]);
  expect(await ask({ requireReadOnly: false })).toEqual(["allow"]);
});

test("a server on an older revision of the protocol works", async () => {
  const intercept = (_, response, body) =>
    body.includes("server/discover") && response.writeHead(400).end();
  expect(await on(textResult("[]"), absent, {}, { intercept })).toBe("allow");
});

test("a redirect is not followed", async () => {
  const elsewhere = await serve(() => [200, {}]);
  const intercept = (_, response) => response.writeHead(307, { location: elsewhere.url }).end();
  expect(
    await on(textResult("[]"), absent, { headers: { "x-api-key": "secret" } }, { intercept }),
  ).toBe(UNAVAILABLE);
  expect(elsewhere.requests).toEqual([]);
});
