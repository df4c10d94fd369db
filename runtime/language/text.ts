// CEL's strings extension. Positions count code points, where JavaScript's count UTF-16 units.
import { evaluationError } from "../fault.js";
import { map, size } from "../values/collections.js";
import type { Num } from "../values/number.js";
import { integer, string, type List } from "../values/read.js";

/** Unicode's White_Space. JavaScript's `trim` misses U+0085 and adds the byte-order mark. */
const SPACE = /\p{White_Space}/u;

/** Where a model gives both texts, 20 kB of each would otherwise make 400 MB. */
const MAX_INSERTED = 10_000_000;

const escapes: Readonly<Record<string, string>> = {
  "\x07": "\\a",
  "\b": "\\b",
  "\f": "\\f",
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
  "\v": "\\v",
  "\\": "\\\\",
  '"': '\\"',
};

/** No text is so long that rounding a large one would matter. */
function wholeNumber(value: Num): number {
  return Number(String(integer(value)));
}

/** The UTF-16 offset of a position, which may be the end of the text. */
function offsetOf(text: string, position: Num): number {
  let left = wholeNumber(position);
  let offset = 0;
  for (; left > 0 && offset < text.length; left--) offset += widthAt(text, offset);
  if (left !== 0) throw evaluationError("a position is outside the text");
  return offset;
}

function widthAt(text: string, offset: number): number {
  return (text.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1;
}

function positionOf(text: string, offset: number): number {
  return offset < 0 ? -1 : size(text.slice(0, offset));
}

export function charAt(text: string, position: Num): string {
  const offset = offsetOf(text, position);
  return text.slice(offset, offset + widthAt(text, offset));
}

export function indexOf(text: string, part: string, from: Num = 0): number {
  return positionOf(text, text.indexOf(part, offsetOf(text, from)));
}

export function lastIndexOf(text: string, part: string, from?: Num): number {
  return positionOf(text, text.lastIndexOf(part, from === undefined ? from : offsetOf(text, from)));
}

export function substring(text: string, start: Num, end?: Num): string {
  const [from, to] = [offsetOf(text, start), end === undefined ? text.length : offsetOf(text, end)];
  if (from > to) throw evaluationError("a substring ends before it starts");
  return text.slice(from, to);
}

export function lowerAscii(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

export function upperAscii(text: string): string {
  return text.replace(/[a-z]+/g, (letters) => letters.toUpperCase());
}

export function trim(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && SPACE.test(text.charAt(start))) start++;
  while (end > start && SPACE.test(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

/** A negative limit is no limit. The last piece keeps the rest of the text. */
export function split(text: string, separator: string, limit: Num = -1): string[] {
  const pieces = separator === "" ? Array.from(text) : text.split(separator);
  return limited(pieces, separator, wholeNumber(limit));
}

function limited(pieces: string[], separator: string, most: number): string[] {
  if (most < 0 || most >= pieces.length) return pieces;
  return most === 0 ? [] : [...pieces.slice(0, most - 1), pieces.slice(most - 1).join(separator)];
}

/** Replaces every occurrence, or the first `limit` of them. */
export function replace(text: string, old: string, replacement: string, limit: Num = -1): string {
  const most = wholeNumber(limit);
  const pieces = old === "" ? ["", ...Array.from(text), ""] : text.split(old);
  return joinWithin(limited(pieces, old, most < 0 ? most : most + 1), replacement);
}

export function join(list: List, separator = ""): string {
  const pieces = map(list, (element) => string(element));
  return joinWithin(pieces, separator);
}

function joinWithin(pieces: readonly string[], separator: string): string {
  if ((pieces.length - 1) * separator.length > MAX_INSERTED)
    throw evaluationError("over the limit of 10 million inserted characters");
  return pieces.join(separator);
}

export function reverse(text: string): string {
  return Array.from(text).reverse().join("");
}

export function quote(text: string): string {
  return `"${Array.from(text.toWellFormed(), (point) => escapes[point] ?? point).join("")}"`;
}
