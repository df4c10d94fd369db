import { Scalar } from "yaml";
import type { Diagnostics } from "../diagnostics/diagnostics.js";
import type { Text, Tree } from "./tree.js";

const PLAIN_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;
const CUT_BY_COMMENT = /[ \t]+#(?=\S)/y;

/** What one character of a scalar's value looks like in the file, after any white space. */
const spellings: Partial<Record<string, RegExp>> = {
  [Scalar.QUOTE_DOUBLE]: /\s*(?:\\[\sntr]\s*)*(\\x..|\\u.{4}|\\U.{8}|\\.|[^])/y,
  [Scalar.QUOTE_SINGLE]: /\s*(''|[^])/y,
};
const plainSpelling = /\s*([^])/y;

/** Reads a scalar, and refuses one that YAML cuts or retypes without a word. */
export function readScalar(scalar: Scalar.Parsed, diagnostics: Diagnostics): Tree {
  const [start, end] = scalar.range;
  const { text } = diagnostics.file;
  const { value, source } = scalar;
  CUT_BY_COMMENT.lastIndex = end;
  if (scalar.type === Scalar.PLAIN && source !== "" && CUT_BY_COMMENT.test(text)) {
    const hash = CUT_BY_COMMENT.lastIndex - 1;
    diagnostics.report("yaml_cut_text", { start: hash, end: diagnostics.file.lineAt(hash).end });
    return { kind: "broken", start, end };
  }
  if (typeof value === "string") return readText(scalar, text);
  if (typeof value === "boolean") return { kind: "boolean", value: String(value), start, end };
  if (value === null) return { kind: source === "" ? "blank" : "null", value: "null", start, end };
  if (PLAIN_NUMBER.test(source)) return { kind: "number", value: source, start, end };
  diagnostics.report("yaml_retyped", { start, end }, source);
  return { kind: "broken", start, end };
}

/** Any scalar as text. A key such as `404` or `true` is the name that it spells. */
export function readText(scalar: Scalar.Parsed, file: string): Text {
  const [start, end] = scalar.range;
  const { source: value, type } = scalar;
  const block = type === Scalar.BLOCK_FOLDED || type === Scalar.BLOCK_LITERAL;
  let places: Places | undefined;
  return {
    kind: "text",
    value,
    folded: block ? type === Scalar.BLOCK_FOLDED : file.slice(start, end).includes("\n"),
    start,
    end,
    locate(range) {
      const body = block ? file.indexOf("\n", start) + 1 : start + (type === Scalar.PLAIN ? 0 : 1);
      places ??= placeCharacters(value, file, body, spellings[type ?? ""] ?? plainSpelling);
      const last = places.ends.at(-1) ?? start;
      const from = Math.min(places.starts[range.start] ?? last, end);
      return {
        start: from,
        end: Math.max(from, Math.min(places.ends[range.end - 1] ?? last, end)),
      };
    },
  };
}

/** Where each character of a value stands in the file. A value may have millions. */
type Places = Record<"starts" | "ends", Uint32Array>;

/** Folding changes only white space, so the other characters pair up one by one. */
function placeCharacters(value: string, file: string, body: number, spelling: RegExp): Places {
  const [starts, ends] = [new Uint32Array(value.length), new Uint32Array(value.length)];
  for (let i = 0, offset = body; i < value.length; i++) {
    spelling.lastIndex = offset;
    const spelled = /\s/.test(value.charAt(i)) ? undefined : spelling.exec(file)?.[1];
    if (spelled) offset = spelling.lastIndex;
    starts[i] = offset - (spelled?.length ?? 0);
    ends[i] = offset;
  }
  return { starts, ends };
}
