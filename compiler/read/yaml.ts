import {
  Composer,
  isAlias,
  isMap,
  isScalar,
  Lexer,
  Parser,
  YAMLParseError,
  type CST,
  type Document,
  type ParsedNode,
  type YAMLError,
  type YAMLMap,
} from "yaml";
import type { Range } from "../../grammar/ast.js";
import type { Diagnostics } from "../diagnostics/diagnostics.js";
import { entriesCutAsComments } from "./comments.js";
import type { FileFormat } from "./file-format.js";
import { readScalar, readText } from "./scalar.js";
import type { Mapping, Pair, Tree } from "./tree.js";

export const MAX_FILE_BYTES = 10_000_000;
const MAX_NESTING = 100;
/** The parser takes a kilobyte for each entry, so 10 MB of short ones would exhaust the heap. */
const MAX_SEPARATORS = 1_000_000;
const SEPARATORS = new Set(["-", ":", ",", "?"]);
const NESTING_LIMIT = `${MAX_NESTING} levels of nesting`;

const QUOTE_IT = "If this is text, put the whole value in quotes.";

/** Our own words where the parser's speak of its internals or quote the file. */
const problems: Partial<Record<YAMLError["code"], [string, string?]>> = {
  BLOCK_AS_IMPLICIT_KEY: [
    "YAML reads the `: ` in this value as the start of a map",
    `${QUOTE_IT} Otherwise check the indentation.`,
  ],
  MULTIPLE_DOCS: ["The file must hold one YAML document", "Remove this `---`, or split the file."],
  TAB_AS_INDENT: ["YAML allows no tabs in indentation", "Indent with spaces."],
  UNEXPECTED_TOKEN: ["YAML does not expect this here", QUOTE_IT],
  BAD_SCALAR_START: ["Text without quotes cannot start with this character", QUOTE_IT],
  BAD_DIRECTIVE: ["YAML reads this line as a directive, and does not know it"],
  BAD_DQ_ESCAPE: [
    "YAML does not know this escape",
    "Use single quotes, in which a backslash is plain.",
  ],
};

/** An editor ends a line at a lone CR. The parser does not, so a comment would swallow the next. */
const STRAY_CHARACTER = /\r(?!\n)|\0/;

class LimitReached extends Error {}

/** Undefined when the file is too broken to look at what it says. */
export function readYaml(diagnostics: Diagnostics, format: FileFormat): Tree | undefined {
  const { text } = diagnostics.file;
  try {
    if (Buffer.byteLength(text) > MAX_FILE_BYTES) throw new LimitReached("10 MB");
    if (refuseStrayCharacter(diagnostics)) return undefined;
    const { contents, errors, warnings } = parse(text);
    for (const problem of [...errors, ...warnings]) reportProblem(problem, diagnostics);
    if (errors.length > 0) return undefined;
    for (const entry of entriesCutAsComments(text)) diagnostics.report("yaml_cut_text", entry);
    return new TreeBuilder(diagnostics, format).build(contents, { start: 0, end: 0 }, 0);
  } catch (error) {
    if (!(error instanceof LimitReached)) throw error;
    diagnostics.report("file_too_large", null, error.message);
    return undefined;
  }
}

function refuseStrayCharacter(diagnostics: Diagnostics): boolean {
  const found = STRAY_CHARACTER.exec(diagnostics.file.text);
  if (!found) return false;
  diagnostics.report(
    "yaml_syntax",
    { start: found.index, end: found.index + 1 },
    found[0] === "\r" ? "This line ends in a lone carriage return" : "This is a NUL character",
    "Save the file as UTF-8, with LF or CRLF line ends.",
  );
  return true;
}

function parse(text: string): Document.Parsed {
  // The parser's own search for repeated keys takes quadratic time.
  const composer = new Composer({ schema: "core", merge: false, uniqueKeys: false });
  const [first, second] = composer.compose(tokensOf(text), true, text.length);
  const document = first as Document.Parsed;
  if (second) {
    const [start, end] = second.range;
    document.errors.push(new YAMLParseError([start, end], "MULTIPLE_DOCS", ""));
  }
  return document;
}

