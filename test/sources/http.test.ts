import { inspect } from "node:util";
import { gzipSync } from "node:zlib";
import { http } from "actionrail/http";
import { Agent, getGlobalDispatcher, interceptors, setGlobalDispatcher } from "undici";
import { describe, expect, onTestFinished, test } from "vitest";
import { guardOf } from "../support/rules.js";
import { serve } from "../support/scratch.js";
import { closing, FAILED, INVALID, UNAVAILABLE, verdicts } from "../support/source-guard.js";

const path = "/orders/{value}";
const absent = { path, expect: "absent" };
const status = { path, match: [{ column: "status", value: "open" }] };

/** The verdict of a check on one fixed answer. */
async function on(answer, check, options) {
  const { url } = await serve(() => answer);
  return (await verdicts(closing(http(url, options)), check, ["a"]))[0];
}

describe("a value", () => {
  test("stays inside its segment or parameter, below the Source's URL", async () => {
    const { url, requests } = await serve(() => [200, []]);
    const source = closing(http(`${url}/v1/?api-version=3`));
    await verdicts(source, { path: "/a/{value}/b?q={value}", expect: "absent" }, [
      "x/y\\z#?&=\t$& %2E%2E",
    ]);
    const encoded = "x%2Fy%5Cz%23%3F%26%3D%09%24%26%20%252E%252E";
    expect(requests.map((request) => request.url)).toEqual([
      `/v1/a/${encoded}/b?q=${encoded}&api-version=3`,
    ]);
  });

  test("that cannot is refused before anything is sent", async () => {
    const { url, requests } = await serve(() => [200, []]);
    const ids = ["", ".", "..", "../admin", "a/../b", "..\\b", "..;x", "\ud800", null, ["a"]];
    expect(await verdicts(closing(http(url)), absent, ids)).toEqual(ids.map(() => INVALID));
    expect(requests).toEqual([]);
  });
});

