// SMT-LIB terms as text, and the solver's answers as data.

export type Term = string;
export type Sort = "Bool" | "Int" | "Real" | "String" | "Value";

export function and(...terms: readonly Term[]): Term {
  return connect("and", "true", "false", terms);
}

export function or(...terms: readonly Term[]): Term {
  return connect("or", "false", "true", terms);
}

function connect(name: string, neutral: Term, absorbing: Term, terms: readonly Term[]): Term {
  const parts = [...new Set(terms)].filter((term) => term !== neutral);
  if (parts.includes(absorbing)) return absorbing;
  return parts.length > 1 ? `(${name} ${parts.join(" ")})` : (parts[0] ?? neutral);
}

export function not(term: Term): Term {
  return term === "true" ? "false" : term === "false" ? "true" : `(not ${term})`;
}

export function implies(premise: Term, conclusion: Term): Term {
  return or(not(premise), conclusion);
}

export function ite(condition: Term, ifTrue: Term, ifFalse: Term): Term {
  if (condition === "true" || ifTrue === ifFalse) return ifTrue;
  return condition === "false" ? ifFalse : `(ite ${condition} ${ifTrue} ${ifFalse})`;
}

export function is(variant: string, value: Term): Term {
  return `((_ is ${variant}) ${value})`;
}

export function int(value: number | bigint): Term {
  return value < 0 ? `(- ${-value})` : String(value);
}

/** From a decimal without an exponent. */
export function real(digits: string): Term {
  if (digits.startsWith("-")) return `(- ${real(digits.slice(1))})`;
  return digits.includes(".") ? digits : `${digits}.0`;
}

/** The one place where rule text enters a term. A character is a UTF-16 unit, as in JavaScript. */
export function string(text: string): Term {
  return `"${text.replace(/[^\w .,:/@-]/g, (unit) => `\\u{${unit.charCodeAt(0).toString(16)}}`)}"`;
}

export type SExpression = string | SExpression[];

export function parse(answer: string): SExpression[] {
  const open: SExpression[][] = [[]];
  for (const [token] of answer.matchAll(/[()]|"(?:[^"]|"")*"|[^\s()]+/g)) {
    if (token === "(") open.push([]);
    else {
      const done = token === ")" ? (open.pop() ?? []) : token;
      open.at(-1)?.push(done);
    }
  }
  return open[0] ?? [];
}

export function readString(literal: SExpression | undefined): string {
  return String(literal)
    .slice(1, -1)
    .replace(/""|\\u\{(\w+)\}/g, (_, code?: string) =>
      code ? String.fromCodePoint(parseInt(code, 16)) : '"',
    );
}

/** A numerator and a denominator. An irrational number gives zero, and so an example that fails. */
export function readFraction(number: SExpression | undefined): [bigint, bigint] {
  if (typeof number === "string") return [BigInt(number.replace(/\.0$/, "")), 1n];
  const [operator, first, second] = number ?? [];
  if (operator !== "-" && operator !== "/") return [0n, 1n];
  const [above, below] = readFraction(first);
  return operator === "-" ? [-above, below] : [above, below * readFraction(second)[0]];
}
