import { as, contains, equal, order, Stored } from "./compare.js";
import { Decimal } from "./decimal.js";
import { textFunctions } from "./text.js";
import { Duration, SECOND, Time } from "./time.js";
import { carried, fail, Invalid, read } from "./values.js";

const bare = (value) => (value instanceof Stored ? (value.value ?? fail()) : value);
const taking =
  (type, work) =>
  (...operands) =>
    work(...operands.map((operand) => as(type, operand)));
const withoutRepeats = (list) =>
  list.map(read).filter((a, i) => list.findIndex((b) => equal(a, b)) === i);

function plus(a, b) {
  if (typeof a === "string") return a + b;
  if (Array.isArray(a)) return [...carried(a), ...carried(b)];
  if (a instanceof Decimal) return a.plus(b);
  return new (a instanceof Time || b instanceof Time ? Time : Duration)(a.nanos + b.nanos);
}

function minus(a, b) {
  if (a instanceof Decimal) return a.plus(b.negated());
  return new (a instanceof Time && b instanceof Duration ? Time : Duration)(a.nanos - b.nanos);
}

function extreme(direction, operands) {
  const list = operands.flat().map(read);
  return list.sort((a, b) => direction * order(a, b))[0] ?? fail();
}

function index(from, key) {
  if (from instanceof Map) return from.get(key) ?? fail();
  const element = from[String(key)];
  if (element instanceof Invalid ? element.raw !== undefined : element !== undefined)
    return element;
  return from.code ? fail(from.code) : fail("evaluation_error", "invalid_argument");
}

function double(value) {
  if (typeof value === "string") return Decimal.parse(value);
  return value instanceof Decimal ? value : fail();
}

function bool(text) {
  if (/^(true|True|TRUE|t|T|1)$/.test(text)) return true;
  return /^(false|False|FALSE|f|F|0)$/.test(text) ? false : fail();
}

const accessors = Object.keys(new Time(0n).parts()).map((name) => [
  name,
  (value, zone) => new Decimal(as(Time, value).parts(zone)[name]),
]);

/** Everything that evaluates all its operands, from left to right. */
export const functions = {
  ...Object.fromEntries(
    Object.entries(textFunctions).map(([name, work]) => [name, taking(String, work)]),
  ),
  ...Object.fromEntries(accessors),
  "==": equal,
  "!=": (a, b) => !equal(a, b),
  "<": (a, b) => order(a, b) < 0,
  "<=": (a, b) => order(a, b) <= 0,
  ">": (a, b) => order(a, b) > 0,
  ">=": (a, b) => order(a, b) >= 0,
  in: (a, b) => contains(b, a),
  "not in": (a, b) => !contains(b, a),
  "!": taking(Boolean, (a) => !a),
  not: taking(Boolean, (a) => !a),
  "+": plus,
  "-": minus,
  "*": taking(Decimal, (a, b) => a.times(b)),
  "/": taking(Decimal, (a, b) => a.over(b)),
  "%": taking(Decimal, (a, b) => a.remainder(b)),
  negate: (a) => (a instanceof Decimal ? a.negated() : new Duration(-a.nanos)),
  abs: taking(Decimal, (a) => a.abs()),
  round: (a, places) =>
    Math.abs(places?.whole()) > 1000 ? fail() : a.rounded(places?.whole() ?? 0),
  sum: (list) => list.map(read).reduce(plus, new Decimal(0)),
  min: (...operands) => extreme(1, operands),
  max: (...operands) => extreme(-1, operands),
  int: (a) => new Decimal(a instanceof Time ? a.seconds : double(a).truncated()),
  double: (a) => double(bare(a)),
  string: String,
  bool,
  timestamp: (a) => (typeof a === "string" ? Time.parse(a) : new Time(BigInt(a.whole()) * SECOND)),
  duration: Duration.parse,
  size: (a) => new Decimal([...a].length),
  join: (list, separator = "") => list.map(read).join(separator),
  unique: withoutRepeats,
  isUnique: (list) => withoutRepeats(list).length === list.length,
  list: (...elements) => elements.map(carried),
  index,
};
