import { Decimal } from "./decimal.js";
import { fail, read } from "./values.js";

function position(text, number) {
  const at = number.whole();
  return at < 0 || at > [...text].length ? fail() : at;
}

const cut = (text, start, end) => [...text].slice(start, end).join("");

/** Every position at which `part` starts. */
function places(text, part) {
  return [...text, ""].map((_, at) => at).filter((at) => cut(text, at).startsWith(part));
}

function split(text, separator, limit = -1) {
  const parts = separator === "" ? [...text] : text.split(separator);
  if (limit === 0) return [];
  if (limit < 0 || parts.length <= limit) return parts;
  return [...parts.slice(0, limit - 1), parts.slice(limit - 1).join(separator)];
}

function replace(text, old, next, limit = -1) {
  const [first, ...rest] = old === "" ? ["", ...text, ""] : text.split(old);
  return first + rest.map((part, i) => (limit < 0 || i < limit ? next : old) + part).join("");
}

function segments(path) {
  if (!path.startsWith("/") || path.includes("\0") || /\\\.\.|\.\.\\/.test(path)) fail();
  const kept = [];
  for (const segment of path.split("/")) {
    if (segment === "..") kept.pop();
    else if (segment !== "" && segment !== ".") kept.push(segment);
  }
  return kept;
}

function format(template, values) {
  const rest = values.map(read);
  return template.replace(/%(?:\.(\d+))?([sf%])/g, (_, places = 6, verb) => {
    if (verb === "%") return "%";
    const value = rest.shift();
    if (verb === "s") return String(value);
    return (value.units < 0n ? "-" : "") + value.abs().rounded(+places, true).toString(+places);
  });
}

const ESCAPES = {
  "\x07": "a",
  "\b": "b",
  "\f": "f",
  "\n": "n",
  "\r": "r",
  "\t": "t",
  "\v": "v",
  "\\": "\\",
  '"': '"',
};

export const textFunctions = {
  startsWith: (text, part) => text.startsWith(part),
  endsWith: (text, part) => text.endsWith(part),
  contains: (text, part) => text.includes(part),
  // The generator keeps to patterns that RE2 and JavaScript read alike.
  matches: (text, pattern) => new RegExp(pattern, "u").test(text),
  charAt: (text, at) => [...text][position(text, at)] ?? "",
  substring(text, start, end = new Decimal([...text].length)) {
    const [from, to] = [position(text, start), position(text, end)];
    return from > to ? fail() : cut(text, from, to);
  },
  indexOf(text, part, from) {
    const start = from ? position(text, from) : 0;
    return new Decimal(places(text, part).find((at) => at >= start) ?? -1);
  },
  lastIndexOf(text, part, from) {
    const end = from ? position(text, from) : Infinity;
    return new Decimal(places(text, part).findLast((at) => at <= end) ?? -1);
  },
  lowerAscii: (text) => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase()),
  upperAscii: (text) => text.replace(/[a-z]/g, (letter) => letter.toUpperCase()),
  trim: (text) => text.replace(/^\p{White_Space}+|\p{White_Space}+$/gu, ""),
  reverse: (text) => [...text].reverse().join(""),
  split: (text, separator, limit) => split(text, separator, limit?.whole()),
  replace: (text, old, next, limit) => replace(text, old, next, limit?.whole()),
  "strings.quote": (text) =>
    `"${[...text].map((c) => (ESCAPES[c] ? `\\${ESCAPES[c]}` : c)).join("")}"`,
  format,
  under(path, directory) {
    const inner = segments(path);
    return segments(directory).every((segment, i) => segment === inner[i]);
  },
};
