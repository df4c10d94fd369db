// A credential reaches neither the generated module nor a diagnostic.
import { describe, expect, test } from "vitest";
import { codesOf } from "../support/rules.js";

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
    http({ url: "https://api.example?auth=abc" }),
    mcp({ endpoint: "http://sk_live_abc@api.example:8080" }),
    mcp({ arguments: { id: "{value}", login: { api_key: "abc" } } }),
    ...["X-Auth", "X-Auth-Key", "Private-Key", "Authentication", "X-App-Key", "X-JWT"].map(header),
  ])("is refused in %j", (source) => expect(codes(source)).toEqual(["literal_secret"]));

  test("is refused in a check's path", () => {
    expect(codes(http(), { path: "/{value}?api_key=abc" })).toEqual(["literal_secret"]);
    expect(codes(http(), { path: "/keys?api_key={value}&key=name&token=ETH" })).toEqual([]);
  });

  test.each([
    http({ url: "https://app:${env:P}@api.example" }),
    http({ url: "https://${env:T}:@api.example" }),
    http({ url: "https://api.example/@me?sort_key=a&author=b@c" }),
    mcp({ arguments: { key: "status", token: "ETH", max_tokens: 5, api_key: "{value}" } }),
    { adapter: "postgres", url: "postgres://app@db:5432/shop" },
    ...["Idempotency-Key", "X-Auth-Email", "X-Author", "sort_key", "X-Bypass"].map(header),
  ])("is not seen in %j", (source) => expect(codes(source)).toEqual([]));
});
