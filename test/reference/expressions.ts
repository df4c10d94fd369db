// Random well-typed trees. A scope is a list of `[type, tree]`: the names that may be used.
import * as fc from "fast-check";
import { literals, number, paths, text, textFrom, weighted, zones } from "./literals.js";

const name = (one) => ["name", one];
const field = (from, key) => ["field", from, key];
const named = (type, ...names) => names.map((one) => [type, name(one)]);
const context = (key) => field(name("ctx"), key);

export const inputs = [
  ...named("number", "n", "m", "i"),
  ...named("text", "s", "t", "numeral"),
  ...named("bool", "b"),
  ...named("numbers", "ns"),
  ...named("texts", "ss"),
  ...named("item", "item"),
  ...named("items", "items", "more"),
  ["number", field(name("args"), "n")],
  ["text", ["index", name("args"), text("s")]],
  ["number", context("limit")],
  ["text", context("role")],
  ["bool", context("admin")],
  ["time", name("now")],
  ["time", ["timestamp", name("when")]],
  ["duration", ["duration", name("wait")]],
];

const ELEMENT = { numbers: "number", texts: "text", items: "item", rows: "row" };
const SCALARS = ["number", "number", "text", "bool", "time", "duration"];
const ORDER = ["<", "<=", ">", ">="];
const PARTS = ["getHours", "getMinutes", "getSeconds", "getMilliseconds"];
const DATE_PARTS = [
  "getFullYear",
  "getMonth",
  "getDate",
  "getDayOfMonth",
  "getDayOfYear",
  "getDayOfWeek",
];

const pick = (values) => fc.constantFrom(...values);
const position = weighted([5, pick([0, 0, 1, 1, 2].map(number))], [1, fc.constant(name("i"))]);
const zone = fc.oneof(zones.map(text), fc.constant(name("zone")));
const path = fc.oneof(paths.map(text), fc.constant(name("path")));
const patterns = textFrom("^a", "b$", "^.$", "^[a-b,]*$", "\\d+", "😀|é", "^[^a]{2}");
const optional = pick(
  [name("n"), name("s"), name("ss"), name("item"), field(name("item"), "sku"), context("role")].map(
    (one) => (one[0] === "name" ? field(name("args"), one[1]) : one),
  ),
);

/** Each operand is a type or an arbitrary. */
const op =
  (kinds, ...operands) =>
  (scope, depth) =>
    fc.tuple(
      pick([kinds].flat()),
      ...operands.map((one) => (typeof one === "string" ? expression(one, scope, depth) : one)),
    );

const macro =
  (kinds, list, variables, ...bodies) =>
  (scope, depth) => {
    const types =
      list === "map"
        ? ["text", "number"].slice(0, variables)
        : ["number", ELEMENT[list]].slice(-variables);
    const names = types.map((_, i) => `${"xy"[i]}${scope.length}`);
    const bound = types.map((type, i) => [type, name(names[i])]);
    const inner = [...scope, ...bound, ...bound, ...bound, ...bound];
    return fc.tuple(
      fc.constant("macro"),
      pick([kinds].flat()),
      expression(list, scope, depth),
      fc.constant(names),
      ...bodies.map((type) => expression(type, inner, depth)),
    );
  };

const column = (key) => (scope, depth) =>
  expression("row", scope, depth).map((row) => field(row, key));
const chain = (type) => (scope, depth) =>
  op(
    "chain",
    type,
    pick(ORDER),
    type,
    pick(ORDER),
    type,
  )(scope, depth).filter(([, , , middle]) => !middle.flat(Infinity).includes("chain"));
const key = (value) => fc.constant(value);
const entries = (scope, depth) =>
  fc
    .uniqueArray(
      fc.tuple(
        pick(["a", "b", "", "constructor", "__proto__"]),
        expression("number", scope, depth),
      ),
      { minLength: 1, maxLength: 3, selector: ([one]) => one },
    )
    .map((all) => ["object", ...all]);
const lists = (list, element) => [
  op("list", element, element),
  op("list", element, element, element),
  op("+", list, list),
  op("?", "bool", list, list),
  macro("filter", list, 1, "bool"),
  macro("map", "items", 1, element),
  macro("map", "numbers", 1, "bool", element),
  macro("map", "texts", 1, element),
  op("unique", list),
];
const TESTS = ["all", "exists", "exists_one"];

