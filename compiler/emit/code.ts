// The one place where rule text becomes code. `ts` accepts only Code, and text becomes Code only
// through the functions here, as a literal, a checked name or a comment.
import { visible } from "../../runtime/visible.js";

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
/** Comment openings that a compiler, linter or bundler would obey. */
const DIRECTIVE = /^(\s*)(?=[@#/]|prettier-ignore|eslint|biome-|istanbul |[cv]8 ignore)/;
/** A mark that makes a bundler drop the call below it, wherever in a comment it stands. */
const ANNOTATION = /(?<=[@#])(?=__)/g;

/** Prettier's time multiplies with each nested callback, and deep brackets exhaust its stack. */
const MAX_FORMATTED_DEPTH = 64;
const NESTING = /[()[\]{}]|=>/g;
const LOGICAL = /&&|\|\|/;
const CALLBACK_DEPTH = 8;
const OPERAND_DEPTH = 0.25;

class Fragment {
  readonly #source: string;

  constructor(
    source: string,
    /** How deeply its brackets, callbacks and logical operators nest. */
    readonly depth = 0,
  ) {
    this.#source = source;
  }

  get source(): string {
    return this.#source;
  }
}

export type { Fragment as Code };
type Code = Fragment;

const COMMA = new Fragment(", ");

/** A list among the parts is joined with commas. */
export function ts(strings: TemplateStringsArray, ...parts: (Code | readonly Code[])[]): Code {
  let [source, level, depth] = ["", 0, 0];
  for (const [i, piece] of strings.entries()) {
    for (const mark of piece.match(NESTING) ?? []) {
      level += mark === "=>" ? CALLBACK_DEPTH : "([{".includes(mark) ? 1 : -1;
    }
    const part = parts[i] ?? [];
    const code = part instanceof Fragment ? part : joined(part, COMMA);
    source += piece + code.source;
    depth = Math.max(depth, level + code.depth);
  }
  return new Fragment(source, depth);
}

export function joined(parts: readonly Code[], separator: Code): Code {
  const sources = parts.map(({ source }) => source);
  const deepest = parts.reduce((most, { depth }) => Math.max(most, depth), 0);
  if (!LOGICAL.test(separator.source)) return new Fragment(sources.join(separator.source), deepest);
  const depth = deepest + parts.length * OPERAND_DEPTH;
  const join = depth > MAX_FORMATTED_DEPTH ? inHalves : flat;
  return new Fragment(join(sources, separator.source), depth);
}

function flat(operands: readonly string[], operator: string): string {
  return operands.join(operator);
}

/** The same chain in the same order. tsc recurses once for each operand of a flat one. */
function inHalves(operands: readonly string[], operator: string): string {
  if (operands.length <= 4) return flat(operands, operator);
  const middle = operands.length >> 1;
  const half = (from: number, to?: number): string =>
    `(${inHalves(operands.slice(from, to), operator)})`;
  return `${half(0, middle)}${operator.trimEnd()}\n${half(middle)}`;
}

export function isDeep({ depth }: Code): boolean {
  return depth > MAX_FORMATTED_DEPTH;
}

/** What goes before a statement that holds `code`, so that no Prettier, ours or a user's, hangs. */
export function formatterNote(code: Code): Code {
  return isDeep(code) ? ts`// prettier-ignore\n` : ts``;
}

export function lines(parts: readonly Code[]): Code {
  return joined(parts, ts`\n`);
}

export function literal(value: string | number | boolean | null): Code {
  return new Fragment(visible(JSON.stringify(value)));
}

export function template(parts: readonly (string | Code)[]): Code {
  const escaped = (text: string): string =>
    literal(text)
      .source.slice(1, -1)
      .replace(/\\./g, (escape) => (escape === '\\"' ? '"' : escape))
      .replace(/`|\$(?=\{|$)/g, "\\$&");
  const pieces = parts.map((part) =>
    typeof part === "string" ? escaped(part) : `\${${part.source}}`,
  );
  return new Fragment(`\`${pieces.join("")}\``);
}

export function comment(text: readonly string[]): Code {
  const line = (words: string): string =>
    `// ${visible(words.replaceAll("\t", " ")).replace(DIRECTIVE, "$1\\").replace(ANNOTATION, "\\")}`;
  return new Fragment(text.map(line).join("\n"));
}

export function identifier(name: string): Code {
  if (!IDENTIFIER.test(name)) throw new Error(`Not an identifier: ${JSON.stringify(name)}`);
  return new Fragment(name);
}

export function isIdentifier({ source }: Code): boolean {
  return IDENTIFIER.test(source);
}

/** A key in an object literal or type. A plain `__proto__` would set the prototype. */
export function key(name: string): Code {
  if (name === "__proto__") return ts`[${literal(name)}]`;
  return IDENTIFIER.test(name) ? identifier(name) : literal(name);
}

export function member(target: Code, name: string): Code {
  return IDENTIFIER.test(name)
    ? ts`${target}.${identifier(name)}`
    : ts`${target}[${literal(name)}]`;
}

/** An object literal without the entries that are undefined. `tall` puts each on its own line. */
export function object(entries: Iterable<readonly [string, Code | undefined]>, tall = false): Code {
  const properties = [...entries].flatMap(([name, value]) =>
    value ? [ts`${key(name)}: ${value}`] : [],
  );
  return tall && properties.length > 0 ? ts`{\n${properties}\n}` : ts`{ ${properties} }`;
}
