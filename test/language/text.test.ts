import { format } from "../../runtime/language/format.js";
import { compile } from "../../runtime/language/pattern.js";
import * as text from "../../runtime/language/text.js";
import { ERROR, table } from "./table.js";

table("charAt", text.charAt, [
  ["😀é", 1, "é"],
  ["é😀", 1, "😀"],
  ["\uffffa", 1, "a"],
  ["😀", 1, ""],
  ["😀", 2, ERROR],
  ["ab", -1, ERROR],
  ["ab", 0.5, ERROR],
]);
table("indexOf", text.indexOf, [
  ["😀a😀a", "a", 1],
  ["😀a😀a", "a", 2, 3],
  ["ab", "", 2, 2],
  ["ab", "a", 0],
  ["ab", "c", -1],
  ["ab", "a", 3, ERROR],
]);
table("lastIndexOf", text.lastIndexOf, [
  ["😀a😀a", "a", 3],
  ["😀a😀a", "a", 2, 1],
  ["😀", "", 1],
  ["ab", "a", -1, ERROR],
]);
table("substring", text.substring, [
  ["a😀bc", 1, 3, "😀b"],
  ["a😀", 2, ""],
  ["abc", 2, 1, ERROR],
  ["abc", 0, 4, ERROR],
]);
table("lowerAscii", text.lowerAscii, [["ÀB\u212a", "Àb\u212a"]]);
table("upperAscii", text.upperAscii, [["straße ı", "STRAßE ı"]]);
table("trim", text.trim, [
  ["\u0085\u3000 a b\t\n", "a b"],
  ["\ufeffa\u200b", "\ufeffa\u200b"],
]);
table("reverse", text.reverse, [["a😀b", "b😀a"]]);
table("split", text.split, [
  ["a,,b", ",", ["a", "", "b"]],
  ["a,b,c", ",", 2, ["a", "b,c"]],
  ["a,b", ",", 0, []],
  ["a,b", ",", 5, ["a", "b"]],
  ["", ",", [""]],
  ["a😀", "", ["a", "😀"]],
]);
table("replace", text.replace, [
  ["a.a.a", ".", "$&", "a$&a$&a"],
  ["aaa", "a", "b", 2, "bba"],
  ["aaa", "a", "b", 0, "aaa"],
  ["a😀", "", "-", "-a-😀-"],
  ["", "", "-", "-"],
  ["", "a", "-", ""],
]);
table("join", text.join, [
  [["a", "b"], "ab"],
  [["a", null], ",", ERROR],
]);
table("quote", text.quote, [
  ['\x07"é\\\n', '"\\a\\"é\\\\\\n"'],
  ["\b\f\r\t\v", '"\\b\\f\\r\\t\\v"'],
]);

table("format", format, [
  ["%d%% of %s", [15, "it"], "15% of it"],
  ["%.1f %.1f %.0f", [0.25, 0.35, 2.5], "0.2 0.4 2"],
  ["%f", [2n ** 53n + 1n], "9007199254740993.000000"],
  ["%.2e", [0.0012345], "1.23e-03"],
  ["%.0e", [1e10], "1e+10"],
  ["%x", ["\n"], "0a"],
  ["%b %b %o %x %X", [6, false, 64, -255, "é"], "110 0 100 -ff C3A9"],
  ["%s", [{ b: [1e-7, true], a: "x" }], "{a: x, b: [0.0000001, true]}"],
  ["%s", [[null]], true, "[null]"],
  ["%s", [null], ERROR],
  ["%s", [{ a: null }], ERROR],
  ["%s", [new Map()], ERROR],
  ["%s %s", ["a"], ERROR],
  ["%s %s", [null], true, ERROR],
  ["%s", ["a", "b"], ERROR],
  ["%d", ["1"], ERROR],
  ["%b", ["1"], ERROR],
  ["%x", [1.5], ERROR],
  ["%q", ["a"], ERROR],
  ["100%", [], ERROR],
]);

table("a pattern", (pattern, value) => compile(pattern).test(value), [
  ["b", "abc", true],
  ["^a$", "a\n", false],
  ["^b", "a\nb", false],
  ["^.$", "😀", true],
  ["^.$", "\n", false],
  ["\\d", "١", false],
  ["(?i)^é\\pL$", "Éß", true],
  ["^(a+)+$", `${"a".repeat(64)}!`, false],
]);