describe("an error is never zero rows", () => {
  test.each([201, 202, 204, 206, 304, 400, 401, 403, 404, 410, 429, 500, 503])(
    "status %i",
    async (code) => {
      expect(await on([code, []], absent)).toBe(UNAVAILABLE);
    },
  );

  test.each([
    [""],
    ["<html>"],
    ["null"],
    ["0"],
    ['"none"'],
    ["[] []"],
    ["["],
    ["[null]"],
    ["[".repeat(200_000)],
    [gzipSync("[]")],
  ])("a body that is no JSON list (%#)", async (body) =>
    expect(await on([200, body], { path, match: [{ rows: "gte", value: 0 }] })).toBe(UNAVAILABLE),
  );

  test("a redirect, which is not followed", async () => {
    const elsewhere = await serve(() => [200, []]);
    expect(
      await on([302, [], { location: elsewhere.url }], absent, {
        headers: { "x-api-key": "secret" },
      }),
    ).toBe(UNAVAILABLE);
    expect(elsewhere.requests).toEqual([]);
  });

  test.each([
    [{ data: [] }, { link: '</a?page=1>; rel="prev", </a?page=2>; rel="last next"' }],
    [{ data: [] }, { link: "</a?page=2>; REL=next" }],
    [{ data: [] }, { "x-total-count": "3" }],
    [{ data: [] }, { "content-range": "0-0/3" }],
    [{ data: [], has_more: true }],
    [{ data: [], nextPageToken: "x" }],
    [{ data: [], "@odata.nextLink": "x" }],
    [{ data: [], total: 3 }],
    [{ data: [], total: 50, took: 3 }],
    [{ data: [], count: 50, request_id: "r", valid: true }],
    [{ data: [], total: 50, pageNumber: 1 }],
    [{ data: [], links: { next: "/2" } }],
    [{ data: [], links: [{ rel: "self" }, { rel: "next", href: "/2" }] }],
    [{ data: [], link: [{ relation: "next", url: "/2" }] }],
    [{ data: [], "hydra:view": { "hydra:next": "/2" } }],
    [{ data: [], isLast: false }],
    [{ data: [], offset: "itr1/rec2" }],
    [{ data: [], offset: "eyJ", total: 50 }],
    [{ data: [], offset: "eyJ", count: 50, id: 7 }],
    [{ data: [], offset: "eyJ", took: 3 }],
    [{ data: [], errors: [], cursor: "x" }],
    [{ data: [], id: 7, cursor: "x" }],
    [{ data: [], id: 7, meta: { after: "x" } }],
    [{ data: [], id: 7, metadata: { cursor: "x" } }],
    [{ data: [], id: 7, metadata: { after: "x" } }],
    [{ data: [], id: 7, metadata: { is_last: false } }],
    [{ data: [], id: 7, metadata: { after: "x", limit: 50 } }],
    [{ data: [], id: 7, metadata: { total: 50 } }],
    // A daily series may be paged by its dates, and a FHIR Bundle has an id.
    [{ data: [], meta: { after: "2024-01-31" } }],
    [{ data: [], id: 7, link: [{ relation: "next" }] }],
    [{ data: [], cursor: 1700000000 }],
    [{ data: [], cursor: { next: "x" } }],
    [{ data: [], after: "t3_x", dist: 0, before: null }],
    [{ data: [], self: "/1", isLast: false }],
    [{ data: [], meta: { count: 0, cursor: "x" } }],
    [{ data: [], total_count: null, cursor: "x" }],
    [{ data: [], metadata: { continue: "x" } }],
    [{ data: [], meta: { pagination: { total_pages: 2 } } }],
    [{ data: [], ok: false }],
    [{ data: [], errors: [{ message: "denied" }] }],
    [{ items: [] }],
    [{ data: null }],
  ])("%j with the headers %j", async (body, headers) => {
    expect(await on([200, body, headers], { ...absent, select: "data" })).toBe(UNAVAILABLE);
  });

  test.each([
    [
      { data: [], has_more: false, next: null, total: 0, error: null, links: { next: "" } },
      { link: '</next>; rel="prev"' },
    ],
    [{ id: 7, total: 99.5, data: [] }],
    [{ order_id: "A", total: 120, data: [] }],
    [{ invoiceNumber: "A", total: 120, data: [] }],
    [{ currency: "EUR", total: 120, data: [] }],
    [{ id: 7, data: [], metadata: { offset: "+02:00" } }],
    [{ data: [], cursor: "0", meta: { cursor: { next: null } } }],
    [{ data: [], offset: "0", isLast: true, links: [{ rel: "self" }] }],
    [{ data: [], has_more: false, meta: { cursor: "x" } }],
    [{ data: [], total_count: 0, pagination: { cursor: "x" } }],
    [{ data: [], id: 7, after: "d6fde92", offset: "+02:00", is_last: false }],
  ])("but %j is complete", async (body, headers) => {
    expect(await on([200, body, headers], absent, { select: "data" })).toBe("allow");
  });

  test.each([
    [{ data: [], has_more: true }, UNAVAILABLE],
    [{ data: [], next: "/2", previous: null }, UNAVAILABLE],
    [{ data: [], meta: { next_cursor: "x" } }, UNAVAILABLE],
    [{ data: [], links: [{ rel: "next" }] }, UNAVAILABLE],
    [{ data: [], isLastPage: false }, UNAVAILABLE],
    [{ data: [], errors: [], cursor: "x" }, UNAVAILABLE],
    [{ data: [], has_more: false, cursor: "x" }, "allow"],
    [{ data: null, links: [{ id: 1 }], pagination: { next: "/2" } }, UNAVAILABLE],
    [{ data: null, links: [{ rel: "next" }] }, "allow"],
    [{ data: [], id: 1, is_last: false, links: [{ rel: "next-invoice" }] }, "allow"],
    [{ data: [], has_more: false }, "allow"],
    [{ data: [], id: 1, metadata: { is_last: false, after: "a", marker: "b" } }, "allow"],
    [{ data: [], total: 99, page_count: 300, truncated: true, next: "billing" }, "allow"],
  ])("nor an empty list in %j, read as one row", async (body, expected) => {
    const check = { path, match: [{ column: "data", op: "empty" }] };
    expect(await on([200, body], check)).toBe(expected);
  });

  test.each([
    [{ meta: { after: "x" }, refunds: { data: [], has_more: false } }, "allow"],
    [{ has_more: true, refunds: { data: [], has_more: false } }, UNAVAILABLE],
    [{ has_more: false, refunds: { data: [], cursor: "x" } }, UNAVAILABLE],
    [{ cursor: "x", refunds: { data: [], next: null } }, UNAVAILABLE],
  ])(
    "`has_more: false` beside the rows settles only a cursor further out: %j",
    async (body, expected) => {
      expect(await on([200, body], { ...absent, select: "refunds.data" })).toBe(expected);
    },
  );

  test("a body that is cut short, or that drips past the deadline", async () => {
    const { url } = await serve(({ url }, response) => {
      response.writeHead(200, { "content-length": 9999 }).write("[]");
      const drip = setInterval(
        () => (url.endsWith("cut") ? response.destroy() : response.write(" ")),
        20,
      );
      response.on("close", () => clearInterval(drip));
    });
    expect(await verdicts(closing(http(url, { timeoutMs: 300 })), absent, ["cut", "drip"])).toEqual(
      [UNAVAILABLE, UNAVAILABLE],
    );
  });
});

