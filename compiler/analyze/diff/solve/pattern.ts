// A pattern as a regular language, where it keeps to what RE2 and JavaScript read alike.
import { RegExpParser, type AST } from "@eslint-community/regexpp";
import { string, type Term } from "./smt.js";

type Range = readonly [first: number, last: number];

export interface Language {
  readonly term: Term;
  /** False where the pattern can take half of a surrogate pair for a character. */
  readonly exact: boolean;
}

const LAST_UNIT = 0xffff;
const SURROGATES: Range = [0xd800, 0xdfff];

const sets: Record<"digit" | "word" | "space", readonly Range[]> = {
  digit: [[0x30, 0x39]],
  word: [
    [0x30, 0x39],
    [0x41, 0x5a],
    [0x5f, 0x5f],
    [0x61, 0x7a],
  ],
  space: [
    [0x09, 0x0a],
    [0x0c, 0x0d],
    [0x20, 0x20],
  ],
};

class Unsupported extends Error {}

/** The texts in which the pattern is found. */
export function regularLanguage(pattern: string): Language | undefined {
  let exact = true;

  const sequence = (elements: readonly AST.Element[]): Term =>
    `(re.++ (str.to_re "") (str.to_re "") ${elements.map(translate).join(" ")})`;

  function translate(node: AST.Element): Term {
    if (node.type === "Group" && node.modifiers) throw new Unsupported();
    if (node.type === "Group" || node.type === "CapturingGroup")
      return union(node.alternatives.map(({ elements }) => sequence(elements)));
    if (node.type !== "Quantifier") return characters(node, false);
    const { element, min, max } = node;
    // RE2 reads `{01}` as text.
    if (/[{,]0\d[\d,]*\}\??$/.test(node.raw)) throw new Unsupported();
    const isRun = min === 0 && max === Infinity && element.type.startsWith("Character");
    const one = isRun ? characters(element, true) : translate(element);
    return max === Infinity
      ? `(re.++ ((_ re.loop ${min} ${min}) ${one}) (re.* ${one}))`
      : `((_ re.loop ${min} ${max}) ${one})`;
  }

  function characters(node: AST.Element, inRun: boolean): Term {
    const ranges = rangesOf(node);
    const meetsPairs = ranges.some(
      ([first, last]) => first <= SURROGATES[1] && last >= SURROGATES[0],
    );
    // Only `.` and a negated class reach the last unit, and they take every pair whole.
    if (
      meetsPairs &&
      !(inRun && ranges.some(([first, last]) => first <= SURROGATES[0] && last === LAST_UNIT))
    )
      exact = false;
    const unit = (code: number): Term => string(String.fromCharCode(code));
    return union(ranges.map(([first, last]) => `(re.range ${unit(first)} ${unit(last)})`));
  }

  try {
    const { alternatives } = new RegExpParser().parsePattern(pattern, 0, pattern.length, {
      unicode: true,
    });
    const options = alternatives.map(({ elements }) => {
      const [starts, ends] = [elements[0]?.raw === "^", elements.at(-1)?.raw === "$"];
      const inner = sequence(elements.slice(Number(starts), ends ? -1 : undefined));
      return `(re.++ ${starts ? `(str.to_re "")` : "re.all"} ${inner} ${ends ? "" : "re.all"})`;
    });
    return { term: union(options), exact };
  } catch (error) {
    if (error instanceof Unsupported || error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function union(options: readonly Term[]): Term {
  return `(re.union re.none re.none ${options.join(" ")})`;
}

function rangesOf(node: AST.Node): Range[] {
  if (node.type === "Character" && node.value < SURROGATES[0]) return [[node.value, node.value]];
  if (node.type === "CharacterClassRange" && node.max.value < SURROGATES[0])
    return [[node.min.value, node.max.value]];
  // In RE2 a `]` that comes first is a character, and `[:` opens a named class.
  if (node.type === "CharacterClass" && node.elements.length > 0 && !node.raw.includes("[:", 1)) {
    const ranges = node.elements.flatMap(rangesOf);
    return node.negate ? complement(ranges) : ranges;
  }
  if (node.type !== "CharacterSet" || node.kind === "property") throw new Unsupported();
  if (node.kind === "any") return complement([[0x0a, 0x0a]]);
  return node.negate ? complement(sets[node.kind]) : [...sets[node.kind]];
}

function complement(ranges: readonly Range[]): Range[] {
  const gaps: Range[] = [];
  let next = 0;
  for (const [first, last] of ranges.toSorted(([a], [b]) => a - b)) {
    if (first > next) gaps.push([next, first - 1]);
    next = Math.max(next, last + 1);
  }
  return next > LAST_UNIT ? gaps : [...gaps, [next, LAST_UNIT]];
}
