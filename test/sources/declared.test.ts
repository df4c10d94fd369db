import { inspect } from "node:util";
import { connect } from "actionrail/sources";
import { describe, expect, test } from "vitest";
import { renderText } from "../../compiler/diagnostics/render.js";
import { check, codesOf, diagnosticsOf, moduleOf, ruleSetOf } from "../support/rules.js";
import { cli, folderWith, jsonLines, serve, sqliteFile } from "../support/scratch.js";
import { closing, verdicts } from "../support/source-guard.js";
import { typeErrors } from "../support/type-check.js";

function rulesWith(db, lookup, tool = {}) {
  const args = lookup ? { id: { ground: { checks: [{ source: "db", ...lookup }] } } } : {};
  return { sources: { db }, tools: { t: { args, ...tool } } };
}

const postgres = { adapter: "postgres", url: "${env:URL}" };
const query = "SELECT 1 FROM t WHERE k = :value";

describe("the compiler", () => {
  test.each([
    {
      adapter: "postgres",
      host: "db",
      port: 5432,
      dbname: "d",
      user: "u",
      password: "${env:P}",
      sslmode: "verify-full",
      sslrootcert: "ca.pem",
      connect_timeout: 3,
      statement_timeout_ms: 900,
      require_read_only: true,
    },
    {
      adapter: "mysql",
      host: "${env:H}",
      port: "${env:P}",
      database: "d",
      user: "u",
      password: "",
      ssl_mode: "VERIFY_IDENTITY",
      ssl_ca: "ca.pem",
      connect_timeout: 3,
      query_timeout: 0.5,
      require_read_only: true,
    },
    { adapter: "postgres", url: "postgres://app:${env:P}@db:5432/d?application_name=a@b" },
    {
      adapter: "http",
      url: "https://api.example:8443/v1/@me?api_key=${env:K}",
      headers: { Authorization: "Bearer ${env:T}", Accept: "application/json" },
    },
  ])("takes %j", (db) => {
    expect(codesOf(rulesWith(db))).toEqual([]);
  });

  test.each([
    { adapter: "postgres", host: "db", password: "MARKER" },
    { adapter: "mysql", host: "db", password: 4711 },
    { adapter: "postgres", url: "postgres://app:MARKER@db/d" },
    { adapter: "postgres", url: "postgres://${env:U}:MARKER/x@${env:H}/d" },
    { adapter: "postgres", url: "postgres://db/d?password=MARKER" },
    { adapter: "http", url: "https://api.example?access_token=MARKER" },
    { adapter: "http", url: "https://api.example", headers: { "X-API-Key": "MARKER" } },
    {
      adapter: "mcp",
      endpoint: "https://api.example",
      tool: "t",
      headers: { Authorization: "Bearer MARKER" },
    },
  ])("refuses the credential in %j, without printing it", (db) => {
    expect(codesOf(rulesWith(db))).toEqual(["literal_secret"]);
    expect(renderText(check(rulesWith(db)).diagnostics[0])).not.toMatch(/MARKER|4711/);
  });

  test.each([
    [{ adapter: "postgress", url: "${env:U}" }, undefined, "invalid_value"],
    [{ ...postgres, sslmode: "strict" }, undefined, "invalid_value"],
    [{ ...postgres, timeout: "5s" }, undefined, "invalid_value"],
    [{ ...postgres, url: "mysql://db/d" }, undefined, "invalid_value"],
    [{ ...postgres, host: "db" }, undefined, "conflicting_keys"],
    [{ ...postgres, ssl_mode: "REQUIRED" }, undefined, "unknown_key"],
    [{ adapter: "mysql" }, undefined, "missing_key"],
    [postgres, { path: "/{value}" }, "conflicting_keys"],
    [
      { adapter: "mcp", endpoint: "${env:U}", tool: "t", arguments: { id: "{value}" } },
      { query },
      "conflicting_keys",
    ],
    [
      { adapter: "mcp", endpoint: "${env:U}", tool: "t", arguments: { id: "{args.other}" } },
      {},
      "unknown_argument",
    ],
  ])("refuses %j with the check %j", (db, lookup, code) => {
    expect(codesOf(rulesWith(db, lookup))).toEqual([code]);
  });

  test("never reads the environment", async () => {
    const source = await moduleOf(rulesWith({ adapter: "sqlite", path: "${env:PATH}" }, { query }));
    expect(source).toContain('path: "${env:PATH}"');
    const use = `import { ActionRuntime } from "actionrail";
      import { connect } from "actionrail/sources";
      import rules, { guardT } from "./rules.js";
      new ActionRuntime(rules, { sources: connect(rules) });
      void guardT({ id: 1 }, {}, connect(rules, { sources: { more: () => [] }, headers: { db: () => ({}) } }));
      connect(rules).other;`;
    expect(typeErrors({ "rules.ts": source, "use.ts": use })).toEqual([
      expect.stringMatching(/^use.ts:6: Property 'other'/),
    ]);
  });
});