test("a 404 is no row to a check that needs one, and proves absence only if it is said to", async () => {
  const missing = [404, "<html>"];
  expect([await on(missing, { path }), await on(missing, status)]).toEqual([FAILED, FAILED]);
  expect(await on(missing, { path, match: [{ rows: "lte", value: 1 }] })).toBe(UNAVAILABLE);
  expect(await on(missing, { ...absent, not_found: "empty" })).toBe("allow");
  expect(await on(missing, absent, { notFound: "empty" })).toBe("allow");
  expect(await on(missing, { ...absent, not_found: "error" }, { notFound: "empty" })).toBe(
    UNAVAILABLE,
  );
});

test.each([
  [{ ok: false, error: "ratelimited" }, UNAVAILABLE],
  [{ error: { code: 7 }, message: "No.", status_code: 429, data: null }, UNAVAILABLE],
  [{ data: { user: null }, errors: [{ message: "denied" }] }, UNAVAILABLE],
  [
    { data: { user: { id: 7 } }, errors: [{ path: ["frozen"] }], extensions: { a: 1 } },
    UNAVAILABLE,
  ],
  [{ id: 7, status: "failed", error: "The card was declined." }, "allow"],
  [{ ok: true }, "allow"],
])("a failure is no record, but a record may tell of one: %j", async (body, expected) => {
  expect(await on([200, body], { path, select: "." })).toBe(expected);
  expect(await on([200, body], { path, match: [{ expr: "!has(row.frozen)" }] })).toBe(expected);
});

test("an object is one row for column matches, and is counted only with `select`", async () => {
  const order = [200, { status: "open" }];
  expect([await on(order, status), await on(order, { path, select: "." })]).toEqual([
    "allow",
    "allow",
  ]);
  expect(await on(order, { path })).toBe(UNAVAILABLE);
  expect(await on(order, { path, match: [{ expr: "size(rows) == 1" }] })).toBe(UNAVAILABLE);
  expect(await on([200, { id: 7 }], status)).toBe("block: evaluation_error");
  expect(
    await on([200, { a: { b: ["open"] } }], {
      path,
      select: "a.b",
      match: [{ column: "value", value: "open" }],
    }),
  ).toBe("allow");
});

