// A credential reaches neither the generated module nor a diagnostic.
import { describe, expect, test } from "vitest";
import { renderGithub, renderText, toPlain } from "../../compiler/diagnostics/render.js";
import { check, codesOf } from "../support/rules.js";

describe("a literal credential", () => {
  const codes = (s, check) => {
    const checks = [{ source: "s", ...check }];
    return codesOf({
      sources: { s },
      tools: check ? { t: { args: { id: { ground: { checks } } } } } : {},
    });
  };
  const http = (more) => ({ adapter: "http", url: "https://api.example", ...more });
  const mcp = (more) => ({ adapter: "mcp", endpoint: "https://api.example", tool: "t", ...more });
  const header = (name) => http({ headers: { [name]: "abc" } });

  test.each([
    http({ url: "https://sk_live_abc:@api.example/v1" }),
    http({ url: "https://sk_live_abc@api.example/v1" }),
    http({ url: "https://sk_live_abc@${env:HOST}" }),
    http({ url: "https://me@corp.example:abc@api.example" }),
    http({ url: "https://me:@abc@api.example" }),
    http({ url: "https://me:a/bc@api.example" }),
    http({ url: "https://sk_live_abc@api.example:${env:PORT}/a@b" }),
    http({ url: "https://api.example?auth=abc" }),
    mcp({ endpoint: "http://sk_live_abc@api.example:8080" }),
    mcp({ arguments: { id: "{value}", login: { api_key: "abc" } } }),
    ...["X-Auth", "X-Auth-Key", "Private-Key", "Authentication", "X-App-Key", "X-JWT"].map(header),
  ])("is refused in %j", (source) => expect(codes(source)).toEqual(["literal_secret"]));

  test("is refused in a check's path", () => {
    expect(codes(http(), { path: "/{value}?api_key=abc" })).toEqual(["literal_secret"]);
    expect(codes(http(), { path: "/keys?api_key={value}&key=name&token=ETH" })).toEqual([]);
  });

  test.each(["api_key", "user[password]", "password2", "Authorization"])("is named: %s", (name) => {
    const checks = [{ source: "s", path: `/{value}?a=b&${name}=abc` }];
    for (const rules of [
      { tools: { t: { args: { id: { ground: { checks } } } } } },
      { sources: { s: mcp({ arguments: { [name]: "abc" } }) }, tools: {} },
    ])
      expect(check(rules).diagnostics[0].message).toContain(`\`${name}\` names a credential`);
  });

  test.each([
    ["authorization_status", "approved"],
    ["has_password", "true"],
    ["passwordless", "yes"],
    ["min_password_length", 8],
  ])("is not seen in the filter %s", (name, value) => {
    expect(codes(http(), { path: `/{value}?${name}=${value}` })).toEqual([]);
    expect(codes(mcp({ arguments: { [name]: value } }))).toEqual([]);
  });

  test.each([
    http({ url: "https://app:${env:P}@api.example" }),
    http({ url: "https://${env:T}:@api.example" }),
    http({ url: "http://me@acme.com:${env:K}@api.example" }),
    http({ url: "https://[::1]:8080/u/a@b" }),
    http({ url: "https://api.example/@me?sort_key=a&author=b@c" }),
    mcp({ arguments: { key: "status", token: "ETH", max_tokens: 5, api_key: "{value}" } }),
    { adapter: "postgres", url: "postgres://app@db:5432/shop" },
    ...["Idempotency-Key", "X-Auth-Email", "X-Author", "sort_key", "X-Bypass"].map(header),
  ])("is not seen in %j", (source) => expect(codes(source)).toEqual([]));
});

