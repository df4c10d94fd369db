// What YAML would silently cut, retype or drop, and the ordinary habits that must keep working.
import { describe, expect, test } from "vitest";
import { codesOf, diagnosticsOf, railOf, verdict } from "../support/rules.js";
import { cli, folderWith, jsonLines } from "../support/scratch.js";

const tool = (lines) => `tools:\n  t:\n${lines.replace(/^/gm, "    ")}\n`;
const policy = (text) => tool(`args:\n  amount:\n    policy: ${text}`);
const check = (lines) =>
  tool(
    `args:\n  id:\n    ground:\n      checks:\n        - source: db\n${lines.replace(/^/gm, " ".repeat(10))}`,
  );
const value = (text) => check(`match:\n  - column: a\n    value: ${text}`);
const placesOf = (rules) => diagnosticsOf(rules).map((d) => `${d.code} ${d.line}:${d.column}`);

async function decide(rules, args, stored) {
  const rail = await railOf(rules, { sources: { db: async () => [{ a: stored }] } });
  return verdict(await rail.decide("t", args));
}

describe("tags", () => {
  test.each(["! (amount > 200)", "! blocked", "!blocked && amount < 5", "!x", "!!str true"])(
    "policy: %s",
    (text) => expect(placesOf(policy(text))).toEqual([expect.stringMatching(/^yaml_tag 5:1[78]$/)]),
  );

  test("a `!` that touches its parenthesis is told to use quotes", () => {
    expect(diagnosticsOf(policy("!(amount > 200)"))).toMatchObject([
      { severity: "error", line: 5, message: expect.stringContaining("in quotes") },
    ]);
  });

  test("on a key or a map", () => {
    expect(codesOf("tools:\n  ! t: {}\n")).toEqual(["yaml_tag"]);
    expect(codesOf("tools: !!map {}\n")).toEqual(["yaml_tag"]);
  });

  test.each(['"! (amount > 200)"', "not amount > 200"])("%s keeps its negation", async (text) => {
    expect(await decide(policy(text), { amount: 201 })).toBe("hold: policy_failed");
  });
});

describe("comments in text", () => {
  const query = "\n  SELECT a FROM t -- live only\n  WHERE id = %(value)s";

  test.each([">-", ">", ""])("a SQL comment after `query: %s` would swallow the WHERE", (style) => {
    expect(placesOf(check(`query: ${style}${query}`))).toEqual(["folded_comment 9:33"]);
  });

  test("so would an expression's", () => {
    expect(codesOf(policy(">-\n      amount > 0 // no gifts\n      && amount < 5"))).toEqual([
      "folded_comment",
    ]);
  });

  test("literal text and block comments are safe", () => {
    expect(codesOf(check(`query: |${query}`))).toEqual([]);
    expect(codesOf(check("query: >-\n  SELECT a /* live */ FROM t\n  WHERE id = :value"))).toEqual(
      [],
    );
  });

  test.each([
    [tool("write:\n  preview: Refund order #{order_id}"), "yaml_cut_text 4:29"],
    [check("query: SELECT j #>> '{a}' FROM t"), "yaml_cut_text 8:31"],
    [policy('amount == "a #1"'), "yaml_cut_text 5:30"],
    [value("#123"), "empty_value 10:19"],
  ])("` #` cuts %s", (rules, place) => {
    expect(placesOf(rules)).toEqual([place]);
    expect(diagnosticsOf(rules)[0].message).toContain("in quotes");
  });

  const flow = (...lines) =>
    check(`match:\n  - column: a\n    op: not_in\n    value: ${lines.join("\n      ")}`);

  test.each([
    [["[", "#general,", "random ]"], "12:21"],
    [["[ #general,", "random ]"], "11:28"],
    [["[ random, #general", "]"], "11:36"],
    [["[ random,", "#general", "]"], "12:21"],
    [['[ "random" #general', "]"], "11:37"],
    [["[ random #general", "]"], "11:35"],
  ])("`#` cuts an entry from %j", (lines, place) => {
    expect(placesOf(flow(...lines))).toEqual([`yaml_cut_text ${place}`]);
  });

  test("and from a map in braces", () => {
    expect(placesOf("tools: {\n  #t: { policy: false },\n  }\n")).toEqual(["yaml_cut_text 2:3"]);
  });

  test("comments in and around brackets are otherwise fine", () => {
    const rules = flow("[ # channels", "#", "# general,", '"#a [", b ] #note', "#note");
    expect(codesOf(`#note [\n${rules}#note\n`)).toEqual([]);
  });

  test("a spaced `#` starts an ordinary comment", async () => {
    expect(await decide(policy('amount == "a" # b'), { amount: "a" })).toBe("allow");
  });
});

describe("scalars", () => {
  test.each(["007", "1e3", "0x1F", "0o17", "+4915112345", "12e345", ".nan", ".inf"])(
    "%s needs quotes",
    async (text) => {
      expect(placesOf(value(text))).toEqual(["yaml_retyped 10:26"]);
      expect(await decide(value(`"${text}"`), { id: "x" }, text)).toBe("allow");
    },
  );

  test("plain decimals are numbers, and keep every digit", async () => {
    expect(await decide(value("1.10"), { id: "x" }, 1.1)).toBe("allow");
    const id = value("9007199254740993");
    expect(await decide(id, { id: "x" }, 9007199254740993n)).toBe("allow");
    expect(await decide(id, { id: "x" }, 9007199254740992n)).toBe("block: grounding_failed");
  });

  test.each(["no", "on", "2024-03-01", "12:30"])("%s is text, even in YAML 1.1", async (text) => {
    expect(await decide(value(text), { id: "x" }, text)).toBe("allow");
    expect(await decide(`%YAML 1.1\n---\n${value(text)}`, { id: "x" }, text)).toBe("allow");
  });

  test.each([
    [tool("write:\n  preview: {order_id} refunded"), "yaml_syntax"],
    [tool("write:\n  preview: {order_id}"), "invalid_value"],
    [policy('"a" == amount'), "yaml_syntax"],
    [policy('amount == "a: b"'), "yaml_syntax"],
  ])("%s is told to use quotes", (rules, code) => {
    expect(diagnosticsOf(rules)).toMatchObject([
      { code, message: expect.stringContaining("in quotes") },
    ]);
  });
});

