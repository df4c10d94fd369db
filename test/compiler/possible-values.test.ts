import { expect, test } from "vitest";
import { diagnosticsOf } from "../support/rules.js";

const impossible = (policy, more) =>
  diagnosticsOf({ tools: { t: { args: { s: {} }, policy, ...more } } })
    .filter(({ code }) => code === "impossible_value")
    .map(({ message }) => message);

test.each([
  ['domain(s) not in ["ok.example", "Rival.example"]', "Write `rival.example`."],
  ['domain(s) != "@rival.example"', "Write `rival.example`."],
  ['"münchen.example" != domain(s)', "Write `xn--mnchen-3ya.example`."],
  ['domain(s) != "*.rival.example"', "For subdomains"],
  ['host(s) != "https://rival.example/"', "Write `rival.example`."],
  ['host(s) != "rival.example:8443"', "Write `rival.example`."],
  ['host(s) != "::1"', "a bare name"],
  ['!host(s).endsWith(".Rival.example")', "lower case"],
  ['!domain(s).contains("@rival")', "a bare name"],
  ['s.lowerAscii() != "Root"', "Write `root`."],
  ['!s.upperAscii().startsWith("drop")', "Write `DROP`."],
  ["now.getDayOfWeek() not in [6, 7]", "Sunday is 0"],
  ['now.getMonth("Europe/Paris") != 12', "January is 0"],
  ["now.getHours() != 24", "Midnight is 0"],
])("%s would stop nothing, and does not compile", (policy, help) => {
  expect(impossible(policy)).toEqual([expect.stringContaining(help)]);
});

test("that also holds through `let`", () => {
  const names = { rivals: '["Rival.example"]', where: "domain(s)" };
  expect(impossible("where not in rivals", { let: names })).toHaveLength(1);
});

test.each([
  'host(s) in ["a.example", "xn--mnchen-3ya.example", "127.0.0.1", "[::1]", "localhost", "a_b.example"]',
  'host(s).endsWith(".example") && host(s).startsWith("[fe80:")',
  's.lowerAscii() == "É-1"',
  "now.getDayOfWeek() in [0, 6] && now.getMonth() == 11 && now.getHours() < 24",
  "duration(s).getHours() == 48",
])("%s compiles", (policy) => {
  expect(impossible(policy)).toEqual([]);
});