const productions = {
  bool: [
    ...SCALARS.flatMap((type) => [op(["==", "!="], type, type), op(ORDER, type, type)]),
    ...["numbers", "texts", "map"].map((type) => op(["==", "!="], type, type)),
    ...[1, 2, 3].flatMap(() => [
      op(["&&", "and"], "bool", "bool"),
      op(["||", "or"], "bool", "bool"),
      op(["!", "not"], "bool"),
    ]),
    op("?", "bool", "bool", "bool"),
    chain("number"),
    chain("time"),
    op(["in", "not in"], "number", "numbers"),
    op(["in", "not in"], "text", "texts"),
    op(["in", "not in"], "text", "map"),
    op(["==", "!="], fc.constant(name("unit")), textFrom("a", "b")),
    op(["startsWith", "endsWith", "contains"], "text", "text"),
    op("matches", "text", patterns),
    op("under", path, path),
    op("bool", fc.constant(name("s"))),
    op("has", optional),
    op("isNull", optional),
    op("has", "sku"),
    op(["==", "!="], "unit", textFrom("a", "b")),
    op("&&", "unique", "bool"),
    op("!", "unique"),
    ...["numbers", "texts", "items", "map"].flatMap((list) => [
      macro(TESTS, list, 1, "bool"),
      macro(TESTS, list, 2, "bool"),
    ]),
  ],
  number: [
    op(["+", "-"], "number", "number"),
    op(["+", "-"], "number", "number"),
    op("*", "number", "number"),
    op(["/", "%"], "number", "number"),
    op(["/", "%"], "number", "number"),
    op(["negate", "abs", "round", "int", "double"], "number"),
    op("round", "number", position),
    op(["min", "max"], "number", "number"),
    op(["sum", "min", "max", "size"], "numbers"),
    op(["int", "double"], fc.constant(name("numeral"))),
    op("int", "time"),
    op("size", "text"),
    op("size", "map"),
    op(["indexOf", "lastIndexOf"], "text", "text"),
    op(["indexOf", "lastIndexOf"], "text", "text", position),
    op("index", "numbers", position),
    op("index", "map", fc.constant(name("s"))),
    op("field", "item", key("price")),
    op([...PARTS, ...DATE_PARTS], "time"),
    op([...PARTS, ...DATE_PARTS], "time", zone),
    op(PARTS, "duration"),
    op("?", "bool", "number", "number"),
    macro("count", "texts", 1, "bool"),
    macro("count", "numbers", 2, "bool"),
    macro("find", "numbers", 1, "bool"),
  ],
  text: [
    op("+", "text", "text"),
    op(["lowerAscii", "upperAscii", "trim", "reverse", "strings.quote"], "text"),
    op(["charAt", "substring"], "text", position),
    op("substring", "text", position, position),
    op("replace", "text", "text", "text"),
    op("replace", "text", "text", "text", position),
    op("join", "texts"),
    op("join", "texts", "text"),
    op("index", "texts", position),
    op("field", "item", key("sku")),
    op("?", "bool", "text", "text"),
    ...["number", "bool", "time", "duration"].map((type) => op("string", type)),
    op("format", textFrom("%s: %.2f", "%s%%%f", "%s%.0f"), "pair"),
  ],
  unique: [op("isUnique", "numbers"), op("isUnique", "texts")],
  sku: [op("field", "item", key("sku"))],
  unit: [op("field", "item", key("unit"))],
  pair: [op("list", "text", "number")],
  time: [
    op(["+", "-"], "time", "duration"),
    op("+", "duration", "time"),
    op("?", "bool", "time", "time"),
    op("timestamp", fc.constant(name("i"))),
  ],
  duration: [
    op(["+", "-"], "duration", "duration"),
    op("-", "time", "time"),
    op("negate", "duration"),
  ],
  numbers: [...lists("numbers", "number"), macro("map", "map", 1, "number")],
  texts: [
    ...lists("texts", "text"),
    op("split", "text", "text"),
    op("split", "text", "text", position),
    op("field", "item", key("tags")),
    macro("filter", "map", 1, "bool"),
  ],
  map: [entries],
  item: [
    op("index", "items", position),
    macro("find", "items", 1, "bool"),
    op("?", "bool", "item", "item"),
  ],
  items: [
    macro("filter", "items", 1, "bool"),
    op("+", "items", "items"),
    op("list", "item", "item"),
    op("?", "bool", "items", "items"),
  ],
  row: [op("index", "rows", fc.constant(number(0)))],
  rows: [macro("filter", "rows", 1, "bool")],
  ...Object.fromEntries(["amount", "name", "flag", "at"].map((one) => [one, [column(one)]])),
};

/** Added where the scope has rows. The types named here are columns. */
const fromSource = {
  bool: [
    op(["==", "!=", ...ORDER], "amount", "number"),
    op(["==", "!=", ...ORDER], "time", "at"),
    op(["==", "!="], "name", "text"),
    op(["==", "!="], "number", "name"),
    op(["==", "!="], "amount", "text"),
    op(["==", "!="], "flag", "bool"),
    op(["in", "not in"], "amount", "numbers"),
    op(["in", "not in"], "name", "texts"),
    op(["&&", "||"], "flag", "bool"),
    op("!", "flag"),
    op("isNull", "name"),
    macro(TESTS, "rows", 1, "bool"),
    macro(TESTS, "rows", 1, "bool"),
  ],
  number: [
    op("*", "amount", "number"),
    op("double", "name"),
    op("size", "rows"),
    op(DATE_PARTS, "at"),
  ],
  text: [op("trim", "name")],
};

export function expression(type, scope, depth) {
  const names = scope.filter(([one]) => one === type).map(([, tree]) => tree);
  const leaves = [
    ...(names.length ? [[2, pick(names)]] : []),
    ...(literals[type] ? [[1, literals[type]]] : []),
  ];
  const hasRows = scope.some(([one]) => one === "rows");
  const all = [...productions[type], ...((hasRows && fromSource[type]) || [])];
  const inner = pick(all).chain((production) => production(scope, depth - 1));
  if (leaves.length === 0) return inner;
  return depth <= 0
    ? weighted(...leaves)
    : weighted(...leaves, [literals[type] ? 4 * depth : depth, inner]);
}