describe("PostgreSQL's parser", () => {
  const reading = (select, column) =>
    codesOf(
      rulesWith(postgres, {
        query: `${select} FROM t WHERE k = :value`,
        match: [{ column, op: "set" }],
      }),
    );

  test.each([
    ["SELECT t.a::text", "a"],
    ['SELECT a AS "Ab"', "Ab"],
    ["SELECT t.*", "z"],
    ["SELECT count(*)", "count"],
    ["SELECT COALESCE(a, b)", "coalesce"],
    ["SELECT meta", "meta.tier"],
    [
      "WITH x AS (SELECT 'é' AS b) SELECT a FROM x WHERE a %% 2 = 0 AND j ? 'k' UNION SELECT c",
      "a",
    ],
  ])("finds that %s gives %s", (select, column) => {
    expect(reading(select, column)).toEqual([]);
  });

  test.each([
    ["SELECT a AS Ab", "Ab"],
    ["SELECT a AS b", "a"],
    ["SELECT a", "k"],
    ["SELECT a", "meta.tier"],
    ["SELECT a FROM x UNION SELECT b", "b"],
  ])("finds that %s does not give %s", (select, column) => {
    expect(reading(select, column)).toEqual(["unselected_column"]);
  });

  test("follows rows through expressions and `let`, to the place that reads them", () => {
    const rules = `sources: { db: { adapter: postgres, url: "\${env:URL}" } }
tools:
  t:
    let:
      lines: { source: db, query: "SELECT sku, price FROM lines WHERE sku IN :ids" }
      first: lines.find(line, line.sku != "")
    policy: first.prise > 0
    args:
      ids:
        ground:
          checks:
            - source: db
              query: SELECT 'é' AS a FROM t WHERE b IN :value AND AND
            - source: db
              query: SELECT a FROM t
              match: [expr: "rows.all(r, r.a == row.b)"]
`;
    const found = diagnosticsOf(rules).filter(({ code }) => code !== "unchecked_list");
    expect(found.map(({ code, line, column }) => [code, line, column])).toEqual([
      ["unselected_column", 7, 19],
      ["sql_syntax", 13, 67],
      ["unselected_column", 16, 53],
    ]);
  });
});

describe("connect", () => {
  const absent = { path: "/{value}", expect: "absent" };

  test("fills in the environment, as text that stays in its place", async () => {
    const { url, requests } = await serve(() => [200, []]);
    const db = {
      adapter: "http",
      url: "http://me:${env:SECRET}@${env:HOST}/v1?key=${env:SECRET}",
      headers: { "x-a": "${env:SECRET}" },
    };
    const env = { HOST: url.slice("http://".length), SECRET: "a@b/c&${env:HOST}" };
    const sources = connect(await ruleSetOf(rulesWith(db)), {
      env,
      headers: { db: () => ({ "x-b": "more" }) },
    });
    expect(await verdicts(closing(sources.db), absent, ["a"])).toEqual(["allow"]);
    expect(requests[0].url).toBe(`/v1/a?key=${encodeURIComponent(env.SECRET)}`);
    expect(requests[0].headers).toMatchObject({
      authorization: `Basic ${btoa(`me:${env.SECRET}`)}`,
      "x-a": env.SECRET,
      "x-b": "more",
    });
  });

  test.each([
    [{}, "The Source `db` cannot be opened. The environment variable URL is not set."],
    [{ URL: "MARKER" }, "needs a postgres:// URL"],
    [{ URL: "postgres://app:MARKER#x@db/d" }, "percent-encoded"],
    [{ URL: "postgres://app:MARKER@db/d?sslmode=maybe" }, "TLS mode is unknown"],
    [{ URL: "postgres://app:MARKER@db/d?sslrootcert=nowhere.pem" }, "cannot be read: nowhere.pem"],
  ])("throws at once for the environment %j", async (env, message) => {
    const rules = await ruleSetOf(rulesWith(postgres));
    expect(() => connect(rules, { env })).toThrow(message);
    expect(() => connect(rules, { env })).toThrow(
      expect.toSatisfy((error) => !inspect(error).includes("MARKER")),
    );
  });

  test("leaves a declared Source alone if one is given in its place", async () => {
    const db = () => [];
    expect(connect(await ruleSetOf(rulesWith(postgres)), { env: {}, sources: { db } })).toEqual({
      db,
    });
  });
});

describe("--source", () => {
  async function decide(rules, flags, env) {
    const cwd = folderWith({ "rules.yaml": JSON.stringify(rules) });
    const { code, stdout, stderr } = await cli(["decide", "rules.yaml", ...flags], {
      cwd,
      env,
      input: '{"tool":"t","args":{"id":"a"}}',
    });
    return code === 0 ? jsonLines(stdout)[0].outcome : `${code} ${stderr}`;
  }

  test("replaces a declared Source, whose variables are then not needed", async () => {
    const path = sqliteFile("CREATE TABLE t (k); INSERT INTO t VALUES ('a');");
    expect(
      await decide(rulesWith({ adapter: "sqlite", path: "${env:DB}" }, { query }), [], {
        DB: path,
      }),
    ).toBe("allow");
    expect(await decide(rulesWith(postgres, { query }), ["--source", `db=sqlite:${path}`])).toBe(
      "allow",
    );
    expect(await decide(rulesWith(postgres, { query }), [])).toMatch(/^2 error: .* URL is not set/);
  });

  test("changes the address and keeps the other settings", async () => {
    const { url, requests } = await serve(() => [200, { data: [{}] }]);
    const db = { adapter: "http", url: "${env:UNSET}", select: "data", headers: { "x-a": "b" } };
    expect(await decide(rulesWith(db, { path: "/{value}" }), ["--source", `db=${url}`])).toBe(
      "allow",
    );
    expect(requests[0].headers["x-a"]).toBe("b");
  });
});
