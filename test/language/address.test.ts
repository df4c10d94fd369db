import { domain, host, under } from "../../runtime/language/address.js";
import { ERROR, table } from "./table.js";

table("host", host, [
  ["HTTPS://Shop.Example:444/a", "shop.example"],
  ["https://a.example:x@b.example", "b.example"],
  ["https://a.example\\@b.example", "a.example"],
  ["https://a.example#@b.example", "a.example"],
  [`https://a.example/${"a".repeat(4000)}`, "a.example"],
  ["https://bücher.example", "xn--bcher-kva.example"],
  ["http://0xc0.0.2.1", "192.0.2.1"],
  ["http://[2001:DB8:0::1]:80", "[2001:db8::1]"],
  ["ssh://git@B%61d.example/repo", "bad.example"],
  ["ssh://bücher.example", "xn--bcher-kva.example"],
  ["ssh://0xc0.0.2.1", "192.0.2.1"],
  ...[
    "a.example",
    "//a.example",
    "mailto:x@a.example",
    "file:///a",
    "https://a.example./",
    "ssh://a.example%2e",
    `https://${"a".repeat(4000)}.example`,
    "ssh://a.example%2f.b.example",
  ].map((url) => [url, ERROR]),
]);

table("domain", domain, [
  ["First.Last+tag@Mail.Example", "mail.example"],
  ["x@bücher.example", "xn--bcher-kva.example"],
  ...[
    "a.example",
    "@a.example",
    "x@a.example@b.example",
    "X <x@a.example>",
    '"x@b.example"@a.example',
    "x@a.example\n",
    "x@a.example.",
    "x@ａ.example",
    "=?utf-8?q?x=40b.example?=@a.example",
    "x@[192.0.2.1]",
    "x%b.example@a.example",
    "b.example!x@a.example",
    "@a.example".padStart(255, "x"),
  ].map((email) => [email, ERROR]),
]);

table("under", under, [
  ["/data", "/data/", true],
  ["//data/./a//b", "/data", true],
  ["/../data/a", "/data", true],
  ["/data/..a", "/data", true],
  ["/any", "/", true],
  ["/data/a/../../b", "/data", false],
  ["/data/./../b", "/data", false],
  ["/database", "/data", false],
  ["/Data/a", "/data", false],
  ["/", "/data", false],
  ["/data/a", "data", ERROR],
  ...["", "~/a", "/data/a\0", "/data/..\\b", "/data/a\\..", "/data/a\\..\\..\\b"].map((path) => [
    path,
    "/data",
    ERROR,
  ]),
]);
