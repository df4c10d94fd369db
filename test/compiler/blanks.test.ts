// A value that is left out, or that YAML takes for a comment, at every place of both kinds of file.
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { Diagnostics } from "../../compiler/diagnostics/diagnostics.js";
import { readCases } from "../../compiler/read/read-cases.js";
import { SourceFile } from "../../compiler/source-file.js";
import { codesOf } from "../support/rules.js";

const query = "SELECT a FROM t WHERE k = :value";
const verdict = { on_fail: "block", message: "No." };
const server = { host: "h", port: 1, user: "u", password: "${env:P}", connect_timeout: 1 };
const rules = {
  context: { user: "string" },
  unruled: "hold",
  sources: {
    db: { adapter: "sqlite", path: "a.db", timeout: 1 },
    pg: { adapter: "postgres", ...server, sslmode: "require", row_security: true },
    my: { adapter: "mysql", url: "${env:U}", ssl_mode: "REQUIRED", max_connections: 1 },
    web: { adapter: "http", url: "${env:U}", headers: { Accept: "a" }, not_found: "empty" },
    crm: {
      adapter: "mcp",
      endpoint: "${env:U}",
      tool: "find",
      arguments: { id: "{value}", fields: ["a", { b: 1 }], where: { live: true } },
    },
  },
  checks: { known: { source: "db", query, match: [{ column: "a", op: "in", value: [1] }] } },
  tools: {
    t: {
      kind: "consequential",
      let: { most: 5, found: { source: "db", query: "SELECT a FROM t WHERE k = :id" } },
      policy: ["n < most", { expr: "size(found) > 0", ...verdict }],
      args: {
        n: { type: "number", policy: "n > 0" },
        note: { type: "string", optional: true },
        id: {
          ground: {
            checks: [
              { use: "known", when: "n > 1", ...verdict },
              { source: "web", path: "/{value}", select: "a", expect: "absent", retries: 1 },
              { source: "crm" },
              {
                source: "db",
                query,
                exact: false,
                match: [
                  { column: "a", op: "not_in", value: ["general", "random"] },
                  { column: "a", value: 1 },
                  { column: "a", ctx: "user" },
                  { column: "a", arg: "n" },
                  { column: "a", op: "gt", now: "-1d" },
                  { rows: "eq", value: 1 },
                  { expr: "row.a > 0" },
                ],
              },
            ],
          },
        },
      },
      limits: [
        { sum: "n", per: ["id"], window: "1h", max: 5, ...verdict },
        { count: true, per: "id", window: "1h", max: 5 },
      ],
      lock: ["id"],
      write: { preview: "Do {id}", report_args: ["id"] },
    },
  },
};

const answers = { by_value: { A: [{ a: 1 }] }, by_params: [{ params: { k: 1 }, rows: { a: 1 } }] };
const cases = {
  schema_version: 1,
  now: "2026-03-31T00:00:00Z",
  context: { user: "u" },
  fixtures: { db: { ...answers, rows: [{ a: 1 }] }, web: "unavailable" },
  cases: [
    {
      name: "a",
      tool: "t",
      args: { id: "A", tags: ["a", ["b"]] },
      context: { user: "u" },
      expect: "hold",
      reasons: ["policy_failed", { code: "policy_failed", rule: "t/policy", argument: "id" }],
      fixtures: { db: { by_check: { known: { rows: [] } }, by_query: { SELECT: "unavailable" } } },
    },
  ],
};

function caseCodesOf(text) {
  const diagnostics = new Diagnostics(new SourceFile("cases.yaml", text));
  readCases(diagnostics);
  return diagnostics.list().map(({ code }) => code);
}

/** Each place in the data, and the data with `HOLE` there. */
function holesIn(data) {
  if (typeof data !== "object") return [];
  return Object.entries(data).flatMap(([key, value]) =>
    [["", "HOLE"], ...holesIn(value)].map(([place, holed]) => [
      `/${key}${place}`,
      Object.assign(structuredClone(data), { [key]: holed }),
    ]),
  );
}

describe.each([
  ["a rule file", rules, codesOf, /^$/],
  // In the data of a case, a key without a value is null, which as an answer means no row.
  ["a case file", cases, caseCodesOf, /\/(?:user|id|tags|k|a|A|rows)$/],
])("in %s", (_, data, read, takesNull) => {
  const accepted = (blank) =>
    holesIn(data)
      .filter(([, holed]) => !read(stringify(holed).replace("HOLE", blank)).includes("empty_value"))
      .map(([place]) => place);

  test("the whole has no problem", () => expect(read(stringify(data))).toEqual([]));

  test("a blank is refused", () => {
    expect(accepted("").filter((place) => !takesNull.test(place))).toEqual([]);
  });

  test.each(["#general", "&a #general"])("so is %s", (blank) => {
    expect(accepted(blank)).toEqual([]);
  });
});