describe("a diagnostic", () => {
  const source = (...lines) => `sources:\n  s:\n    ${lines.join("\n    ")}\ntools: {}\n`;
  const postgres = (...lines) => source("adapter: postgres", ...lines);
  const http = (...lines) => source("adapter: http", "url: https://api.example", ...lines);
  const mcp = (line) =>
    source("adapter: mcp", "endpoint: https://api.example", "tool: t", "arguments:", line);
  const tool = (...lines) => `tools:\n  t:\n    ${lines.join("\n    ")}\n`;
  const lookup = (more) => tool(`args: { id: { ground: { checks: [{ source: s, ${more} }] } } }`);
  const printed = (rules) =>
    check(rules)
      .diagnostics.flatMap((one) => [
        renderText(one),
        renderGithub(one),
        JSON.stringify(toPlain(one)),
      ])
      .join("\n");

  const values = [
    ...[
      "@",
      "`",
      "%",
      "*",
      "!",
      "&",
      "|",
      ">",
      "#",
      '"',
      "'",
      "[",
      "{",
      "- ",
      "? ",
      "a: ",
      "a #",
      "a,",
      "a}",
      '"\\',
    ].map((lead) => `${lead}HUNTER2`),
    ...[" #prod", ": a", ",HUNTER2", "\r a"].map((tail) => `HUNTER2${tail}`),
    "{HUNTER2}",
    "${P:-HUNTER2}",
    "HUNTER2${env:P} #prod",
    "004711",
    "0x4711",
    "\n        HUNTER2 #prod",
    "a\n\n        HUNTER2: b",
    "a\n    HUNTER2",
  ];

  test.each([
    (value) => postgres("host: h", `password: ${value}`),
    (value) => postgres("host: h", `pasword: ${value}`),
    (value) => postgres(`{ host: h, password: ${value}, prot: 1 }`),
    (value) => `sources:\n  s: {adapter: postgres, host: h, password: ${value}, prot: 1}\n`,
    (value) => http("headers:", `  X-Team: ${value}`),
    (value) => mcp(`  api_key: ${value}`),
    (value) => http(`headers: { Authorization: ${value}, 1: 007 }`),
    (value) => `source:\n  s:\n    adapter: mysql\n    pw: ${value}\n`,
    (value) => `checks:\n  c:\n    password: ${value}\n    source: s\ntools: {}\n`,
    (value) => `x-a: &a ${value}\n${postgres("host: h", "password: *a")}`,
    (value) => lookup(`path: "/{value}", headers: { X-Team: ${value} }`),
    (value) => lookup(`query: "DELETE FROM t", password: ${value}`),
  ])("carries no part of a value, however YAML reads it: %#", (rules) => {
    const leaks = values
      .map((value) => printed(rules(value)))
      .filter((text) => /UNTER2|4711/.test(text));
    expect(leaks).toEqual([]);
  });

  test.each([
    postgres("url: postgres://app:HUNTER2@db/shop #prod"),
    postgres("url: postgres://app:a #HUNTER2@db/shop"),
    postgres("url: postgres://app:a@HUNTER2@db/shop #prod"),
    postgres("url: postgres://app:HUNTER2 #prod"),
    postgres("url: app:HUNTER2@db/shop"),
    postgres("url: host=db password=HUNTER2"),
    postgres("url: Server=db;Pwd=HUNTER2"),
    postgres("url postgres://app:HUNTER2@db/shop"),
    postgres("uri: postgres://app:HUNTER2@db/shop"),
    postgres("url: >-", "  postgres://app:HUNTER2@${HOST}"),
    postgres("host: h", "password:HUNTER2"),
    postgres("host: h", "password HUNTER2"),
    postgres("host: h", "port: none # password: HUNTER2"),
    http("headers:", "  - Bearer HUNTER2", "  - 007 # Authorization: HUNTER2"),
    http("headers: Bearer HUNTER2"),
    source("adapter: htp", "url: https://HUNTER2@api.example #prod"),
    source("adapter: http", "url: https://api.example?a=1&token=HUNTER2 #prod"),
    "sources:\n  s: postgres://app:HUNTER2@db\ntools: {}\n",
    "sources: { postgres://app:HUNTER2@db }\ntools: {}\n",
    "sources: { s: { adapter: mysql, host: h, password:HUNTER2 } }\ntools: {}\n",
    '{"sources":{"s":{"adapter":"mysql","host":"h","password":"HUNTER2"}},"tools":{"t":{"policy":"a >"}}}',
    "password: HUNTER2\ntools: {}\n",
    lookup('path: "/{wrong}?api_key=HUNTER2"'),
    lookup('path: "https://app:HUNTER2@api.example/{value}"'),
  ])("carries no credential from %j", (rules) => {
    expect(printed(rules)).toContain("error");
    expect(printed(rules)).not.toContain("HUNTER2");
  });

  test("nor from a definitions file that is no JSON", () => {
    const { diagnostics } = check("definitions: .env\ntools: {}\n", { ".env": "P=HUNTER2" });
    expect(diagnostics.map(({ message }) => message)).toEqual([
      expect.not.stringContaining("HUNTER2"),
    ]);
  });

  test.each([
    [mcp("  q: {value}"), /`q` must be text.*in quotes/],
    [mcp("  q: [{value}]"), /`q` must be text.*in quotes/],
    [mcp("  q: { status: }"), /`status` has nothing under it/],
    [tool("args:", "  max_tokens: max_tokens < 100"), /`max_tokens` must be a map/],
  ])("names the line's own key in %j", (rules, message) => expect(printed(rules)).toMatch(message));

  test("still names a misspelt key beside a credential", () => {
    const rules = "sources:\n  s: {adapter: postgres, host: h, password: a, prot: 1}\ntools: {}\n";
    expect(printed(rules)).toContain("There is no key `prot` here. Did you mean `port`?");
  });

  test.each([
    [tool("args:", "  token: { policy: token > }"), "token: { policy: token > }"],
    [tool("args:", "  token: { polcy: a }"), "token: { polcy: a }"],
    [
      tool("args:", "  password: # new", "    # long", "    policy: size(value) >"),
      "size(value) >",
    ],
    [tool("args:", "  headers:", "    type: mapp"), "type: mapp"],
    ["tools:\n  reset_password:\n    args:\n      id: { policy: id > }\n", "policy: id >"],
    ["x-a: &a\n  policy: 1 >\ntools:\n  get_token: *a\n", "policy: 1 >"],
    ["checks:\n  token:\n    query: a\n    sourc: s\ntools: {}\n", "sourc: s"],
    [tool("let:", "  token: lower(wrong)"), "token: lower(wrong)"],
    [tool("let: { key: lower(wrong) }"), "key: lower(wrong)"],
    ["context: { token: string, role: strng }\ntools: {}\n", "token: string"],
    [lookup('query: "SELECT 1 FROM t WHERE token=:value", retries: 9'), "token=:value"],
    [lookup('path: "/a?token={value}", retries: 9'), "token={value}"],
    [postgres("host: h", "password: ${env:P} #prod"), "password: ${env:P}"],
    [postgres("url: postgres://app:${env:P}@db/shop #prod"), "app:${env:P}@db"],
    [postgres("host: h", "prot: 1 # the port"), "prot: 1"],
    [http('headers: { Authorization: "Bearer ${T}" }'), "Bearer ${T}"],
    [postgres("password: a", "host: h").replace("tools: {}", "tools: 5"), "tools: 5"],
  ])("keeps the excerpt of %j", (rules, excerpt) => expect(printed(rules)).toContain(excerpt));
});
