import { identifier, type Code } from "./code.js";
import { helperModules } from "./helpers.js";

const MAX_LENGTH = 60;

const RESERVED = new Set([
  ...`await break case catch class const continue debugger default delete do else enum export extends
  false finally for function if implements import in instanceof interface let new null package private
  protected public return static super switch this throw true try typeof var void while with yield
  arguments eval undefined async of require exports module Promise Set Record Readonly Date`.split(
    /\s+/,
  ),
  ...["args", "ctx", "call", "rules", "fault", "show", "sources", "options", "Context"],
  ...Object.keys(helperModules),
]);

function words(hints: readonly string[]): string[] {
  return hints.flatMap(
    (hint) =>
      hint
        .slice(0, MAX_LENGTH)
        .normalize("NFKD")
        .replace(/\p{M}/gu, "")
        .match(/[A-Za-z\d]+/g) ?? [],
  );
}

export function pascal(...hints: string[]): string {
  return words(hints)
    .map((word) => word.charAt(0).toUpperCase() + word.slice(1))
    .join("");
}

export function camel(...hints: string[]): string {
  return pascal(...hints).replace(/^[A-Z]+(?![a-z])|^./, (first) => first.toLowerCase());
}

/** The identifiers of one block of code. None hides a name that the block might use. */
export class Names {
  readonly #own = new Set<string>();
  readonly #inner = new Set<string>();
  readonly #attempts = new Map<string, number>();

  constructor(private readonly outer?: Names) {}

  claim(hint: string): Code {
    return this.#claim(hint, (name) => this.#isVisible(name));
  }

  /** For a name that blocks inside this one, already begun, are about to use. */
  claimForInner(hint: string): Code {
    return this.#claim(hint, (name) => this.#isVisible(name) || this.#inner.has(name));
  }

  #isVisible(name: string): boolean {
    return this.#own.has(name) || (this.outer ? this.outer.#isVisible(name) : RESERVED.has(name));
  }

  #claim(hint: string, isTaken: (name: string) => boolean): Code {
    const base = /^[A-Za-z]/.test(hint) ? hint : `x${hint}`;
    const spelled = (attempt: number): string => (attempt === 1 ? base : `${base}${attempt}`);
    let attempt = this.#attempts.get(base) ?? 1;
    while (isTaken(spelled(attempt))) attempt++;
    this.#attempts.set(base, attempt);
    this.#own.add(spelled(attempt));
    for (let block = this.outer; block; block = block.outer) block.#inner.add(spelled(attempt));
    return identifier(spelled(attempt));
  }
}