/** Stops as soon as a limit is passed, before the parser has built the rest. */
function* tokensOf(text: string): Generator<CST.Token> {
  const parser = new Parser();
  let separators = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (SEPARATORS.has(lexeme) && ++separators > MAX_SEPARATORS)
      throw new LimitReached("1,000,000 separators between keys, values and items");
    yield* parser.next(lexeme);
    if (parser.stack.length > 2 * MAX_NESTING) throw new LimitReached(NESTING_LIMIT);
  }
  yield* parser.end();
}

function reportProblem({ name, code, message, pos }: YAMLError, diagnostics: Diagnostics): void {
  // The tree builder reports every tag, known or not.
  if (code === "TAG_RESOLVE_FAILED" && name === "YAMLWarning") return;
  const { text } = diagnostics.file;
  const at = { start: pos[0], end: Math.min(pos[1], text.length) };
  if (text[at.start] === "!") return diagnostics.report("yaml_tag", at);
  // In `!(a > b)` the tag is `!(a`, and the parser stumbles only later in the line.
  const line = diagnostics.file.lineAt(at.start).start;
  const lead = /^[\s-]*(?:\w+:\s+)?(?=!)/.exec(text.slice(line, at.start))?.[0].length;
  if (lead !== undefined)
    return diagnostics.report("yaml_tag", { start: line + lead, end: line + lead + 1 });
  const space = /^[ -]*(?:[\w.[\]]+:)?(?=\u00a0)/.exec(text.slice(line, at.end + 1))?.[0].length;
  if (space !== undefined) {
    const place = { start: line + space, end: line + space + 1 };
    return diagnostics.report(
      "yaml_syntax",
      place,
      "This is a no-break space",
      "Type a plain space.",
    );
  }
  diagnostics.report("yaml_syntax", at, ...(problems[code] ?? [message]));
}

class TreeBuilder {
  readonly #anchors = new Map<string, { tree: Tree; size: number; height: number } | "open">();
  /** The maps that each map merged, directly or not. */
  readonly #merged = new Map<Tree, Set<Tree>>();
  #size = 0;
  #deepest = 0;

  constructor(
    private readonly diagnostics: Diagnostics,
    private readonly format: FileFormat,
  ) {}