describe("structure", () => {
  test.each([
    ["a repeated key", "tools:\n  t: {}\n  t: {}\n", "duplicate_key 3:3"],
    ["a number and its text as keys", 'tools:\n  1: {}\n  "1": {}\n', "duplicate_key 3:3"],
    ["an alias as a key", "x-a: &a t\ntools:\n  t: {}\n  *a : {}\n", "yaml_syntax 4:3"],
    ["a tab", "tools:\n\tt: {}\n", "yaml_syntax 2:1"],
    ["a second document", "tools: {}\n---\ntools: {}\n", "yaml_syntax 2:1"],
    ["an empty file", "", "missing_key 1:1"],
    ["only a comment", "# rules\n", "missing_key 1:1"],
    ["an empty tool", "tools:\n  t:\n", "empty_value 2:3"],
    ["a dedented policy", tool("args:\n  amount:\npolicy: amount < 5"), "empty_value 4:7"],
    ["an alias without an anchor", "tools: *all\n", "yaml_syntax 1:8"],
    ["an alias inside its anchor", "x-a: &a [*a]\ntools: {}\n", "yaml_syntax 1:10"],
  ])("%s", (_, rules, place) => expect(placesOf(rules)).toEqual([place]));

  test("`__proto__` and `constructor` are only names", async () => {
    const rail = await railOf(
      "unruled: hold\ntools:\n  __proto__: { policy: { expr: false, on_fail: block } }\n",
    );
    expect(verdict(rail.decide("__proto__", {}))).toBe("block: policy_failed");
    expect(rail.decide("constructor", {})).toMatchObject({ outcome: "hold", covered: false });
    expect(codesOf(tool("__proto__: { policy: false }"))).toEqual(["unknown_key"]);
  });

  test("a byte-order mark and CRLF change nothing", async () => {
    const saved = (rules) => `\ufeff${rules.replaceAll("\n", "\r\n")}`;
    const cwd = folderWith({
      "good.yaml": saved(policy("amount < 5")),
      "bad.yaml": saved("tools: 5\n"),
    });
    const input = '{"tool":"t","args":{"amount":4}}\n{"tool":"t","args":{"amount":5}}\n';
    const { stdout } = await cli(["decide", "good.yaml"], { cwd, input });
    expect(jsonLines(stdout).map(({ outcome }) => outcome)).toEqual(["allow", "hold"]);
    expect((await cli(["compile", "bad.yaml"], { cwd })).stderr).toContain("bad.yaml:1:8");
  });
});

describe("anchors and merges", () => {
  const base =
    "x-base: &base\n  args: &args\n    amount: &amount\n      policy: amount < 5\n      ground: { checks: [source: db] }\n";

  test.each([
    ["<<: *base\nkind: read"],
    ["<<: *base\nargs:\n  <<: *args\n  note: { type: string }"],
  ])("%j inherits the rules", async (lines) => {
    expect(await decide(base + tool(lines), { amount: 5 })).toBe("hold: policy_failed");
  });

  test.each([
    ["<<: *base\nargs:\n  note: { type: string }"],
    ["<<: [{ args: {} }, *base]"],
    ["args:\n  amount:\n    <<: *amount\n    ground: { checks: [source: other] }"],
  ])("%j would drop merged rules", (lines) => {
    expect(codesOf(base + tool(lines))).toEqual(["merge_drops_rules"]);
  });

  test("an anchor may be used hundreds of times", () => {
    const tools = Array.from({ length: 300 }, (_, i) => `  t${i}: *base\n`).join("");
    expect(codesOf(`${base}tools:\n${tools}`)).toEqual([]);
  });

  test("aliases that multiply are refused", () => {
    const levels = Array.from(
      { length: 30 },
      (_, i) => `x-${i + 1}: &a${i + 1} [*a${i}, *a${i}]\n`,
    );
    expect(codesOf(`x-0: &a0 x\n${levels.join("")}tools: {}\n`)).toEqual(["file_too_large"]);
  });

  test("20,000 levels are refused by name", () => {
    const messages = diagnosticsOf(`x-a: ${"[".repeat(20_000)}${"]".repeat(20_000)}\ntools: {}\n`);
    expect(messages).toMatchObject([{ message: expect.stringContaining("100 levels") }]);
  });
});

test.each([
  ["tools:\n  t:\n    kind: read\n    # limit\r    policy: 1 > 2\n", "lone carriage return", 4, 12],
  ["t\0o\0o\0l\0s\0:\0", "NUL", 1, 2],
  ["unruled:\u00a0block\ntools: {}\n", "no-break space", 1, 9],
])("a character that cannot be seen is named in %j", (text, name, line, column) => {
  expect(diagnosticsOf(text)).toMatchObject([
    { message: expect.stringContaining(name), line, column },
  ]);
});
