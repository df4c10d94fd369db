// The one place where rule text becomes code. `ts` accepts only Code, and text becomes Code only
// through the functions here, as a literal, a checked name or a comment.

const INVISIBLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
/** Comment openings that a compiler, linter or bundler would obey. */
const DIRECTIVE = /^(\s*)(?=[@#/]|prettier-ignore|eslint|biome-|istanbul |[cv]8 ignore)/;

class Fragment {
  readonly #source: string;

  constructor(source: string) {
    this.#source = source;
  }

  get source(): string {
    return this.#source;
  }
}

export type { Fragment as Code };
type Code = Fragment;

/** A list among the parts is joined with commas. */
export function ts(strings: TemplateStringsArray, ...parts: (Code | readonly Code[])[]): Code {
  const sourceOf = (part: Code | readonly Code[] | undefined): string =>
    part instanceof Fragment ? part.source : (part ?? []).map(({ source }) => source).join(", ");
  return new Fragment(strings.map((piece, i) => piece + sourceOf(parts[i])).join(""));
}

export function joined(parts: readonly Code[], separator: Code): Code {
  return new Fragment(parts.map(({ source }) => source).join(separator.source));
}

export function lines(parts: readonly Code[]): Code {
  return joined(parts, ts`\n`);
}

/** Characters that a reviewer cannot see, or that reorder a line, are spelled out. */
function visible(text: string): string {
  return text.replace(INVISIBLE, (found) => `\\u{${found.codePointAt(0)?.toString(16)}}`);
}

export function literal(value: string | number | boolean | null): Code {
  return new Fragment(visible(JSON.stringify(value)));
}

export function template(parts: readonly (string | Code)[]): Code {
  const escaped = (text: string): string =>
    literal(text)
      .source.slice(1, -1)
      .replace(/`|\$(?=\{|$)/g, "\\$&");
  const pieces = parts.map((part) =>
    typeof part === "string" ? escaped(part) : `\${${part.source}}`,
  );
  return new Fragment(`\`${pieces.join("")}\``);
}

export function comment(text: readonly string[]): Code {
  const line = (words: string): string =>
    `// ${visible(words.replaceAll("\t", " ")).replace(DIRECTIVE, "$1\\")}`;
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