  build(node: ParsedNode | null, near: Range, depth: number): Tree {
    if (node === null) return { kind: "blank", value: "null", start: near.end, end: near.end };
    const at = { start: node.range[0], end: node.range[1] };
    if (isAlias(node)) return this.#follow(node.source, at, depth);
    if (node.anchor === undefined) return this.#convert(node, at, depth);
    const [size, deepest] = [this.#size, this.#deepest];
    this.#anchors.set(node.anchor, "open");
    this.#deepest = depth;
    const tree = this.#convert(node, at, depth);
    this.#anchors.set(node.anchor, {
      tree,
      size: this.#size - size,
      height: this.#deepest - depth,
    });
    this.#deepest = Math.max(this.#deepest, deepest);
    return tree;
  }

  #spend(size: number, depth: number): void {
    this.#size += size;
    this.#deepest = Math.max(this.#deepest, depth);
    if (this.#size > MAX_FILE_BYTES) throw new LimitReached("10 MB, with its aliases written out");
    if (depth > MAX_NESTING) throw new LimitReached(NESTING_LIMIT);
  }

  #follow(name: string, at: Range, depth: number): Tree {
    const anchor = this.#anchors.get(name);
    if (typeof anchor === "object") {
      this.#spend(anchor.size, depth + anchor.height);
      return anchor.tree;
    }
    const problem = anchor
      ? "This alias lies inside its own anchor"
      : "This alias has no anchor before it";
    this.diagnostics.report("yaml_syntax", at, problem, anchor ? undefined : QUOTE_IT);
    return { kind: "broken", ...at };
  }

  #convert(
    node: Exclude<ParsedNode, { source: string; resolve: unknown }>,
    at: Range,
    depth: number,
  ): Tree {
    this.#spend(isScalar(node) ? node.source.length + 1 : 2, depth);
    if (this.#refuseTag(node)) return { kind: "broken", ...at };
    if (isScalar(node)) return readScalar(node, this.diagnostics);
    if (isMap(node)) return this.#map(node, at, depth);
    const items = node.items.map((item) => this.#refuseBlank(this.build(item, at, depth + 1)));
    return { kind: "list", items, ...at };
  }

  /** No list takes an empty item, and in `- #general` the author did write one. */
  #refuseBlank(item: Tree): Tree {
    if (item.kind !== "blank") return item;
    const help = "Fill the item in, or remove it. Put a value with `#` in quotes.";
    this.diagnostics.report("empty_value", item, "-", help);
    return { kind: "broken", start: item.start, end: item.end };
  }

  #refuseTag(node: ParsedNode): boolean {
    if (node.tag === undefined) return false;
    const start = this.diagnostics.file.text.lastIndexOf("!", node.range[0] - 1);
    this.diagnostics.report("yaml_tag", { start, end: start + 1 });
    return true;
  }

  #map(node: YAMLMap.Parsed, at: Range, depth: number): Mapping {
    const pairs = new Map<string, Pair>();
    const bases: Tree[] = [];
    let mergeAt = 0;
    for (const item of node.items) {
      if (!isScalar(item.key)) {
        const [start, end] = (item.key as ParsedNode | null)?.range ?? node.range;
        this.diagnostics.report(
          "yaml_syntax",
          { start, end },
          "A key must be plain text",
          QUOTE_IT,
        );
        continue;
      }
      this.#refuseTag(item.key);
      const key = readText(item.key, this.diagnostics.file.text);
      this.#spend(key.value.length, depth);
      const value = this.build(item.value, key, depth + 1);
      if (key.value === "<<" && item.key.type === "PLAIN") {
        mergeAt = pairs.size;
        for (const base of value.kind === "list" ? value.items : [value]) bases.push(base);
      } else if (pairs.has(key.value)) {
        this.diagnostics.report("duplicate_key", key, key.value);
      } else {
        pairs.set(key.value, { key, value });
      }
    }
    return bases.length === 0
      ? { kind: "map", pairs, ...at }
      : this.#merge(bases, pairs, mergeAt, at);
  }

  /** Merged keys stand where `<<` does. A local key wins over a merged one, and an earlier merge over a later. */
  #merge(
    bases: readonly Tree[],
    local: ReadonlyMap<string, Pair>,
    mergeAt: number,
    at: Range,
  ): Mapping {
    const pairs = new Map<string, Pair>();
    for (const base of bases) {
      if (base.kind === "map") {
        for (const [name, pair] of base.pairs) {
          const winner = local.get(name) ?? pairs.get(name) ?? pair;
          if (this.format.ruleHolders.includes(name) && !this.#keeps(winner.value, pair.value)) {
            this.diagnostics.report("merge_drops_rules", local.get(name)?.key ?? at, name);
          }
          pairs.set(name, winner);
        }
      } else if (base.kind !== "broken") {
        this.diagnostics.report("invalid_value", base, "<<", "a map, or a list of maps");
      }
    }
    const before = [...local].slice(0, mergeAt);
    const tree: Mapping = { kind: "map", pairs: new Map([...before, ...pairs, ...local]), ...at };
    this.#merged.set(
      tree,
      new Set(bases.flatMap((base) => [base, ...(this.#merged.get(base) ?? [])])),
    );
    return tree;
  }

  #keeps(winner: Tree, loser: Tree): boolean {
    if (winner.kind === "list" && loser.kind === "list") {
      const kept = new Set(winner.items);
      return loser.items.every((item) => kept.has(item));
    }
    return winner === loser || this.#merged.get(winner)?.has(loser) === true;
  }
}