test("a `let` reads an object's fields, but takes neither it nor a 404 for a count", async () => {
  const { url } = await serve((request) =>
    request.url.endsWith("gone") ? [404, {}] : [200, { total: 5 }],
  );
  const tool = {
    let: { order: { source: "db", path: "/{id}" } },
    args: { id: { policy: ["order[0].total == 5", "size(order) < 9"] } },
  };
  const decide = await guardOf(tool, { sources: { db: closing(http(url)) } });
  expect(await decide({ id: "there" })).toBe(UNAVAILABLE);
  expect(await decide({ id: "gone" })).toBe("block: evaluation_error, source_unavailable");
});

test.each([
  ['{"n": 200.00000000000001}', FAILED],
  ['{"n": -1e999}', "block: evaluation_error"],
  ['{"n": 900, "n": 5}', UNAVAILABLE],
  [Buffer.from('{"n": 5, "name": "Jörg"}', "latin1"), UNAVAILABLE],
  ['\ufeff{"n": 2e2, "unread": 1e999}', "allow"],
])("JSON is read exactly (%#)", async (body, expected) => {
  expect(await on([200, body], { path, match: [{ column: "n", op: "lte", value: 200 }] })).toBe(
    expected,
  );
});

test("the application's HTTP cache is not asked", async () => {
  const original = getGlobalDispatcher();
  setGlobalDispatcher(new Agent().compose(interceptors.cache()));
  onTestFinished(() => setGlobalDispatcher(original));
  const { url, requests } = await serve(() => [
    200,
    requests.length > 1 ? [{}] : [],
    { "cache-control": "max-age=600" },
  ]);
  const source = closing(http(url));
  expect([await verdicts(source, absent, ["a"]), await verdicts(source, absent, ["a"])]).toEqual([
    ["allow"],
    [FAILED],
  ]);
});

test("a connection that the server has just closed is tried once more, and a 503 as `retries` says", async () => {
  const answers = ["drop", [200, []], [503, []], [200, []]];
  const { url } = await serve((request) =>
    answers[0] === "drop" ? (answers.shift(), void request.destroy()) : answers.shift(),
  );
  const source = closing(http(url));
  expect([
    await verdicts(source, absent, ["a"]),
    await verdicts(source, { ...absent, retries: 1 }, ["a"]),
  ]).toEqual([["allow"], ["allow"]]);
});

describe("credentials", () => {
  test("come from the URL, from fixed headers, or afresh from a function", async () => {
    const { url, requests } = await serve(() => [200, []]);
    let token = 0;
    const rotating = closing(
      http(url, { headers: async () => ({ Authorization: `Bearer ${++token}` }) }),
    );
    for (const source of [
      closing(http(url.replace("//", "//me:p%40ss@"))),
      closing(http(url, { headers: { Authorization: "fixed" } })),
      rotating,
      rotating,
    ]) {
      await verdicts(source, absent, ["a"]);
    }
    expect(requests.map(({ headers }) => headers.authorization)).toEqual([
      `Basic ${btoa("me:p@ss")}`,
      "fixed",
      "Bearer 1",
      "Bearer 2",
    ]);
  });

  test.each([
    [() => Promise.reject(new Error("MARKER"))],
    [() => ({ a: "MARKER\n" })],
    [() => new Promise(() => {})],
  ])("that cannot be had block the call (%#)", async (headers) =>
    expect(await on([200, []], absent, { headers, timeoutMs: 100 })).toBe(UNAVAILABLE),
  );

  test.each([
    ["ftp://me:MARKER@127.0.0.1", {}],
    ["http://127.0.0.1", { authorization: "MARKER\r\nx: y" }],
    ["http://127.0.0.1", { MARKER: undefined }],
  ])("that cannot be used are refused at once, and not repeated (%#)", (url, headers) => {
    expect(() => http(url, { headers })).toThrow(
      expect.toSatisfy((error) => error instanceof TypeError && !inspect(error).includes("MARKER")),
    );
  });
});
